"""The model card: what a model was made from, how, and how well it did."""

from dataclasses import asdict
from pathlib import Path

import tomli_w

from eeqa.evaluation.scores import MEASURES, Counts
from eeqa.models.folder import Manifest
from eeqa.training.corpora import Data
from eeqa.training.recipe import Recipe


def write_card(
    recipe: Recipe, data: Data, manifest: Manifest, scores: dict[str, dict[str, Counts]], how: str
) -> str:
    # Only the last parts of paths, so that a shared model tells nothing about its maker's machine.
    settings = {
        key: _short(value) if key in ("base", "schema", "questions") else value
        for key, value in asdict(recipe).items()
        if key not in ("train", "dev") and value not in (None, "")
    }
    lines = [
        f"# An eeqa model for {manifest.schema.name or 'a custom schema'}",
        "",
        f"{len(manifest.schema.types)} event types, in the {manifest.layout} layout. {how}",
        f"It starts from `{_short(recipe.base)}`, whose licence and credits also apply.",
        f"Its default inferencer is `{manifest.inferencer}`.",
        "",
        "## Training data",
        "",
        "| Source | Documents | Events | Credit and licence |",
        "|---|---|---|---|",
        *(
            f"| {_short(c.source.path)} | {len(c.documents)} | {c.events()} "
            f"| {c.source.credit or 'not stated'} |"
            for c in data.train
        ),
        "",
        "## F1 on dev",
        "",
        *(score_table(scores) if scores else ["There was no dev set."]),
        "",
        "## Recipe",
        "",
        f"```toml\n{tomli_w.dumps(settings)}```",
    ]
    return "\n".join(lines) + "\n"


def score_table(scores: dict[str, dict[str, Counts]]) -> list[str]:
    return [
        f"| | {' | '.join(MEASURES)} |",
        "|---" * (len(MEASURES) + 1) + "|",
        *(
            f"| {name} | {' | '.join(f'{100 * row[measure].f1:.1f}' for measure in MEASURES)} |"
            for name, row in scores.items()
        ),
    ]


def _short(path: str) -> str:
    return "/".join(Path(path).parts[1:][-2:]) if Path(path).is_absolute() or ".." in path else path

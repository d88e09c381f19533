"""Open whatever --model names, and refuse the options that it cannot honour."""

import logging
from dataclasses import replace
from pathlib import Path

from eeqa.errors import ModelError
from eeqa.models.calibration import Scale
from eeqa.models.checkpoints import CONFIG, FILES, find_checkpoint, is_hub_name, read_config
from eeqa.models.folder import MANIFEST, Manifest, Model
from eeqa.schema import Schema

log = logging.getLogger(__name__)

QA_SPAN = 30  # words
QA_SLACK = 1e3  # a QA model weighs start and end together against [CLS]


def open_model(source: str | Path) -> Model:
    """The built-in model, a model folder, or an extractive QA model by folder or hub name."""
    path = Path(source)
    is_ours = (path / MANIFEST).exists() or (path.is_dir() and not (path / CONFIG).exists())
    return Model.open(source) if source == "builtin" or is_ours else _open_qa_model(source)


def _open_qa_model(source: str | Path) -> Model:
    """It answers the questions. Its schema and all that concerns triggers are the built-in model's."""
    folder = find_checkpoint(source)
    if "QuestionAnswering" not in str(read_config(folder).get("architectures")):
        raise ModelError(
            f"{source} is not an extractive QA model. Choose one, such as deepset/roberta-base-squad2, "
            "or train this one first: eeqa train --base."
        )
    built_in = Model.open("builtin").manifest
    unseen = built_in.unseen_calibration
    manifest = Manifest(
        built_in.schema,
        layout="qa",
        network={"in_trigger": True, "revision": folder.name if is_hub_name(source) else None},
        max_span=QA_SPAN,
        context=built_in.context,
        slack=QA_SLACK,
        gives=[each for each in built_in.gives if each == "status"],
        calibration=replace(built_in.calibration, argument=Scale()),
        unseen_calibration=unseen and replace(unseen, argument=Scale()),
        files={path.name: path.stat().st_size for name in FILES for path in sorted(folder.glob(name))},
    )
    return Model(folder, manifest)


def check_options(manifest: Manifest, schema: Schema, strategy: str | None, gold_triggers: bool) -> None:
    if manifest.layout == "qa" and any(kind.spans == "head" for kind in schema.types.values()):
        log.warning("The schema asks for head words, but an untrained QA model answers with whole phrases.")
    if manifest.layout != "single":
        return
    if not gold_triggers and (unknown := schema.types.keys() - manifest.schema.types.keys()):
        raise ModelError(
            f"A model of the single layout finds only the types that it was trained on, and {min(unknown)!r} "
            "is not one. Use a packed model, or give the triggers with --gold-triggers."
        )
    if strategy and manifest.network["ensemble"]:
        raise ModelError(
            "This model is an ensemble, whose members ask in their own ways "
            f"({', '.join(manifest.strategies)}). Leave out --strategy."
        )

"""Train recipes/NAME.toml for each NAME, and print its F1 on the test split beside its dev split."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import click
from parallel import timed_training
from result_tables import table
from scoring import f1_scores, load_trained

from eeqa.errors import EeqaError
from eeqa.evaluation.scores import MEASURES
from eeqa.formats import read_labelled
from eeqa.models.folder import CARD, MANIFEST
from eeqa.training.recipe import Recipe, read_recipe
from eeqa.training.roles import labels_of_roles

ROOT = Path(__file__).resolve().parents[1]
DEFAULT_NAMES = ("phee", "casie", "wikievents", "geneva")


def find_test_split(recipe: Recipe) -> Path:
    dev = Path((recipe.dev or recipe.train)[0].path)
    test = dev.with_name(re.sub("dev|train", "test", dev.name))
    if test == dev or not test.is_file():
        raise click.ClickException(f"There is no test split beside {dev}. Check --data.")
    return test


def measure(recipe: Recipe, folder: Path, device: str) -> dict[str, Any]:
    extractor, gold = load_trained(folder, device), read_labelled(find_test_split(recipe))
    gold = labels_of_roles(gold, recipe.roles) if recipe.roles else gold
    shape = extractor.manifest.network
    size = f", {shape['layers']} layers of {shape['width']}" if "layers" in shape else ""
    # From the card, since a reused model may have been trained with other options than the recipe's.
    card = (folder / CARD).read_text(encoding="utf-8")
    took, base = re.search(r"Trained for \d+ steps, in (.+)\.", card), re.search("starts from `(.+?)`", card)
    return {
        "encoder": f"{Path(base[1] if base else recipe.base).name}{size}, {extractor.manifest.encoders[0]}",
        "training": took[1] if took else "not stated",
        "end to end": f1_scores(extractor, gold, gold_triggers=False),
        "gold triggers": f1_scores(extractor, gold, gold_triggers=True),
    }


def report(results: dict[str, dict[str, Any]]) -> str:
    parts = []
    for setting, measures in (("end to end", MEASURES), ("gold triggers", MEASURES[2:])):
        rows = [
            [name, *(row[setting][each] for each in measures), row["encoder"], row["training"]]
            for name, row in results.items()
        ]
        parts.append(f"### Test F1, {setting}\n\n{table(['Recipe', *measures, 'Encoder', 'Training'], rows)}")
    return "\n".join(parts)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--data", envvar="EEQA_DATA", default=ROOT.parent / "shared" / "data", help="The corpora.")
@click.option("--models", default=ROOT / "build", type=click.Path(path_type=Path), help="Each goes in NAME/.")
@click.option("--reuse", is_flag=True, help="Score a model that is already there, without training it again.")
@click.option("--out", type=click.Path(path_type=Path), help="A folder for accuracy.json and accuracy.md.")
@click.option("--device", default="auto")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Trainings at once.")
def main(
    names: tuple[str, ...], data: str, models: Path, reuse: bool, out: Path | None, device: str, jobs: int
) -> None:
    os.environ["EEQA_DATA"] = str(Path(data).resolve())
    paths = {
        Path(name).stem: Path(name) if name.endswith(".toml") else ROOT / "recipes" / f"{name}.toml"
        for name in names or DEFAULT_NAMES
    }
    try:
        recipes = {name: read_recipe(path) for name, path in paths.items()}
    except EeqaError as error:
        raise click.ClickException(str(error)) from error
    for recipe in recipes.values():
        find_test_split(recipe)  # now, and not after an hour's training

    def work(name: str) -> dict[str, Any]:
        if not (reuse and (models / name / MANIFEST).exists()):
            timed_training("--config", paths[name], "-o", models / name, "--device", device, jobs=jobs)
        return measure(recipes[name], models / name, device)

    results: dict[str, dict[str, Any]] = {}
    with ThreadPoolExecutor(jobs) as pool:
        futures = {pool.submit(work, name): name for name in recipes}
        for future in as_completed(futures):
            try:
                results[futures[future]] = future.result()
            except (subprocess.CalledProcessError, EeqaError) as error:
                click.echo(f"{futures[future]}: {error}", err=True)
            results = {name: results[name] for name in recipes if name in results}
            if out:
                out.mkdir(parents=True, exist_ok=True)
                (out / "accuracy.json").write_text(json.dumps(results, indent=1) + "\n")
                (out / "accuracy.md").write_text(report(results))
    click.echo(report(results))
    if failed := [name for name in recipes if name not in results]:
        raise click.ClickException(f"These recipes failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()

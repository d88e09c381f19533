from pathlib import Path
from typing import Any

import click

from eeqa.errors import needs_extra


@click.command("train")
@click.argument("train_paths", metavar="TRAIN...", nargs=-1, type=click.Path(exists=True))
@click.option(
    "--dev", type=click.Path(exists=True), help="Labelled documents to choose on. Default: a tenth of TRAIN."
)
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="The model folder to write."
)
@click.option("--base", help="builtin (the default), a model folder, or a BERT- or RoBERTa-family hub name.")
@click.option("--layout", help="packed (the default) or single.")
@click.option("--schema", help="A schema's name or file. Default: one drafted from the labels.")
@click.option("--questions", help="A question set's name or file, to reword the schema's roles.")
@click.option(
    "--strategy", help="How questions are worded: role, wh, guideline (the default), or a plugin's."
)
@click.option("--seed", type=click.IntRange(0, 2**32), help="Default: 0.")
@click.option(
    "--epochs", type=click.FloatRange(0, min_open=True), help="Default: 8, or more for very little data."
)
@click.option("--device", help="auto (the default), cpu, cuda or cuda:N.")
@click.option("--config", type=click.Path(path_type=Path), help="A recipe file. Other options override it.")
@click.option(
    "--overwrite", is_flag=True, help="Replace the model in the output folder once the new one is whole."
)
def command(
    train_paths: tuple[str, ...],
    dev: str | None,
    output: Path,
    strategy: str | None,
    config: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Train a model on labelled documents. After an interruption, the same command resumes."""
    from dataclasses import replace

    from eeqa.formats.terminal import printable
    from eeqa.training.recipe import Recipe, Source, read_recipe

    settings["train"] = [Source(path) for path in train_paths] or None
    settings["dev"] = dev and [Source(dev)]
    settings["strategies"] = strategy and [strategy]
    given = {name: value for name, value in settings.items() if value is not None}
    recipe = replace(read_recipe(config) if config else Recipe(), **given)

    def say(text: str) -> None:
        for line in text.split("\n"):
            click.echo(printable(line), err=True)

    with needs_extra("train", "Training"):
        from eeqa.training.trainer import train

    train(recipe, output, overwrite=overwrite, say=say)

"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click


def comma_list(ctx: click.Context, param: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def extractor_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add options that arrive under the names of eeqa.load's parameters."""
    options = [
        click.option(
            "--model", default="builtin", help="A model folder, or an extractive QA model's hub name."
        ),
        click.option("--schema", help="A schema's name or file. Default: the model's own."),
        click.option("--questions", help="A question set's name or file, to reword the schema's roles."),
        click.option("--types", callback=comma_list, metavar="T,...", help="Report only these event types."),
        click.option("--strategy", help="How questions are worded: role, wh, guideline, or a plugin's."),
        click.option("--decoder", default="rust", help="rust (the default) or python."),
        click.option("--encoder", help="onnx or torch. Default: the fastest that the model has."),
        click.option("--device", default="cpu", help="cpu (the default), cuda or cuda:N."),
        click.option("--inferencer", help="none, consistency or cross-event. Default: the model's own."),
        click.option("--min-score", type=float, metavar="P", help="Keep what scores at least P."),
    ]
    for option in reversed(options):
        command = option(command)
    return command

"""The command line. Each command is a thin module here, which imports what is heavy only once it runs."""

from importlib import import_module
from typing import Any

import click

from eeqa.errors import EeqaError

COMMANDS = ("run", "train", "eval", "convert", "schema", "sample", "stats", "plugins", "view", "serve")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"eeqa.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EeqaError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eeqa")
def main() -> None:
    """Extract events from text: who did what to whom, where and when."""

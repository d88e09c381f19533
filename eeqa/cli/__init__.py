"""The command line. Each command is a thin module here, which imports what is heavy only once it runs."""

import os
import sys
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
            raise _one_line(str(error), error) from error
        except OSError as error:
            try:
                sys.stdout.flush()
            except OSError:  # Python would try once more at exit, and complain
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            place = f"{error.filename}: " if error.filename else ""
            raise _one_line(f"{place}{error.strerror or error}.", error) from error


def _one_line(message: str, error: Exception) -> click.ClickException:
    from eeqa.formats.terminal import printable

    return click.ClickException(printable(" ".join([message, *getattr(error, "__notes__", [])])))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eeqa")
def main() -> None:
    """Extract events from text: who did what to whom, where and when."""

"""eeqa run"""

import sys
from pathlib import Path
from typing import Any

import click

from eeqa.cli.options import extractor_options

AnyPath = click.Path(path_type=Path, readable=False, allow_dash=True)


@click.command("run")
@click.argument("inputs", nargs=-1, type=AnyPath, metavar="[INPUT]...")
@click.option("-o", "--output", type=AnyPath, default="-", help="Write here, in the extension's format.")
@click.option("--format", help="The output's format: table, jsonl, csv, or any that `eeqa plugins` lists.")
@extractor_options
@click.option("--gold-triggers", is_flag=True, help="Take triggers from the input; find only arguments.")
@click.option("--text-field", "text_fields", multiple=True, help="A field that holds text. Repeatable.")
@click.option("--encoding", default="utf-8-sig", help="The input's encoding. Default: UTF-8.")
@click.option("--input-format", help="The input's format, where its extension does not say.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, help="Processes. One uses every core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster: tcp://HOST:PORT.")
def command(
    inputs: tuple[Path, ...],
    output: Path,
    format: str | None,
    text_fields: tuple[str, ...],
    encoding: str,
    input_format: str | None,
    workers: int,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Extract events from files, folders or standard input.

    A terminal gets a table, and a pipe gets JSON Lines. With no input, it runs a bundled story.
    If a job with -o is stopped, the same command carries on where it left off.
    """
    from eeqa.formats import ReadOptions
    from eeqa.formats.terminal import printable
    from eeqa.jobs.running import Run
    from eeqa.jobs.source import Source

    def say(message: str) -> None:
        print(printable(message), file=sys.stderr)  # not click.echo, which would write over the progress bar

    if scheduler is not None and workers > 1:
        raise click.UsageError("Give --workers or --scheduler, not both. A cluster has its own workers.")
    source = Source(inputs, ReadOptions(encoding, text_fields, input_format), say)
    try:
        Run(
            source=source, output=output, format=format, options=options,
            workers=workers, scheduler=scheduler, say=say,
        ).execute()  # fmt: skip
    except KeyboardInterrupt as stop:
        say(" ".join(["Stopped.", *getattr(stop, "__notes__", [])]))
        sys.exit(130)
    if source.bad_records:
        raise click.ClickException(f"Left out {source.bad_records:,} bad record(s), named above.")

"""eeqa stats"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from eeqa.document import Document, Record
from eeqa.errors import InputError

COMPANIONS = 3  # shown beside each type or role


@click.command("stats")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON, with rates from 0 to 1.")
@click.option("--top", default=15, type=click.IntRange(1), metavar="N", help="Show N types and N roles.")
@click.option("--encoding", default="utf-8-sig", help="The files' encoding. Default: UTF-8.")
def command(files: tuple[Path, ...], as_json: bool, top: int, encoding: str) -> None:
    """Show how consistent labelled documents are, and which event types and roles go together."""
    from eeqa.formats import BadRecord, ReadOptions, read_documents
    from eeqa.formats.terminal import printable
    from eeqa.inference.statistics import corpus_statistics

    def documents() -> Iterator[Document]:
        for item in read_documents(files, ReadOptions(encoding=encoding)):
            if isinstance(item, BadRecord):
                raise InputError(str(item))
            yield item

    found = corpus_statistics(documents())
    if not found["events"]:
        names = ", ".join(map(str, files))
        raise InputError(
            f"There are no events in {names}. Give labelled documents, or the output of eeqa run."
        )
    click.echo(json.dumps(found) if as_json else printable("\n".join(_lines(found, top))))


def _lines(found: Record, top: int) -> Iterator[str]:
    yield "Documents: {documents:,}. Events: {events:,}. Arguments: {arguments:,}.\n".format_map(found)
    for title, key, what in (
        ("Trigger", "trigger_consistency", "words that trigger several events in a document keep one type"),
        ("Role", "role_consistency", "entities in several events of a type keep one role"),
    ):
        each = found[key]
        share = f"{each['share']:.1%}" if each["repeated"] else "unknown"
        yield f"{title} consistency: {share} ({each['consistent']:,} of {each['repeated']:,} {what})"
    yield from _together("Type", "Documents", "Share of them that also have", found["types"], top)
    yield from _together("Role", "Entities", "Share of them that are also", found["roles"], top)


def _together(label: str, unit: str, heading: str, table: Record, top: int) -> Iterator[str]:
    rows = dict(islice(table.items(), top))
    width = max(map(len, [label, *rows]))
    yield f"\n{label:{width}}  {unit:>9}  {heading}"
    for name, row in rows.items():
        others = (f"{other} {share:.0%}" for other, share in islice(row["with"].items(), COMPANIONS))
        yield f"{name:{width}}  {row['count']:>9,}  {', '.join(others)}".rstrip()
    if len(table) > top:
        yield f"({len(table) - top} more: use --top or --json)"

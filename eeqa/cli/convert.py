"""eeqa convert"""

from collections.abc import Iterator
from pathlib import Path

import click

from eeqa.document import Document
from eeqa.errors import InputError


@click.command("convert")
@click.argument("inputs", metavar="IN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", default="-", type=click.Path(path_type=Path), help="A file or a new folder.")
@click.option("--format", help="What to write: brat, textee, dygie, csv... Default: by the extension.")
@click.option("--from", "source_format", metavar="F", help="What to read. Default: recognised.")
@click.option(
    "--split",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="LIST",
    help="Read only the documents that this file names, from an ACE or brat folder.",
)
@click.option("--schema", help="Spell names as this schema does, and list all of them in annotation.conf.")
@click.option(
    "--link-spans", is_flag=True, help="Make a document's entities the arguments of its only event."
)
@click.option("--text-field", "text_fields", multiple=True, metavar="NAME", help="Where a record's text is.")
@click.option("--encoding", default="utf-8-sig", help="The input's encoding. Default: UTF-8.")
def command(
    *,
    inputs: tuple[Path, ...],
    output: Path,
    format: str | None,
    source_format: str | None,
    split: Path | None,
    schema: str | None,
    link_spans: bool,
    text_fields: tuple[str, ...],
    encoding: str,
) -> None:
    """Rewrite documents and their labels in another format, and say what it cannot hold."""
    from eeqa.formats import BadRecord, ReadOptions, check_output, read_documents, write_documents
    from eeqa.formats.labels import extras
    from eeqa.formats.labels.respelling import Respeller
    from eeqa.formats.labels.splits import listed_files
    from eeqa.formats.terminal import printable
    from eeqa.schemas.files import load_schema

    options = ReadOptions(encoding, text_fields, source_format)
    if split and not (len(inputs) == 1 and inputs[0].is_dir()):
        raise InputError("--split picks documents from one folder. Give the corpus's folder as the input.")
    check_output(output, [*inputs, *filter(None, [split, schema])], options)
    items = read_documents(listed_files(split, inputs[0], options) if split else inputs, options)
    respeller = Respeller(load_schema(schema)) if schema else None
    written = events = bad = 0

    def documents() -> Iterator[Document]:
        nonlocal written, events, bad
        for item in items:
            if isinstance(item, BadRecord):
                click.echo(printable(str(item)), err=True)
                bad += 1
                continue
            if link_spans:
                extras.link_spans(item)
            if respeller:
                respeller.respell(item)
            written, events = written + 1, events + len(item.events)
            yield item
        if bad and not written:
            raise InputError("No document could be read, so nothing was written.")

    notes = write_documents(documents(), output, format, respeller.schema if respeller else None)
    for note in (respeller.notes() if respeller else []) + notes:
        click.echo(printable(note), err=True)
    click.echo(f"Wrote {written:,} document(s) with {events:,} event(s).", err=True)
    if bad:
        raise InputError(f"{bad:,} bad record(s) were left out.")

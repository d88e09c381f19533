"""eeqa view"""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from eeqa.document import Document
from eeqa.errors import EeqaError, InputError

FILE = click.Path(allow_dash=True, path_type=Path)


@click.command("view")
@click.argument("inputs", nargs=-1, required=True, type=FILE, metavar="FILE...")
@click.option(
    "-o", "--output", type=FILE, default="-", metavar="PAGE.html", help="Default: stdout, if piped."
)
@click.option("--gold", type=FILE, help="Compare with these labels: what is correct, spurious and missed.")
@click.option("--subset", is_flag=True, help="Show only the documents that gold has.")
@click.option("--encoding", default="utf-8-sig", help="The files' encoding. Default: UTF-8.")
def command(inputs: tuple[Path, ...], output: Path, gold: Path | None, subset: bool, encoding: str) -> None:
    """Show results or labels as one HTML page, with highlights, filters and counts."""
    from eeqa.evaluation.pairing import pair_documents
    from eeqa.formats import ReadOptions, check_output, read_documents, read_labelled
    from eeqa.web.pages import comparison_page, view_page

    if str(output) == "-" and sys.stdout.isatty():
        raise click.UsageError("Name the page to write, as in -o events.html.")
    if subset and gold is None:
        raise click.UsageError("--subset needs --gold.")
    check_output(output, inputs if gold is None else [*inputs, gold])
    options = ReadOptions(encoding=encoding)
    good = bad = events = 0

    def documents() -> Iterator[Document]:
        nonlocal good, bad, events
        for item in read_documents(inputs, options):
            if isinstance(item, Document):
                good, events = good + 1, events + len(item.events)
                yield item
            else:
                bad += 1
                click.echo(str(item), err=True)
        if not good:
            raise InputError("There is no document to show. Give what eeqa run wrote, or a file of labels.")

    title = ", ".join("stdin" if str(path) == "-" else path.absolute().name for path in inputs)
    if gold is None:
        page = view_page(documents(), title)
    else:
        pairs = pair_documents(read_labelled(gold, options), list(documents()), subset=subset)
        page = comparison_page(pairs, f"{title} against {gold.name}")
    _write(page, output)
    if not events:
        click.echo("The documents have no events. Extract them first, with eeqa run.", err=True)
    if bad:
        raise InputError(f"Left out {bad:,} bad record(s), named above.")


def _write(page: str, output: Path) -> None:
    content = page.encode(errors="xmlcharrefreplace")  # JSON can hold half a surrogate pair; UTF-8 cannot
    if str(output) == "-":
        click.echo(content, nl=False)
        return
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
    except OSError as error:
        raise EeqaError(f"{output} cannot be written: {error.strerror}.") from error
    click.echo(f"Wrote {click.format_filename(output)}. Open it in a browser.", err=True)

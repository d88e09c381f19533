"""eeqa sample"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from eeqa.cli.options import extractor_options
from eeqa.document import Document
from eeqa.errors import EeqaError, InputError

FILE = click.Path(allow_dash=True, path_type=Path)


@click.command("sample")
@click.argument("inputs", nargs=-1, required=True, type=FILE)
@click.option("-o", "--output", type=FILE, default="-", help="The sentences to label. Default: stdout.")
@click.option("--test", type=FILE, help="The random test sample. Default: NAME-test beside the output.")
@click.option("--per-type", type=click.IntRange(1), default=10, show_default=True, help="Sentences a type.")
@click.option("--test-size", type=click.IntRange(0), help="Sentences in the test sample. Default: 100.")
@click.option("--exclude", type=FILE, multiple=True, help="Leave out the sentences of an earlier sample.")
@click.option("--seed", default=0, show_default=True, help="Chooses the test sample.")
@click.option("--format", help="The outputs' format, such as brat. Default: by extension.")
@click.option("--text-field", "text_fields", multiple=True, metavar="NAME", help="Where a record's text is.")
@click.option("--encoding", default="utf-8-sig", help="The inputs' encoding. Default: UTF-8.")
@extractor_options
def command(
    *,
    inputs: tuple[Path, ...],
    output: Path,
    test: Path | None,
    per_type: int,
    test_size: int | None,
    exclude: tuple[Path, ...],
    seed: int,
    format: str | None,
    text_fields: tuple[str, ...],
    encoding: str,
    **model_options: Any,
) -> None:
    """Pick the sentences most worth labelling, and a random test sample."""
    from eeqa.formats import ReadOptions, read_labelled, write_documents
    from eeqa.formats.terminal import printable
    from eeqa.jobs.progress import Progress
    from eeqa.jobs.source import Source
    from eeqa.loading import load
    from eeqa.schemas.sampling import sample

    def say(message: str) -> None:
        click.echo(printable(message), err=True)

    test = _test_path(output, test, test_size)
    _check_outputs([output] if test is None else [output, test], format)
    source, progress = Source(inputs, ReadOptions(encoding, text_fields), say), Progress()

    def documents() -> Iterator[Document]:
        for document in source:
            yield progress.begin(document)
            progress.finish("")

    extractor = load(**model_options)
    with progress.shown(source.read_again):
        found = sample(
            extractor,
            documents(),
            per_type=per_type,
            test_size=0 if test is None else test_size or 100,
            seed=seed,
            exclude=(each for path in exclude for each in read_labelled(path)),
        )
    if not found.to_label and not found.test:
        raise InputError("No sentence is worth labelling. Give more text, or more example triggers.")
    for path, chosen, purpose in ((output, found.to_label, "to correct"), (test, found.test, "to test on")):
        if path is not None:
            for note in write_documents(chosen, path, format, extractor.schema):
                say(note)
            place = "standard output" if str(path) == "-" else path
            say(f"Wrote {place}. Sentences {purpose}: {len(chosen)}.")
    if test is None and test_size is None:
        say("For a random test sample too, give -o or --test.")
    if short := [f"{name} ({count})" for name, count in found.counts.items() if count < per_type]:
        names = ", ".join(short[:10]) + (f" and {len(short) - 10} more" if short[10:] else "")
        say(f"Fewer than {per_type} sentences for {names}. Give more text, or more example triggers.")
    if source.bad_records:
        raise InputError(f"{source.bad_records} record(s) could not be read, and were left out.")


def _test_path(output: Path, test: Path | None, size: int | None) -> Path | None:
    if size == 0 or test is not None:
        return None if size == 0 else test
    if str(output) != "-" and output.name and not output.is_char_device():
        stem, dot, extensions = output.name.partition(".")
        return output.with_name(f"{stem}-test{dot}{extensions}")
    if size is not None:
        raise EeqaError("A test sample needs a file of its own. Give --test FILE.")
    return None


def _check_outputs(paths: list[Path], format: str | None) -> None:
    """Refuse before the long pass over the text, not after it."""
    from eeqa.formats.choosing import is_special, writer_for

    if len({path.resolve() for path in paths}) < len(paths):
        raise EeqaError("The two samples must be kept apart. Give --test another file.")
    for path in paths:
        writer_for(path, format)
        if str(path) != "-" and path.exists() and not is_special(path):
            raise EeqaError(f"{path} exists, and may hold your labels. Choose another name, or remove it.")

"""Write documents so that the output appears whole or not at all."""

import codecs
import gzip
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from eeqa.document import Document
from eeqa.errors import EeqaError
from eeqa.formats.base import ReadOptions
from eeqa.formats.choosing import able_to, has_extension, is_special, writer_for
from eeqa.formats.labels.splits import LIST_EXTENSION, listed_files
from eeqa.formats.reading import DEFAULTS, input_files
from eeqa.formats.streams import STDIO, is_gzip
from eeqa.schema import Schema


def check_output(output: Path | str, inputs: Sequence[Path | str], options: ReadOptions = DEFAULTS) -> None:
    """Refuse an output that is one of the inputs, under any name, or lies among an input folder's files."""
    output = Path(output)
    if output == STDIO or not output.exists() or is_special(output):
        return
    for given in map(Path, inputs):
        paths = [Path("/dev/stdin")] if given == STDIO else [given, *_files_read(given, options)]
        if any(path.exists() and path.samefile(output) for path in paths):
            raise EeqaError(f"{output} is also an input, and would be overwritten. Choose another output.")


def _files_read(given: Path, options: ReadOptions) -> Iterator[Path]:
    """Those that are read without being named too, such as the text of a brat file."""
    is_list = given.suffix == LIST_EXTENSION and given.is_file()
    readers = [each for each in able_to("read").values() if hasattr(each, "companions")]
    for path in listed_files(given, given.parent, options) if is_list else input_files(given):
        yield path
        yield from (each for r in readers if has_extension(path, r) for each in r.companions(path))


def write_documents(
    documents: Iterable[Document], path: Path | str, format: str | None = None, schema: Schema | None = None
) -> list[str]:
    """Write to a file, a folder or "-", and return notes on what the format could not hold."""
    path = Path(path)
    writer = writer_for(path, format)
    streamed = path == STDIO or is_special(path)
    target = path.resolve()  # a link stays, and what it points to is replaced
    try:
        if not streamed:
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir() and any(target.iterdir()):
                raise EeqaError(f"{path} is a folder that holds files. Choose a new name for the output.")
        with TemporaryDirectory(prefix=".eeqa-", dir=None if streamed else target.parent) as scratch:
            made = Path(scratch, target.stem if is_gzip(path) else target.name)
            notes: list[str] = writer.write(documents, made, schema)
            if (streamed or is_gzip(path)) and [*Path(scratch).iterdir()] != [made] * made.is_file():
                raise EeqaError("This format makes several files. Give a folder as the output.")
            if is_gzip(path):
                made = _compress(made)
            if streamed:
                _pour(made, path)
            else:
                _move(made, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EeqaError(f"{path} cannot be written: {error.strerror or error}.") from error
    return notes


def _compress(plain: Path) -> Path:
    packed = plain.with_name(plain.name + ".gz")
    with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=6) as sink:
        shutil.copyfileobj(source, sink)
    plain.unlink()
    return packed


def _pour(made: Path, path: Path) -> None:
    with made.open("rb") as source:
        if path == STDIO:
            if source.read(3) != codecs.BOM_UTF8:  # Excel needs the mark, and a pipe's tools trip on it
                source.seek(0)
            shutil.copyfileobj(source, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            with path.open("wb") as sink:
                shutil.copyfileobj(source, sink)


def _move(made: Path, target: Path) -> None:
    """Put the output in place, with any files that the format wrote beside it."""
    beside = {each: target.with_name(each.name) for each in made.parent.iterdir() if each != made}
    for source, place in beside.items():
        if place.exists() and not (place.is_file() and place.read_bytes() == source.read_bytes()):
            raise EeqaError(f"Writing {target.name} would also overwrite {place}. Choose another output.")
    for source, place in beside.items():
        source.replace(place)
    if made.is_file() and target.is_file():
        shutil.copymode(target, made)  # a private file stays private
    if made.exists():
        made.replace(target)

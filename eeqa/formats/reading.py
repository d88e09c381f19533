"""From the inputs that a user names to a stream of documents."""

import logging
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats.base import MAX_TEXT, BadRecord, ReadOptions, too_long
from eeqa.formats.choosing import able_to, has_extension, named, reader_for
from eeqa.formats.streams import STDIO, is_gzip, name_of

log = logging.getLogger("eeqa")
DEFAULTS = ReadOptions()


def read_documents(
    inputs: Sequence[Path | str], options: ReadOptions = DEFAULTS
) -> Iterator[Document | BadRecord]:
    """The documents of files, folders and "-" (standard input), lazily and in order.

    A missing input or an unknown format raises at once. Any later fault is a BadRecord, and reading goes on.
    """
    paths = [Path(each) for each in inputs]
    for path in paths:
        if path != STDIO and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on long names)
            raise InputError(f"{str(path)[:300]}: no such file or folder.")
    return _Reading(options).read(paths)


def read_labelled(path: Path | str, options: ReadOptions = DEFAULTS) -> list[Document]:
    """All of a file's or folder's documents, with their labels. The first bad record raises."""
    documents = []
    for item in read_documents([path], options):
        if isinstance(item, BadRecord):
            raise InputError(str(item))
        documents.append(item)
    return documents


def input_files(path: Path) -> Iterator[Path]:
    """The file itself, or all under a folder, by name. Hidden files and Office's locks are left out."""
    if path == STDIO or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        yield path
        return
    for child in sorted(path.iterdir()):
        leads_back = child.is_symlink() and any(child.resolve() == up.resolve() for up in child.parents)
        if not (child.name.startswith((".", "~$", "__MACOSX")) or leads_back):
            yield from input_files(child)


class _Reading:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.readers = able_to("read")
        self.forced = named(options.format, "read") if options.format else None
        self.taken: set[Path] = set()  # files that were read along with another

    def read(self, paths: list[Path]) -> Iterator[Document | BadRecord]:
        for path in paths:
            if path != STDIO and path.is_dir():
                yield from self._folder(path)
            elif path not in self.taken:
                yield from self._file(path)

    def _folder(self, folder: Path) -> Iterator[Document | BadRecord]:
        formats = [self.forced] if self.forced else list(self.readers.values())
        skipped, found = [], False
        for path in input_files(folder):
            if path in self.taken:
                continue
            if path.is_dir() or any(has_extension(path, each) for each in formats):
                found = True
                yield from self._file(path)
            else:
                skipped.append(path)
        if not found:
            extensions = sorted({extension for each in formats for extension in each.extensions})
            yield BadRecord(str(folder), f"the folder has no file that ends in {', '.join(extensions)}")
        elif skipped := [path for path in skipped if path not in self.taken and path.suffix != ".conf"]:
            log.warning("Skipped %d file(s) of other formats, such as %r.", len(skipped), str(skipped[0]))

    def _file(self, path: Path) -> Iterator[Document | BadRecord]:
        name = name_of(path)
        try:
            reader = self._reader(path)
            if hasattr(reader, "companions"):
                self.taken.update(reader.companions(path))
            for item in reader.read(path, self.options):
                if isinstance(item, Document) and len(item.text) > MAX_TEXT:
                    item = BadRecord(name, too_long(f"the document that begins {item.text[:30]!r}", MAX_TEXT))
                yield item
        except InputError as error:
            yield BadRecord(name, str(error).removeprefix(f"{name}: "))
        except UnicodeError as error:
            yield BadRecord(name, f"not {self.options.encoding} text ({error}); give the right --encoding")
        except (OSError, EOFError, zlib.error) as error:
            yield BadRecord(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")

    def _reader(self, path: Path) -> Any:
        if reader := self.forced or reader_for(path, self.options, self.readers):
            return reader
        if not (path.with_suffix("") if is_gzip(path) else path).suffix:
            return self.readers["text"]
        raise InputError(
            "the extension does not say how to read this file; "
            f"save it as one of these, or give --input-format: {', '.join(sorted(self.readers))}"
        )

"""Files that hold one document: plain text, Markdown and HTML."""

from collections.abc import Iterator
from pathlib import Path

from eeqa.document import Document
from eeqa.formats.base import MAX_TEXT, ReadOptions
from eeqa.formats.streams import name_of, read_text


class PlainText:
    extensions: tuple[str, ...] = (".txt", ".text")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document]:
        yield Document(read_text(path, options, MAX_TEXT), id=name_of(path))

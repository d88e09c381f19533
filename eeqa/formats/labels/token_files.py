"""What the JSON formats that count in tokens share: telling them apart, and reading and writing records."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from eeqa.document import Document, Record
from eeqa.errors import InputError
from eeqa.formats.base import MAX_RECORD, BadRecord, ReadOptions
from eeqa.formats.labels.extras import Losses
from eeqa.formats.records import parse_json, to_document, to_json
from eeqa.formats.streams import STDIO, name_of, open_text, read_lines, read_text
from eeqa.schema import Schema

_HEAD = 200_000  # characters that are searched for a format's signs, with the rest of their line
_ONE_VALUE = re.compile(r"[\s\ufeff]*(\[|\{[ \t]*[\r\n])")


class TokenFile(ABC):
    extensions: tuple[str, ...] = (".json", ".jsonl", ".jsonlines", ".ndjson")
    title: str
    signs: tuple[str, ...]  # patterns that all occur near the start of such a file

    @abstractmethod
    def to_ours(self, record: Record) -> Record:
        """Our record for one of the format's."""

    @abstractmethod
    def to_theirs(self, document: Document, name: str, losses: Losses) -> Iterable[Record]:
        """The format's records for a document, which goes by this name."""

    def recognises(self, path: Path, options: ReadOptions) -> bool:
        head = _head(path, options)
        return all(re.search(sign, head) for sign in self.signs)

    def records(self, path: Path, options: ReadOptions) -> Iterator[tuple[str, Any] | BadRecord]:
        """Each record after its place: one a line, or all in one JSON list."""
        if path != STDIO and path.is_file() and _ONE_VALUE.match(_head(path, options)):
            value = parse_json(read_text(path, options))
            for number, record in enumerate(value if isinstance(value, list) else [value], 1):
                yield f"{name_of(path)}, record {number}", record
            return
        for item in read_lines(path, options):
            try:
                yield item if isinstance(item, BadRecord) else (item[0], parse_json(item[1]))
            except InputError as error:
                yield BadRecord(item[0], str(error))  # type: ignore[index]

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        for item in self.records(path, options):
            yield item if isinstance(item, BadRecord) else self._document(*item)

    def _document(self, place: str, record: Any) -> Document | BadRecord:
        try:
            return to_document(self.to_ours(record))
        except InputError as error:
            return BadRecord(place, str(error))
        except KeyError as error:
            return BadRecord(place, f"the {self.title} field {error!s:.60} is missing")
        except (TypeError, ValueError, AttributeError, IndexError) as error:
            return BadRecord(place, f"a field does not have the shape that {self.title} gives it ({error})")

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        losses = Losses()
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for number, document in enumerate(documents, 1):
                name = f"document-{number}" if document.id is None else str(document.id)
                file.writelines(to_json(record) + "\n" for record in self.to_theirs(document, name, losses))
        return losses.notes(self.title)


def _head(path: Path, options: ReadOptions) -> str:
    with open_text(path, options) as stream:
        return stream.read(_HEAD) + stream.readline(MAX_RECORD)

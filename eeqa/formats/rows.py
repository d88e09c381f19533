"""A row per event, for spreadsheets and pandas."""

import json
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from eeqa.document import Argument, Document, Event, Range
from eeqa.formats.records import to_json
from eeqa.schema import Schema

COLUMNS = ("document", "sentence", "type", "trigger", "status", "score")
CONTEXT = 500  # at most this many characters of a sentence are shown on each side of the trigger


def rows(documents: Iterable[Document] | Document, schema: Schema | None = None) -> list[dict[str, Any]]:
    """A dict per event, all with the same keys: `pandas.DataFrame(eeqa.rows(documents))`.

    With a schema, each of its roles has a column, whether or not it was ever filled.
    """
    table = _Table(schema)
    sparse = list(table.collect([documents] if isinstance(documents, Document) else documents))
    header = table.header()
    return [dict(zip(header, table.fill(row), strict=True)) for row in sparse]


def spooled_rows(documents: Iterable[Document], schema: Schema | None, folder: Path) -> Iterator[list[Any]]:
    """The header, then the rows. They wait on disk, since the last document may still add a column."""
    table = _Table(schema)
    with TemporaryFile("w+", encoding="ascii", dir=folder) as spool:
        spool.writelines(json.dumps(row) + "\n" for row in table.collect(documents))
        spool.seek(0)
        yield table.header()
        yield from (table.fill(json.loads(line)) for line in spool)


def in_sentences(document: Document) -> Iterator[tuple[Range, Event]]:
    """Each event, after the stretch of text to show it in."""
    from eeqa.text.sentences import split_sentences

    if not document.events:
        return
    sentences = document.sentences or list(split_sentences(document.text))
    starts = [start for start, _ in sentences]
    for event in document.events:
        first, last = event.trigger.start, event.trigger.end
        start, end = sentences[n - 1] if (n := bisect_right(starts, first)) else (first, last)
        if end <= first:  # given sentences need not cover the text
            start = first
        yield (max(start, first - CONTEXT), max(last, min(end, last + CONTEXT))), event


def answers(event: Event) -> dict[str, list[str]]:
    """What people read for each role: the phrase, and the name it stands for."""
    found: dict[str, dict[str, None]] = {}
    for argument in event.arguments:
        found.setdefault(argument.role, {})[_readable(argument)] = None
    return {role: list(values) for role, values in found.items()}


def one_line(text: str) -> str:
    return " ".join(text.split())


def _readable(argument: Argument) -> str:
    phrase, name = one_line((argument.phrase or argument).text), one_line(argument.entity or "")
    return phrase if name in phrase else f"{phrase} ({name})"


class _Table:
    """Learns the columns as the rows go by."""

    def __init__(self, schema: Schema | None) -> None:
        types = schema.types.values() if schema else ()
        self.roles = dict.fromkeys(role.name for kind in types for role in kind.roles)
        self.carried: dict[str, None] = {}

    def collect(self, documents: Iterable[Document]) -> Iterator[list[Any]]:
        for number, document in enumerate(documents, 1):
            fields = [*document.extra.items(), *(document.meta or {}).items()]
            carried: dict[str, Any] = {}
            for name, value in fields:
                carried[f"meta.{name}" if name in carried else str(name)] = _scalar(value)
            self.carried |= dict.fromkeys(carried)
            for (start, end), event in in_sentences(document):
                roles = {role: "; ".join(values) for role, values in answers(event).items()}
                self.roles |= dict.fromkeys(roles)
                fixed = [
                    number if document.id is None else document.id,
                    one_line(document.text[start:end]),
                    event.type,
                    one_line(event.trigger.text),
                    event.status,
                    _scalar(event.score),
                ]
                yield [fixed, roles, carried]

    def header(self) -> list[str]:
        names = dict.fromkeys(COLUMNS)
        for prefix, group in (("role.", self.roles), ("meta.", self.carried)):
            for name in group:
                while name in names:
                    name = prefix + name
                names[name] = None
        return list(names)

    def fill(self, row: list[Any]) -> list[Any]:
        fixed, roles, carried = row
        return [*fixed, *map(roles.get, self.roles), *map(carried.get, self.carried)]


def _scalar(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict | list | tuple):
        return to_json(value)
    return value if isinstance(value, str | int | None) else str(value)

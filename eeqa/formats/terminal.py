"""What goes to a terminal. Users' text stays text there: no markup is read, and no control code is sent."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from eeqa.document import Document
from eeqa.schema import Schema

# Control codes, line separators, direction overrides, lone surrogates and non-characters.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with whatever could drive a terminal spelt out, as in \\x1b. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_table(documents: Iterable[Document], file: IO[str] | None = None) -> None:
    """Show each document's events as soon as it arrives."""
    from eeqa.formats.event_table import EventTable  # rich is slow to import

    table = EventTable(file)
    for number, document in enumerate(documents, 1):
        table.show(document, number)


class Table:
    """The terminal's table as a format, for a pipe or a file."""

    extensions: tuple[str, ...] = ()

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        with path.open("w", encoding="utf-8") as file:
            print_table(documents, file)
        return []

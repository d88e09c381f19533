"""CSV and TSV: a document per row in, an event per row out."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.formats.base import MAX_TEXT, BadRecord, ReadOptions
from eeqa.formats.rows import spooled_rows
from eeqa.formats.streams import garbled, name_of, raw_lines
from eeqa.formats.tables import SAMPLE_ROWS, Row, filled, find_header, table_documents
from eeqa.formats.terminal import printable
from eeqa.schema import Schema

_MAX_REREAD = 1_000_000  # lines; without a limit, stray quotes could take quadratic time
_FORMULA = re.compile(r"(?![-+]?[\d.,]*$)\s*[-+=@]")


class Csv:
    extensions: tuple[str, ...] = (".csv",)
    separators = ",;\t|"  # the first is written, and wins a tie in reading

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
        sample, rest = max(
            self._readings(raw_lines(path, options), name_of(path)), key=lambda each: _fit(each[0], options)
        )
        yield from table_documents(sample, rest, options.text_fields, ragged=False)

    def _readings(self, lines: Iterator[str], name: str) -> Iterator[tuple[list[Any], Iterator[Any]]]:
        """The first rows and the rest, under each separator."""
        for separator, copy in zip(self.separators, tee(lines, len(self.separators)), strict=True):
            rows = _rows(copy, separator, name)
            yield list(islice(rows, SAMPLE_ROWS)), rows

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        # Without the byte order mark, Excel garbles all but ASCII.
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            rows = spooled_rows(documents, schema, path.parent)
            csv.writer(file, delimiter=self.separators[0]).writerows(map(_cell, row) for row in rows)
        return []


class Tsv(Csv):
    extensions: tuple[str, ...] = (".tsv", ".tab")
    separators = "\t,;|"


def _cell(value: Any) -> Any:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * bool(_FORMULA.match(value)) + printable(value.replace("\r\n", "\n"))


def _fit(sample: list[Row | BadRecord], options: ReadOptions) -> tuple[bool, int, float]:
    """How well a separator explains the first rows."""
    if (header := find_header(sample, options.text_fields)) is None:
        return False, 0, 0
    width, below = len(header.names), sample[header.position :]
    share = sum(isinstance(row, Row) and len(row.cells) == width for row in below) / len(below)
    if header.named:
        return True, width, share
    return False, share > 0.8 and width > 1, share


def _rows(lines: Iterator[str], separator: str, name: str) -> Iterator[Row | BadRecord]:
    """The rows that are not empty. A stray quote costs one line, as the lines it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, "")):
            taken.append(line)
            yield line

    number, reread = 1, 0
    while True:
        place, problem, cells = f"{name}:{number}", None, []
        try:
            reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=separator != "\t")
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                yield BadRecord(place, f"a cell is over the limit of {MAX_TEXT:,} characters; split it")
                return
            if (reread := reread + len(taken)) > _MAX_REREAD + 10 * number:
                yield BadRecord(place, "too many quotes are not closed; nothing after this was read")
                return
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            if separator == "\t" and "\t" in taken[0]:  # many TSV files know nothing of quoting
                cells = taken[0].rstrip("\r\n").split("\t")
            else:
                problem = 'a quote is not closed; within a quoted cell, write a quote twice ("")'
        if problem := garbled("".join(taken)) or problem:
            yield BadRecord(place, problem)
        elif filled(row := Row(place, cells)):
            yield row
        number += len(taken)
        taken.clear()

"""From a table's rows to documents: find the header, find the text, and carry the other columns."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats.base import BadRecord
from eeqa.formats.fields import find_field, join_text, text_fields, usual_fields

log = logging.getLogger("eeqa")
SAMPLE_ROWS = 30  # the header is looked for among this many


class Row(NamedTuple):
    place: str
    cells: list[Any]  # "" where empty


class Header(NamedTuple):
    position: int  # in the sample
    names: list[str]
    named: bool  # it holds a name that was asked for, or a usual one


def filled(row: Row) -> int:
    return sum(1 for cell in row.cells if str(cell).strip())


def find_header(sample: Sequence[Row | BadRecord], wanted: Sequence[str]) -> Header | None:
    """The widest row that names the text's column, or else the first row that is too wide for a title."""
    rows = {n: row for n, row in enumerate(sample) if isinstance(row, Row)}
    if not rows:
        return None
    widest = max(map(filled, rows.values()))
    first = next(n for n, row in rows.items() if 2 * filled(row) > widest)
    naming = [
        n
        for n, row in rows.items()
        if _names_text([str(cell) for cell in row.cells], wanted)
        # Further down, "article" may be a value in a row of data.
        and (n <= first or wanted or not any(map(_is_prose, row.cells)))
    ]
    position = max(naming, key=lambda n: filled(rows[n]), default=first)
    return Header(position, _column_names(rows[position].cells), bool(naming))


def table_documents(
    sample: list[Row | BadRecord], rest: Iterable[Row | BadRecord], wanted: Sequence[str], *, ragged: bool
) -> Iterator[Document | BadRecord]:
    """A document per row. Unless rows may be `ragged`, one that does not fit the header is a bad record."""
    header = find_header(sample, wanted)
    above = sample[: header.position] if header else sample
    faults = [row for row in above if isinstance(row, BadRecord)]
    if header is None or (faults and not header.named):  # the header itself may be what is broken
        yield from faults[:1]
        return
    yield from faults
    below = sample[header.position + 1 :]
    chosen = text_fields(header.names, wanted or _prose_column(header, below), "column")
    columns = [header.names.index(name) for name in chosen]
    id_name = find_field(header.names, "id")
    blanks: list[str] = []
    for rows in (below, rest):
        for row in rows:
            if isinstance(row, BadRecord):
                yield row
            elif row.cells == sample[header.position].cells:  # type: ignore[union-attr]
                continue  # files were joined, each with its header
            elif not ragged and (problem := _misfit(row, len(header.names), max(columns))):
                yield BadRecord(row.place, problem)
            else:
                yield (document := _document(row, header.names, columns, id_name))
                blanks += [row.place] * (not document.text.strip() and len(blanks) < 3)
    if blanks:
        log.warning("Some rows have no text, such as %s.", ", ".join(map(repr, blanks)))


def _names_text(names: list[str], wanted: Sequence[str]) -> bool:
    return any(find_field(names, each) for each in wanted) if wanted else bool(usual_fields(names))


def _is_prose(cell: Any) -> bool:
    words = len(str(cell).split(maxsplit=8))
    return words > 6 or (words > 2 and str(cell).rstrip()[-1] in '.!"”')


def _column_names(cells: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def _prose_column(header: Header, sample: Sequence[Row | BadRecord]) -> list[str]:
    """Where no name gives the text away: the only column, or the only one that holds sentences."""
    if header.named:
        return []
    if any(_is_prose(name) and not name.endswith("?") for name in header.names):
        raise InputError("the table seems to have no header; add a row of column names, or give --text-field")
    rows = [row.cells for row in sample if isinstance(row, Row)]
    prose = [
        name
        for n, name in enumerate(header.names)
        if (cells := [row[n] for row in rows if n < len(row) and row[n] != ""])
        and 2 * sum(map(_is_prose, cells)) >= len(cells)
    ]
    return prose if len(prose) == 1 else header.names if len(header.names) == 1 else []


def _misfit(row: Row, width: int, last_text: int) -> str | None:
    if len(row.cells) <= last_text or any(cell.strip() for cell in row.cells[width:]):
        return (
            f"the row has {len(row.cells)} cell(s) and the header {width}; "
            "put quotes around a cell that holds the separator or a line break"
        )
    return None


def _document(row: Row, names: list[str], columns: list[int], id_name: str | None) -> Document:
    cells = row.cells + [""] * (len(names) - len(row.cells))
    meta = {name: cells[n] for n, name in enumerate(names) if n not in columns}
    meta |= {f"column {n + 1}": cells[n] for n in range(len(names), len(cells))}
    meta = {name: cell for name, cell in meta.items() if cell != "" or not name.startswith("column ")}
    identifier = str(meta.pop(id_name, "")).strip() if id_name else ""
    return Document(join_text(str(cells[n]) for n in columns), id=identifier or row.place, meta=meta or None)

"""Excel workbooks: a document per row in, an event per row out."""

import logging
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats.base import MAX_RECORD, BadRecord, ReadOptions
from eeqa.formats.rows import spooled_rows
from eeqa.formats.streams import name_of, open_bytes
from eeqa.formats.tables import SAMPLE_ROWS, Row, filled, find_header, table_documents
from eeqa.formats.terminal import printable
from eeqa.schema import Schema

log = logging.getLogger("eeqa")
MAX_UNPACKED = 4 * MAX_RECORD  # bytes; a workbook's strings are all held in memory
MAX_CELL, MAX_ROWS, MAX_COLUMNS = 32_767, 1_048_576, 16_384  # Excel's own limits
_WIDTHS = {"document": 18, "sentence": 70, "type": 28, "trigger": 16, "status": 9, "score": 8}


class Xlsx:
    extensions: tuple[str, ...] = (".xlsx", ".xlsm")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        """Every visible sheet that names a text column; if none does, the first that has rows."""
        with closing(_open(path)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tables = []
            for sheet in sheets:
                rows = _rows(sheet, name_of(path) + f"[{sheet.title}]" * (len(sheets) > 1))
                sample: list[Row | BadRecord] = list(islice(rows, SAMPLE_ROWS))
                if header := find_header(sample, options.text_fields):
                    tables.append((sheet.title, header.named, sample, rows))
            any_named = any(named for _, named, *_ in tables)
            for number, (title, named, sample, rows) in enumerate(tables):
                if named or not (any_named or number):
                    yield from table_documents(sample, rows, options.text_fields, ragged=True)
                else:
                    log.warning("Skipped the sheet %r of %r: it names no text column.", title, name_of(path))

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        from openpyxl import Workbook

        rows = spooled_rows(documents, schema, path.parent)
        header = next(rows)
        if len(header) > MAX_COLUMNS:
            raise InputError(f"Excel holds {MAX_COLUMNS:,} columns, not {len(header):,}. Write CSV instead.")
        book = Workbook(write_only=True)
        sheet, cut = _new_sheet(book, header), 0
        for number, row in enumerate(rows):
            if number and number % (MAX_ROWS - 1) == 0:
                sheet = _new_sheet(book, header)
            cut += sum(isinstance(value, str) and len(value) > MAX_CELL for value in row)
            sheet.append([_cell(sheet, value) for value in row])
        book.save(path)
        notes = [f"{cut} cell(s) were cut to Excel's limit of {MAX_CELL:,} characters."] * bool(cut)
        return notes + [f"The events fill {len(book.worksheets)} sheets."] * (len(book.worksheets) > 1)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:  # openpyxl lets out whatever its zip and XML parsers raise
        raise InputError(
            f"not a readable workbook ({str(error.__cause__ or error)[:100]}); "
            "save it again as .xlsx, with no password"
        ) from error


def _open(path: Path) -> Any:
    from openpyxl import load_workbook  # with defusedxml installed, it refuses entities

    with open_bytes(path) as stream:
        packed = BytesIO(stream.read(MAX_UNPACKED + 1))
    with _damage_reported(), warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        with zipfile.ZipFile(packed) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"the workbook unpacks to over {MAX_UNPACKED:,} bytes; save it as CSV")
        return load_workbook(packed, read_only=True, data_only=True, keep_links=False)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    with _damage_reported():
        sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MAX_ROWS:
                raise InputError(f"a sheet has more than Excel's {MAX_ROWS:,} rows; save it as CSV")
            if filled(row := Row(f"{name}:{number}", [_value(value) for value in values])):
                yield row


def _value(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")  # how Excel stores it
    if isinstance(value, date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else value


def _new_sheet(book: Any, header: list[str]) -> Any:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet("events")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{MAX_ROWS}"
    cells = [_cell(sheet, name) for name in header]
    for number, cell in enumerate(cells, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(cell.value, 20)
        cell.font = Font(bold=True)
    sheet.append(cells)
    return sheet


def _cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, int) and abs(value) >= 10**15:  # Excel would round a long id
        value = str(value)
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, printable(value[:MAX_CELL].replace("\r\n", "\n")))
    cell.data_type = "s"  # never a formula or an error code
    return cell

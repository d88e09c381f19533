"""Built-in formats for text and results. Each imports its libraries only once it is used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from eeqa.formats.csv_files import Csv, Tsv
from eeqa.formats.json_files import Json, JsonLines
from eeqa.formats.terminal import Table
from eeqa.formats.text_files import Html, Markdown, PlainText
from eeqa.formats.xlsx_files import Xlsx
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.protocols import Format


@hookimpl
def eeqa_formats() -> dict[str, Callable[[], Format]]:
    return {
        "jsonl": JsonLines,
        "json": Json,
        "text": PlainText,
        "markdown": Markdown,
        "html": Html,
        "csv": Csv,
        "tsv": Tsv,
        "xlsx": Xlsx,
        "table": Table,
    }

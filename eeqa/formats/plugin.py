"""Built-in formats for text and results. Each imports its libraries only once it is used."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from eeqa.formats.json_files import Json, JsonLines
from eeqa.formats.text_files import PlainText
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.protocols import Format


@hookimpl
def eeqa_formats() -> dict[str, Callable[[], Format]]:
    return {"jsonl": JsonLines, "json": Json, "text": PlainText}

"""Event extraction by asking questions: `eeqa.load()("Acme hired Ann.").events`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eeqa.document import Argument, Document, Event, Span
from eeqa.errors import EeqaError
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.extractor import Extractor
    from eeqa.formats.rows import rows
    from eeqa.loading import load

__all__ = ["Argument", "Document", "EeqaError", "Event", "Extractor", "Span", "hookimpl", "load", "rows"]

# These bring NumPy and more with them, which `eeqa --help` should not wait for.
_LAZY = {"Extractor": "eeqa.extractor", "load": "eeqa.loading", "rows": "eeqa.formats.rows"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'eeqa' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)

"""Event extraction by asking questions: `eeqa.load()("Acme hired Ann.").events`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eeqa.document import Argument, Document, Event, Span
from eeqa.errors import EeqaError, InputError
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.extractor import Extractor
    from eeqa.formats.rows import rows
    from eeqa.loading import load
    from eeqa.registry import find_component
    from eeqa.schemas.files import load_schema

__all__ = [
    "Argument",
    "Document",
    "EeqaError",
    "Event",
    "Extractor",
    "InputError",
    "Span",
    "find_component",
    "hookimpl",
    "load",
    "load_schema",
    "rows",
]

# These bring NumPy and more with them, which `eeqa --help` should not wait for.
_LAZY = {
    "Extractor": "eeqa.extractor",
    "find_component": "eeqa.registry",
    "load": "eeqa.loading",
    "load_schema": "eeqa.schemas.files",
    "rows": "eeqa.formats.rows",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'eeqa' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)

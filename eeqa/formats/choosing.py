"""Choose a file's format: by name, or else by its extension and contents."""

import re
from pathlib import Path
from typing import Any

from eeqa import registry
from eeqa.errors import EeqaError
from eeqa.formats.base import ReadOptions
from eeqa.formats.streams import STDIO, is_gzip, peek

_JSON_LINES = re.compile(r'\s*\{[ \t]*"')
_JSON = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{\s*("|$)|\]\s*$|$)|\[\s*"(\\.|[^"\\])*"\s*[,\]]\s*("|$))')


def able_to(action: str) -> dict[str, Any]:
    """The formats that can "read" or "write", by name."""
    formats = {name: make() for name, make in registry.components("formats").items()}
    return {name: each for name, each in formats.items() if hasattr(each, action)}


def named(name: str, action: str) -> Any:
    if not hasattr(chosen := registry.find("formats", name)(), action):
        raise EeqaError(f"eeqa cannot {action} {name}. Choose from: {', '.join(sorted(able_to(action)))}.")
    return chosen


def has_extension(path: Path, format: Any) -> bool:
    return (path.stem if is_gzip(path) else path.name).lower().endswith(tuple(format.extensions))


def reader_for(path: Path, options: ReadOptions, readers: dict[str, Any]) -> Any | None:
    """A format that recognises the contents comes before one that only has the extension."""
    if path == STDIO or (is_special(path) and not path.suffix):
        return readers[_piped_format(peek(path)[:4096], options)]
    claimants = [each for each in readers.values() if has_extension(path, each)]
    for each in claimants:
        if hasattr(each, "recognises") and not is_special(path) and each.recognises(path, options):
            return each
    return next((each for each in claimants if not hasattr(each, "recognises")), None)


def writer_for(path: Path, name: str | None) -> Any:
    if name is not None:
        return named(name, "write")
    writers = able_to("write")
    if path == STDIO or is_special(path):
        return writers["jsonl"]
    claimants = [each for each in writers.values() if has_extension(path, each)]
    if not claimants:
        raise EeqaError(
            f"{path}: the extension does not say what to write. "
            f"Use .jsonl, .json, .csv, .tsv or .xlsx, or give --format: {', '.join(sorted(writers))}."
        )
    return min(claimants, key=lambda each: hasattr(each, "recognises"))


def is_special(path: Path) -> bool:
    """Whether this is a device or a named pipe, such as /dev/null."""
    return path.is_char_device() or path.is_fifo()


def _piped_format(head: bytes, options: ReadOptions) -> str:
    start = head.decode(options.encoding, "ignore").removeprefix("\ufeff")
    return "jsonl" if _JSON_LINES.match(start) else "json" if _JSON.match(start) else "text"

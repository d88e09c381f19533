"""Files as readers and writers see them: "-" and gzip are handled here, and nothing is decoded wrongly."""

import gzip
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from eeqa.errors import InputError
from eeqa.formats.base import MAX_RECORD, BadRecord, ReadOptions, too_long

STDIO = Path("-")
_CHUNK = 1 << 20
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_peeked: dict[Path, io.BufferedReader] = {}  # pipes that are open already, since they can be read only once


def name_of(path: Path) -> str:
    return "stdin" if path == STDIO else str(path)


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    if path == STDIO:
        yield sys.stdin.buffer
    else:
        with _peeked.pop(path, None) or path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if is_gzip(path) else stream


def peek(pipe: Path) -> bytes:
    """A pipe's first bytes, which open_bytes will still give."""
    if pipe == STDIO:
        return sys.stdin.buffer.peek()  # type: ignore[union-attr]
    _peeked[pipe] = pipe.open("rb")
    return _peeked[pipe].peek()


@contextmanager
def open_text(path: Path, options: ReadOptions) -> Iterator[IO[str]]:
    """Line ends are kept as they are. So are undecodable bytes, for `garbled` to find in their record."""
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, options.encoding, errors="surrogateescape", newline="")
        try:
            yield text
        finally:
            text.detach()


def garbled(text: str) -> str | None:
    """Why this text from open_text cannot be trusted, if it cannot."""
    if not (found := _UNDECODED.search(text)):
        return None
    if found[0] == "\0":
        return "a NUL byte is not text; remove it, or give --encoding utf-16 if the file is in that"
    return (
        f"the byte 0x{ord(found[0]) & 0xFF:02x} is not text in this encoding; "
        "save the file as UTF-8, or give --encoding (such as cp1252 or utf-16)"
    )


def read_text(path: Path, options: ReadOptions, limit: int = MAX_RECORD) -> str:
    """A whole file, without its byte order mark."""
    with open_text(path, options) as stream:
        chunks, size = [], 0
        while chunk := stream.read(_CHUNK):
            if (size := size + len(chunk)) > limit:
                raise InputError(too_long("the file", limit))
            chunks.append(chunk)
    text = "".join(chunks).removeprefix("\ufeff")
    if found := _UNDECODED.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(f"on line {line}, {garbled(found[0])}")
    return text


def raw_lines(path: Path, options: ReadOptions) -> Iterator[str]:
    with open_text(path, options) as stream:
        number = 0
        while line := stream.readline(MAX_RECORD + 1):
            number += 1
            if len(line) > MAX_RECORD:
                raise InputError(too_long(f"line {number}", MAX_RECORD))
            yield line.removeprefix("\ufeff")  # files joined by `cat` have marks after the first line too


def read_lines(path: Path, options: ReadOptions) -> Iterator[tuple[str, str] | BadRecord]:
    """Each line that is not blank, after its place."""
    name = name_of(path)
    for number, line in enumerate(raw_lines(path, options), 1):
        if problem := garbled(line):
            yield BadRecord(f"{name}:{number}", problem)
            if "\0" in line and number == 1:  # UTF-16, or no text at all: every line would say the same
                return
        elif line.strip():
            yield f"{name}:{number}", line

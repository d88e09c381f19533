"""Between JSON and documents."""

import json
import logging
import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from eeqa.document import Document, Record
from eeqa.errors import InputError
from eeqa.formats.base import MAX_NESTING
from eeqa.formats.fields import find_field, join_text, text_fields

TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep; flatten the record"
# Legal in JSON, but these cannot be encoded, or break lines, or drive a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def to_line(document: Document) -> str:
    """The document as one line of strict JSON, without a line end."""
    return to_json(document.to_record())


def to_json(value: Any) -> str:
    try:
        text = _encode(value)
    except ValueError:
        text = _encode(_finite(value))
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def parse_json(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(json_problem(error)) from error


def json_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits; quote it"


def to_document(record: Any, wanted: Sequence[str] = ()) -> Document:
    """A record's document. Its text is in the wanted fields, or else in the obvious one."""
    _check_nesting(record)
    if isinstance(record, str):
        return Document(record)
    if isinstance(record, dict) and (wanted or "text" not in record):
        record = _with_text(record, wanted)
    return Document.from_record(record)


def _check_nesting(record: Any) -> None:
    level = [record]
    for _ in range(MAX_NESTING + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return
        level = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
    raise InputError(TOO_DEEP)


def _with_text(record: Record, wanted: Sequence[str]) -> Record:
    # A record may lack its headline, but not all of its text.
    present = [name for name in wanted if find_field(record, name) is not None]
    names = text_fields(list(record), present or wanted)
    for name in wanted:
        if name not in present:
            _warn_once_of_missing(name)
    for name in names:
        if not isinstance(record[name], str | None):
            raise InputError(f"the field {name} must be a string")
    rest = {name: value for name, value in record.items() if name not in names}
    text = join_text(record[name] or "" for name in names)
    if record.get("text", text) != text:  # offsets into the old text mean nothing in the new one
        rest = {name: rest[name] for name in rest if name not in ("events", "sentences", "coreference")}
        if "text" in rest:
            rest["original_text"] = rest["text"]
    return rest | {"text": text}


@cache
def _warn_once_of_missing(name: str) -> None:
    logging.getLogger("eeqa").warning("Some records have no field %r, and are read without it.", name)

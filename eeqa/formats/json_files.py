"""JSON Lines and JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.fields import find_field, usual_fields
from eeqa.formats.records import json_problem, parse_json, to_document, to_line
from eeqa.formats.streams import name_of, read_lines, read_text
from eeqa.schema import Schema

_MAX_FAULTS = 1000  # each costs a pass over the file up to it
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,]*")


class JsonLines:
    extensions: tuple[str, ...] = (".jsonl", ".ndjson", ".jsonlines")

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        for item in read_lines(path, options):
            if isinstance(item, BadRecord):
                yield item
                continue
            place, line = item
            try:
                yield to_document(parse_json(line), options.text_fields)
            except InputError as error:
                yield BadRecord(place, str(error))

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(to_line(document) + "\n" for document in documents)
        return []


class Json:
    """A list of records, an object that wraps such a list, or records one after another."""

    extensions: tuple[str, ...] = (".json",)

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        for line, value in _values(read_text(path, options)):
            place = f"{name_of(path)}:{line}"
            if isinstance(value, InputError):
                yield BadRecord(place, str(value))
                continue
            for label, record in _unwrap(value, options):
                try:
                    yield to_document(record, options.text_fields)
                except InputError as error:
                    yield BadRecord(place, f"{label}{error}")

    def write(self, documents: Iterable[Document], path: Path, schema: Schema | None) -> list[str]:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.write("[")
            for number, document in enumerate(documents):
                file.write(("," if number else "") + "\n" + to_line(document))
            file.write("\n]\n")
        return []


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value at the top, or in a list at the top, after its line. One that is broken is its error."""
    decode = json.JSONDecoder().raw_decode
    position, counted, line, in_list = 0, 0, 1, False
    faults = 0
    while faults < _MAX_FAULTS:
        position = (_SEPARATOR if in_list else _SPACE).match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if position == len(text) and not in_list:
            return
        if text.startswith("]" if in_list else "[", position):
            position, in_list = position + 1, not in_list
            continue
        try:
            value, position = decode(text, position)
        except (ValueError, RecursionError) as error:
            # The next record is the next to open at this one's indent.
            indent = text[text.rfind("\n", 0, position) + 1 : position]
            position = text.find("\n" + indent * indent.isspace() + "{", position)
            problem = json_problem(error) + "; nothing after it was read" * (position < 0)
            yield getattr(error, "lineno", line), InputError(problem)
            if position < 0:
                return
            faults += 1
        else:
            yield line, value
    yield line, InputError(f"{_MAX_FAULTS:,} records are not valid JSON; nothing after this was read")


def _unwrap(value: Any, options: ReadOptions) -> list[tuple[str, Any]]:
    """The records of a wrapper such as {"articles": [...]}, each after a label for its errors."""
    if isinstance(value, dict) and not _has_text(value, options):
        lists = [
            (name, items)
            for name, items in value.items()
            if isinstance(items, list) and any(isinstance(each, dict) for each in items)
        ]
        if len(lists) == 1:
            name, items = lists[0]
            return [(f"in {name[:40]}[{number}], ", each) for number, each in enumerate(items)]
    return [("", value)]


def _has_text(record: dict[str, Any], options: ReadOptions) -> bool:
    strings = [name for name, value in record.items() if isinstance(value, str)]
    if options.text_fields:
        return any(find_field(strings, name) for name in options.text_fields)
    return bool(usual_fields(strings))

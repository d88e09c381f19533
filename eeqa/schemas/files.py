"""Read schemas and question sets, by registered name or by path."""

import tomllib
from pathlib import Path

from eeqa import registry
from eeqa.schema import Schema


def load_schema(source: str | Path) -> Schema:
    path = Path(source) if Path(source).is_file() else registry.find("schemas", str(source))
    return Schema.from_table(tomllib.loads(path.read_text(encoding="utf-8-sig")))


def apply_questions(schema: Schema, source: str | Path) -> Schema:
    raise NotImplementedError

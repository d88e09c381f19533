"""Read schemas and question sets, by registered name or by path, and write schemas."""

from dataclasses import replace
from pathlib import Path

from eeqa import registry
from eeqa.errors import EeqaError, SchemaError
from eeqa.schema import EventType, Schema
from eeqa.schemas.checks import MOST_ROLES, MOST_TYPES, check_schema
from eeqa.schemas.merging import merged_type
from eeqa.schemas.question_sets import csv_questions, toml_questions
from eeqa.schemas.source import Source, locate, quoted

MOST_EXTENDS = 8  # files in one chain


def load_schema(name_or_path: str | Path) -> Schema:
    """A checked schema. A SchemaError gives each problem's file, line and remedy."""
    path = locate("schemas", name_or_path)
    return _build(Source.read(path), path.stem, path.parent, (path.resolve(),))


def parse_schema(text: str, *, allow_paths: bool) -> Schema:
    """Like load_schema, from text. Without `allow_paths`, it may extend only a registered schema."""
    source = Source("schema", text.removeprefix("\ufeff"))
    return _build(source, "schema", Path() if allow_paths else None, ())


def apply_questions(schema: Schema, name_or_path: str | Path) -> Schema:
    """The schema with its roles reworded. Roles that the question set leaves out keep their questions."""
    path = locate("templates", name_or_path)
    read = csv_questions if path.suffix.lower() in (".csv", ".tsv", ".txt") else toml_questions
    entries = read(Source.read(path), schema)
    reworded = {name: merged_type(schema.types[name], entry) for name, entry in entries.items()}
    return replace(schema, types=schema.types | reworded)


def schema_to_toml(schema: Schema) -> str:
    """A file that loads as this schema, laid out for editing: a role to a line."""
    import tomli_w

    def key(name: str) -> str:
        return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")

    def text(value: str) -> str:
        return tomli_w.dumps({"k": value}).removeprefix("k = ").removesuffix("\n")

    all_heads = all(event_type.spans == "head" for event_type in schema.types.values())
    lines = [f"name = {text(schema.name)}", *['spans = "head"'] * all_heads]
    for name, event_type in schema.types.items():
        lines += ["", f"[events.{key(name)}]", f"description = {text(event_type.description)}"]
        lines.append(f"triggers = [{', '.join(map(text, event_type.triggers))}]")
        if event_type.spans == "head" and not all_heads:
            lines.append('spans = "head"')
        lines.append(f"[events.{key(name)}.roles]")
        for role in event_type.roles:
            lines.append(f'{key(role.name)} = {{ question = {text(role.question)}, kind = "{role.kind}" }}')
    return "\n".join(lines) + "\n"


def _build(source: Source, name: str, folder: Path | None, chain: tuple[Path, ...]) -> Schema:
    """`folder` is where a relative `extends` starts, and `chain` holds the files on the way here."""
    table = source.table()
    check_schema(source, table)
    source.raise_problems()
    types = _extended(source, table["extends"], folder, chain).types if "extends" in table else {}
    spans = {"spans": table["spans"]} if "spans" in table else {}
    entries = table.get("events", {})
    for each in list(types | entries):
        types[each] = merged_type(types.get(each, EventType(each)), spans | entries.get(each, {}))
        if (count := len(types[each].roles)) > MOST_ROLES:
            problem = f"{quoted(each)} has {count} roles, and a type may have {MOST_ROLES}."
            source.report(("events", each), f"{problem} Split the type, or drop some roles.")
    if not types:
        source.report(1, "There are no event types. Add one, starting with a line such as [events.Recall].")
    if len(types) > MOST_TYPES:
        source.report(("extends",), f"With those it extends, there are over {MOST_TYPES:,} types. Drop some.")
    source.raise_problems()
    return Schema(table.get("name", name), types)


def _extended(source: Source, wanted: str, folder: Path | None, chain: tuple[Path, ...]) -> Schema:
    try:
        path = registry.find("schemas", wanted) if folder is None else locate("schemas", wanted, folder)
        base = Source.read(path)
        if path.resolve() in chain:
            raise SchemaError("That leads back to this file. Remove one `extends`.")
        if len(chain) >= MOST_EXTENDS:
            raise SchemaError(f"A chain may have {MOST_EXTENDS} files. Merge some of them.")
    except EeqaError as error:
        source.stop(("extends",), f"Cannot extend {quoted(wanted)}. {error}")
    return _build(base, path.stem, path.parent, (*chain, path.resolve()))

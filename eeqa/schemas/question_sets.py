"""Read other questions for a schema's roles: from TOML, or from CSV lines of `Type_Role,question`."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import Any

from eeqa.errors import suggestion
from eeqa.schema import Schema
from eeqa.schemas.checks import check_keys, check_question, check_roles, event_entries
from eeqa.schemas.source import Source, quoted

Entries = dict[str, dict[str, Any]]  # by type, shaped like a schema file's

HEADER = ("type_role", "question")
_FIRST_CELL = re.compile(r"^([^,;\t\n]*+)([,;\t])", re.MULTILINE)

log = logging.getLogger("eeqa")


def toml_questions(source: Source, schema: Schema) -> Entries:
    table = source.table()
    check_keys(source, (), table, ("name", "events"))
    entries = event_entries(source, table)
    for name, entry in entries.items():
        key, roles = ("events", name), entry.get("roles", {})
        check_keys(source, key, entry, ("roles",))
        check_roles(source, (*key, "roles"), roles)
        if name not in schema.types:
            source.report(key, f"The schema has no type {quoted(name)}. {suggestion(name, schema.types)}")
        elif isinstance(roles, dict):
            known = [role.name for role in schema.types[name].roles]
            for role in (role for role in roles if role not in known):
                problem = f"{quoted(name)} has no role {quoted(role)}."
                source.report((*key, "roles", role), f"{problem} {suggestion(role, known)}")
    source.raise_problems()
    if not any(entry.get("roles") for entry in entries.values()):
        source.stop(1, 'There are no questions. Write [events.NAME.roles], then lines of Role = "Question?"')
    return entries


def csv_questions(source: Source, schema: Schema) -> Entries:
    """Lines for roles that the schema lacks are named and passed over: Du and Cardie's file has some."""
    # Names may hold underscores themselves, so keys are looked up, not split.
    known: dict[str, list[tuple[str, str]]] = {}
    for name, event_type in schema.types.items():
        for role in event_type.roles:
            known.setdefault(f"{name}_{role.name}", []).append((name, role.name))
    entries: Entries = {}
    unused = []
    for line, (key, *rest) in _rows(source, known):
        if key not in known:
            unused.append(f"{quoted(key)} (line {line})")
        elif len(known[key]) > 1:
            source.report(line, f"{quoted(key)} fits more than one role. Use a TOML question set.")
        elif len(rest) != 1:
            source.report(line, "Give Type_Role and one question. Put a question with a comma in quotes.")
        else:
            check_question(source, line, rest[0])
            name, role_name = known[key][0]
            if entries.setdefault(name, {"roles": {}})["roles"].setdefault(role_name, rest[0]) != rest[0]:
                source.report(line, f"{quoted(key)} already has another question. Keep one.")
    source.raise_problems()
    if not entries:
        example = quoted(f"{next(iter(known), 'Type_Role')},Question?")
        source.stop(1, f"No line names one of the schema's roles. Write lines such as {example}.")
    if unused:
        names = ", ".join(unused[:10]) + (f" and {len(unused) - 10} more" if unused[10:] else "")
        log.warning("%s: not used, as the schema has no such type and role: %s.", source.label, names)
    return entries


def _rows(source: Source, keys: Container[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and filled cells. Under a header, only its two columns count."""
    # Spreadsheets in many languages save with semicolons. The separator is what follows the keys.
    marks = Counter(found[2] for found in _FIRST_CELL.finditer(source.text) if found[1].strip(' "') in keys)
    delimiter = max(",;\t", key=marks.__getitem__)
    reader = csv.reader(io.StringIO(source.text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line, width, columns = 1, 0, None
    try:
        for row in reader:
            names = [cell.strip().lower() for cell in row]
            if {*HEADER} <= {*names}:
                columns, width = [names.index(name) for name in HEADER], len(row)
            else:
                # A row that is wider than the header has a stray separator, which the caller reports.
                chosen = [row[n] for n in columns if n < len(row)] if columns and len(row) <= width else row
                if cells := [cell.strip() for cell in chosen if cell.strip()]:
                    yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        source.stop(line, f"This is not valid CSV: {error}. Check the quotes.")

"""Read the marked-up training examples in written/. Its README gives the notation.

Run it on some files to check them: python recipes/markup.py FILE...
"""

import re
import sys
import tomllib
from pathlib import Path
from typing import Any

MARK = re.compile(r"\[|\|([^\[\]|]+)\]|\*|[^\[\]|*]+|.")
TAG = re.compile(r"(\d?)(!?)([A-Za-z][\w.-]*)(?:/([no]))?")
ROLE = re.compile(r"(\w+) \((person|place|time|other)\): (.+)")
STATUS = {None: "actual", "n": "negated", "o": "other"}

Record = dict[str, Any]


def parse_example(line: str) -> Record:
    """Turn one marked-up line into a record."""
    text = ""
    opened: list[list[int]] = []  # per open bracket: its start, then its stars
    events: dict[str, Record] = {}

    def span(start: int, end: int) -> Record:
        if not text[start:end] or text[start:end] != text[start:end].strip():
            raise ValueError(f"span {text[start:end]!r} is empty or has spaces at an edge")
        return {"text": text[start:end], "start": start, "end": end}

    for mark in MARK.finditer(line):
        if mark[0] == "[":
            opened.append([len(text)])
        elif mark[0] in "]|" or (not opened and (mark[1] or mark[0] == "*")):
            raise ValueError(f"stray {mark[0]!r}")
        elif mark[0] == "*":
            opened[-1].append(len(text))
        elif mark[1]:
            start, *stars = opened.pop()
            if len(stars) not in (0, 2):
                raise ValueError("a head needs two stars")
            phrase = span(start, len(text))
            for tag in mark[1].split():
                if not (parts := TAG.fullmatch(tag)):
                    raise ValueError(f"bad tag {tag!r}")
                number, is_trigger, name, status = parts.groups()
                event = events.setdefault(number or "1", {"arguments": []})
                if not is_trigger:
                    head = span(*stars) if stars else phrase
                    event["arguments"].append({"role": name, **head, "phrase": phrase})
                elif "trigger" in event:
                    raise ValueError(f"event {number or 1} has two triggers")
                else:
                    event.update(type=name, trigger=phrase, status=STATUS[status])
        else:
            text += mark[0]
    if opened:
        raise ValueError("unclosed [")
    if any("trigger" not in event for event in events.values()):
        raise ValueError("an argument's event has no trigger")
    return {"text": text, "events": list(events.values())}


def parse_file(path: Path, known: Record | None = None) -> list[Record]:
    """Return the file's schemas, each with its `types` and `examples`.

    Examples that stand before any schema use the `known` types.
    """
    schemas = [{"name": path.stem, "types": known or {}, "examples": []}]
    problems = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        types = schemas[-1]["types"]
        try:
            if line.startswith("# "):
                schemas.append({"name": line[2:].strip(), "types": {}, "examples": []})
            elif line.startswith("= "):
                name, *descriptions, triggers = (part.strip() for part in line[2:].split("|"))
                words = [word.strip() for word in triggers.split(",")]
                types[name] = {"descriptions": descriptions, "triggers": words, "roles": {}}
            elif line.startswith("- "):
                example = parse_example(line[2:].strip())
                check_names(example, types)
                schemas[-1]["examples"].append(example)
            elif role := ROLE.fullmatch(line.strip()):
                questions = [question.strip() for question in role[3].split("|")]
                types[list(types)[-1]]["roles"][role[1]] = {"kind": role[2], "questions": questions}
            elif line.strip():
                raise ValueError("not a schema, type, role or example line")
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return [schema for schema in schemas if schema["examples"]]


def check_names(example: Record, types: Record) -> None:
    for event in example["events"]:
        if event["type"] not in types:
            raise ValueError(f"unknown type {event['type']}")
        for argument in event["arguments"]:
            if argument["role"] not in types[event["type"]]["roles"]:
                raise ValueError(f"{event['type']} has no role {argument['role']}")


def news_types() -> Record:
    """The news types by the short names that the examples use."""
    schema = tomllib.loads((Path(__file__).parents[1] / "templates" / "ace2005.toml").read_text("utf-8"))
    return {name.split(".")[1]: {"name": name, **entry} for name, entry in schema["events"].items()}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            found = parse_file(Path(name), news_types())
        except ValueError as error:
            print(error)
        else:
            print(f"{name}: {sum(len(schema['examples']) for schema in found)} examples")

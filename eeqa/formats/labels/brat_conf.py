"""annotation.conf, which tells brat the types and roles, and tells us their names before brat's limits."""

import json
import re
from collections import defaultdict
from contextlib import suppress

from eeqa.formats.labels.extras import UNTYPED
from eeqa.schema import Schema

CONF = "annotation.conf"
_ALIAS = re.compile(r'^# eeqa: (\S+) = (".*")\s*$', re.MULTILINE)
_ROLE = re.compile(r"(?<![\w-])([\w-]+)(?:[?*+]|\{[\d-]+\})?:")
_NOT_ALLOWED = re.compile(r"[^A-Za-z0-9_-]|^-")


class Conf:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # ours, by brat's
        self.stored: dict[tuple[str, bool], str] = {}
        self.declared_roles: set[str] = set()
        self.entities = {UNTYPED: None}  # these dictionaries are sets that keep their order
        self.events: dict[str, dict[str, None]] = defaultdict(dict)
        self.relations: dict[str, None] = {}
        self.attributes: dict[str, dict[str, None]] = defaultdict(dict)

    @classmethod
    def parse(cls, text: str) -> "Conf":
        conf = cls()
        conf.declared_roles = set(_ROLE.findall(text))
        for stored, quoted in _ALIAS.findall(text):
            with suppress(ValueError):  # then it is only a comment
                conf.names[stored] = json.loads(quoted)
        return conf

    @classmethod
    def of(cls, schema: Schema | None) -> "Conf":
        """With all of the schema's types and roles, so that an annotator can add what a model missed."""
        conf = cls()
        for kind in schema.types.values() if schema else ():
            roles = [conf.store(role.name, role=True) for role in kind.roles]
            conf.events[conf.store(kind.name)] = dict.fromkeys(roles)
        return conf

    def original(self, stored: str) -> str:
        return self.names.get(stored, stored)

    def store(self, name: str, *, role: bool = False) -> str:
        """A name that brat accepts. It reads digits at the end of a role as a count."""
        if (name, role) not in self.stored:
            stored = _NOT_ALLOWED.sub("_", name) or "_"
            while self.names.get(stored, name) != name or (role and stored[-1].isdigit()):
                stored += "_"
            self.names[stored], self.stored[name, role] = name, stored
        return self.stored[name, role]

    def text(self) -> str:
        events = (
            f"{name}\t{', '.join(f'{role}*:<ANY>' for role in roles)}".rstrip()
            for name, roles in self.events.items()
        )
        attributes = (
            f"{name}\tArg:<EVENT>" + (f", Value:{'|'.join(values)}" if values else "")
            for name, values in self.attributes.items()
        )
        renamed = [f"# eeqa: {key} = {json.dumps(name)}" for key, name in self.names.items() if key != name]
        sections = [
            ["[entities]", *self.entities],
            [
                "[relations]",
                "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>",
                "Equiv\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive",
                *(f"{name}\tArg1:<ANY>, Arg2:<ANY>" for name in self.relations),
            ],
            ["[events]", *events],
            ["[attributes]", *attributes],
            renamed and ["# Keep these lines: they give back the names that brat does not allow.", *renamed],
        ]
        return "\n".join("\n".join(lines) + "\n" for lines in sections if lines)

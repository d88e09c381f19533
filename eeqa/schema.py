"""Event types and their roles, as plain data. eeqa.schemas reads and checks the files."""

import re
from dataclasses import dataclass
from typing import Any

KINDS = ("person", "place", "time", "other")
SPAN_STYLES = ("phrase", "head")


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    question: str = ""
    kind: str = "other"


@dataclass(frozen=True, slots=True)
class EventType:
    name: str
    description: str = ""
    triggers: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()
    spans: str = "phrase"  # whether an argument is a whole phrase or only its head


@dataclass(frozen=True, slots=True)
class Schema:
    name: str
    types: dict[str, EventType]

    def to_table(self) -> dict[str, Any]:
        """The schema as its file holds it."""
        return {
            "name": self.name,
            "events": {
                name: {
                    "description": event_type.description,
                    "triggers": list(event_type.triggers),
                    "spans": event_type.spans,
                    "roles": {r.name: {"question": r.question, "kind": r.kind} for r in event_type.roles},
                }
                for name, event_type in self.types.items()
            },
        }

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> "Schema":
        """Build a schema from a table that is known to be well formed."""
        types = {
            name: EventType(
                name,
                entry.get("description", ""),
                tuple(entry.get("triggers", ())),
                tuple(
                    Role(role, value) if isinstance(value, str) else Role(role, **value)
                    for role, value in entry.get("roles", {}).items()
                ),
                entry.get("spans", table.get("spans", "phrase")),
            )
            for name, entry in table.get("events", {}).items()
        }
        return cls(table.get("name", ""), types)


def plain_words(name: str) -> str:
    """A type's or role's name as a model reads it: "Treatment.DrugName" gives "treatment drug name".

    What stands before "::" is a namespace, and is left out.
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name.rpartition("::")[2])
    return " ".join(spaced.lower().split()) or name

"""Lay a checked file's entries over the types that it extends or rewords."""

from dataclasses import replace
from typing import Any

from eeqa.schema import EventType, Role


def merged_type(base: EventType, entry: dict[str, Any]) -> EventType:
    """What the entry gives replaces the base's, but roles are merged by name."""
    roles = {role.name: role for role in base.roles}
    for name, given in entry.get("roles", {}).items():
        fields = {"question": given} if isinstance(given, str) else given
        roles[name] = replace(roles.get(name, Role(name)), **fields)
    return EventType(
        base.name,
        entry.get("description", base.description),
        tuple(entry.get("triggers", base.triggers)),
        tuple(roles.values()),
        entry.get("spans", base.spans),
    )

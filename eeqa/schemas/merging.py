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
    triggers = tuple(entry.get("triggers", base.triggers))
    return replace(base, **entry | {"triggers": triggers, "roles": tuple(roles.values())})

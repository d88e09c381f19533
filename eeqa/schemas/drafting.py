"""Write a first schema from labelled documents."""

from collections.abc import Iterable

from eeqa.document import Document
from eeqa.schema import EventType, Role, Schema


def draft_schema(documents: Iterable[Document], name: str = "drafted") -> Schema:
    roles: dict[str, dict[str, Role]] = {}
    for document in documents:
        for event in document.events:
            roles.setdefault(event.type, {}).update({a.role: Role(a.role) for a in event.arguments})
    return Schema(name, {t: EventType(t, roles=tuple(r.values())) for t, r in roles.items()})

"""Narrow a schema and its labels to some of the roles."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from eeqa.document import Document, Event
from eeqa.errors import UnknownNameError
from eeqa.schema import Schema


def schema_of_roles(schema: Schema, roles: Collection[str]) -> Schema:
    known = {role.name for kind in schema.types.values() for role in kind.roles}
    if unknown := set(roles) - known:
        raise UnknownNameError.among("role", min(map(str, unknown)), known)
    types = {
        name: replace(kind, roles=tuple(role for role in kind.roles if role.name in roles))
        for name, kind in schema.types.items()
    }
    return replace(schema, types=types)


def labels_of_roles(documents: Iterable[Document], roles: Collection[str]) -> list[Document]:
    def narrowed(event: Event) -> Event:
        return replace(event, arguments=[argument for argument in event.arguments if argument.role in roles])

    return [replace(document, events=list(map(narrowed, document.events))) for document in documents]

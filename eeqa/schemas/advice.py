"""What is legal in a schema, but will cost accuracy."""

from collections.abc import Iterator

from eeqa.schema import Schema
from eeqa.schemas.source import quoted


def advise(schema: Schema) -> Iterator[str]:
    for name, event_type in schema.types.items():
        label = quoted(name)
        if not event_type.description:
            yield f"{label} has no description. Say in a sentence what happens."
        if not event_type.triggers:
            yield f"{label} has no triggers. Give three or more example words."
        asker: dict[str, str] = {}
        for role in event_type.roles:
            if not role.question:
                yield f"{label} has no question for {quoted(role.name)}. One is made from its name."
            elif (first := asker.setdefault(role.question.casefold(), role.name)) != role.name:
                roles = f"{quoted(first)} and {quoted(role.name)}"
                yield f"{label} asks the same question for {roles}, so both get the same answers. Reword one."

"""Corpora spell the same names in their own ways, such as Life:Die and Life.Die."""

from collections.abc import Iterable

from eeqa.document import Document
from eeqa.schema import Schema, plain_words


def spelling_among(name: str, known: Iterable[str]) -> str:
    """The one known name with the same words, or else the name itself."""
    alike = [each for each in known if plain_words(each) == plain_words(name)]
    return alike[0] if len(alike) == 1 else name


class Respeller:
    """Gives labels a schema's spelling. A type that is finer than the schema's, as A.B.C to A.B, is cut."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.types: dict[str, str] = {}
        self.roles: dict[tuple[str, str], str] = {}

    def respell(self, document: Document) -> None:
        for event in document.events:
            event.type = self._type(event.type)
            for argument in event.arguments if event.type in self.schema.types else ():
                if (key := (event.type, argument.role)) not in self.roles:
                    known = [role.name for role in self.schema.types[event.type].roles]
                    self.roles[key] = spelling_among(argument.role, known)
                argument.role = self.roles[key]

    def _type(self, name: str) -> str:
        if name not in self.types:
            found = (spelling_among(each, self.schema.types) for each in (name, name.rpartition(".")[0]))
            self.types[name] = next((each for each in found if each in self.schema.types), name)
        return self.types[name]

    def notes(self) -> list[str]:
        changes = {*self.types.items(), *((old, new) for (_, old), new in self.roles.items())}
        return [f"Renamed {old} to the schema's {new}." for old, new in sorted(changes) if old != new]

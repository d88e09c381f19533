"""A document's events while they are being decided: what an inferencer sees and revises."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eeqa.document import Argument, Document, Event, Range
from eeqa.schema import Schema


class Entity(NamedTuple):
    """What a mention stands for. The mentions of one entity have equal ones."""

    key: str
    name: str | None = None

    def name_for(self, mention: str) -> str | None:
        """The name, unless the mention says it already."""
        said = " ".join(mention.casefold().split())
        return self.name if self.name and self.name.casefold() not in said else None


@dataclass(slots=True)
class Answer:
    """A possible argument. It reaches the output if `kept`."""

    argument: Argument
    kept: bool


@dataclass(slots=True)
class Candidate:
    """A possible event. If it is `kept` once triggers are revised, its questions fill `answers`."""

    event: Event
    kept: bool
    answers: list[Answer] = field(default_factory=list)

    def settled(self) -> Event:
        return replace(self.event, arguments=[answer.argument for answer in self.answers if answer.kept])


@dataclass(slots=True)
class Draft:
    """One document, or one stretch of a very long one: `sentences` says which."""

    document: Document
    schema: Schema
    sentences: list[Range]
    candidates: list[Candidate] = field(default_factory=list)
    min_score: float | None = None  # the user's own cut, which takes the place of an inferencer's
    entities: dict[Range, Entity] = field(default_factory=dict)  # of answers and names, once asked

    def drop_below_min_score(self) -> None:
        if self.min_score is not None:
            for candidate in self.candidates:
                candidate.kept = candidate.kept and (candidate.event.score or 0) >= self.min_score
                for answer in candidate.answers:
                    answer.kept = answer.kept and (answer.argument.score or 0) >= self.min_score

    def events(self) -> list[Event]:
        kept = [candidate.settled() for candidate in self.candidates if candidate.kept]
        return sorted(kept, key=lambda event: (event.trigger.start, event.trigger.end))

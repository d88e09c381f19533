"""A document's events while they are being decided: what an inferencer sees and revises."""

from dataclasses import dataclass, field, replace

from eeqa.document import Argument, Document, Event, Range
from eeqa.schema import Schema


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

    def events(self) -> list[Event]:
        kept = [candidate.settled() for candidate in self.candidates if candidate.kept]
        return sorted(kept, key=lambda event: (event.trigger.start, event.trigger.end))

"""Micro F1 over sets of exact spans."""

from collections.abc import Iterable
from dataclasses import dataclass

from eeqa.document import Document, Event

MEASURES = ("TI", "TC", "AI", "AC", "AI+", "AC+")


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


def items(events: Iterable[Event], measure: str) -> set[tuple]:
    """What a measure compares. Being a set, it gives a duplicate nothing."""
    found: set[tuple] = set()
    for event in events:
        trigger = (event.trigger.start, event.trigger.end)
        if measure in ("TI", "TC"):
            found.add((trigger, event.type if measure == "TC" else None))
            continue
        owner = (event.type, trigger if measure.endswith("+") else None)
        for argument in event.arguments:
            found.add((*owner, argument.start, argument.end, argument.role if measure[1] == "C" else None))
    return found


def score(pairs: Iterable[tuple[Document, Document]]) -> dict[str, Counts]:
    """Counts per measure, over pairs of a gold document and its prediction."""
    totals = dict.fromkeys(MEASURES, Counts())
    for gold, predicted in pairs:
        for measure in MEASURES:
            right, guessed = items(gold.events, measure), items(predicted.events, measure)
            totals[measure] += Counts(len(right & guessed), len(guessed), len(right))
    return totals

"""What a page lists: a document's events, each with its outcome where there are gold labels."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from eeqa.document import Argument, Document, Event

Item = TypeVar("Item")


class Finding(NamedTuple):
    event: Event
    outcome: str | None  # "correct", "spurious" or "missed"
    arguments: list[tuple[Argument, str | None]]


def findings(document: Document, gold: Document | None = None) -> list[Finding]:
    """In the order of the text. Events match as TC counts them, and arguments as AC+ does."""
    if gold is None:
        found = [
            Finding(event, None, [(each, None) for each in event.arguments]) for event in document.events
        ]
    else:
        found = [
            Finding(event, outcome, _compare_arguments(guessed, right))
            for event, outcome, guessed, right in _match(document.events, gold.events, _event_key)
        ]
    return sorted(found, key=lambda finding: _event_key(finding.event))


def _event_key(event: Event) -> tuple[int, int, str]:
    return event.trigger.start, event.trigger.end, event.type


def _compare_arguments(guessed: list[Event], right: list[Event]) -> list[tuple[Argument, str | None]]:
    predicted, gold = ([each for event in events for each in event.arguments] for events in (guessed, right))
    matched = _match(predicted, gold, lambda argument: (argument.role, argument.start, argument.end))
    return [(argument, outcome) for argument, outcome, _, _ in matched]


def _match(
    predicted: Iterable[Item], gold: Iterable[Item], key: Callable[[Item], Hashable]
) -> list[tuple[Item, str, list[Item], list[Item]]]:
    """Per key: the item to show, its outcome, and all the predicted and gold items that have the key."""
    groups: dict[Hashable, tuple[list[Item], list[Item]]] = {}
    for side, items in enumerate((predicted, gold)):
        for item in items:
            groups.setdefault(key(item), ([], []))[side].append(item)
    return [
        ((guessed or right)[0], ("correct" if right else "spurious") if guessed else "missed", guessed, right)
        for guessed, right in groups.values()
    ]

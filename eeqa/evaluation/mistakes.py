"""The error analysis of Du and Cardie (2020), section 4.2, with examples."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eeqa.document import Document, Event, Range
from eeqa.evaluation.matching import Spans
from eeqa.evaluation.pairing import Pair
from eeqa.evaluation.scores import items
from eeqa.text.sentences import split_sentences

KINDS = {
    "triggers": ("missing", "spurious", "wrong type", "boundary"),
    "arguments": ("missing", "spurious", "wrong role", "boundary"),
    "sentences": ("exact", "other", "more", "fewer"),
}
CONTEXT = 60  # characters shown on either side of an example

Labelled = tuple[Range, str]


class Case(NamedTuple):
    document: str | int | None
    gold: str
    predicted: str
    context: str


def analyse(pairs: Iterable[Pair]) -> dict[str, dict[str, list[Case]]]:
    """Every case, by level and kind.

    "arguments" looks only at events whose trigger and type are right. "sentences" is the lower half of the
    paper's Table 7: the arguments of each sentence that has a gold event.
    """
    found: dict[str, dict[str, list[Case]]] = {
        level: {kind: [] for kind in kinds} for level, kinds in KINDS.items()
    }
    for gold, predicted in pairs:
        right, guessed = _arguments_by_trigger(gold), _arguments_by_trigger(predicted)
        for kind, answer, guess in _differences(set(right), set(guessed), "wrong type"):
            found["triggers"][kind].append(_case(gold, answer, guess, (answer + guess)[0][0]))
        for trigger in sorted(right.keys() & guessed.keys()):
            for kind, answer, guess in _differences(right[trigger], guessed[trigger], "wrong role"):
                found["arguments"][kind].append(_case(gold, answer, guess, trigger[0]))
        for kind, case in _sentences(gold, predicted):
            found["sentences"][kind].append(case)
    return found


def _arguments_by_trigger(document: Document) -> dict[Labelled, set[Labelled]]:
    found: dict[Labelled, set[Labelled]] = defaultdict(set)
    for event in document.events:
        trigger = (event.trigger.start, event.trigger.end), event.type
        found[trigger].update(((each.start, each.end), each.role) for each in event.arguments)
    return dict(found)


def _differences(
    right: set[Labelled], guessed: set[Labelled], wrong_label: str
) -> Iterator[tuple[str, list[Labelled], list[Labelled]]]:
    """Each error once, with the gold and the guess that it involves."""
    missing, spurious = right - guessed, guessed - right
    labels: dict[Range, list[str]] = defaultdict(list)
    for span, label in sorted(spurious):
        labels[span].append(label)
    spans = Spans(labels)
    for kind in (wrong_label, "boundary"):
        for span, label in sorted(missing):
            if kind == wrong_label:
                near = [(span, other) for other in labels.get(span, ())]
            else:
                near = [(other, label) for other in spans.overlapping(*span)]
            if guess := next((each for each in near if each in spurious), None):
                missing.remove((span, label))
                spurious.remove(guess)
                yield kind, [(span, label)], [guess]
    yield from (("missing", [answer], []) for answer in sorted(missing))
    yield from (("spurious", [], [guess]) for guess in sorted(spurious))


def _sentences(gold: Document, predicted: Document) -> Iterator[tuple[str, Case]]:
    if not gold.events:
        return
    starts = [start for start, _ in gold.sentences or split_sentences(gold.text)]
    answers, guesses = _by_sentence(gold, starts), _by_sentence(predicted, starts)
    for sentence, events in sorted(answers.items()):
        right, guessed = items(events, "AC"), items(guesses[sentence], "AC")
        if len(right) == len(guessed):
            kind = "exact" if right == guessed else "other"
        else:
            kind = "more" if len(guessed) > len(right) else "fewer"
        shown = (sorted(((start, end), role) for *_, start, end, role in each) for each in (right, guessed))
        yield kind, _case(gold, next(shown), next(shown), (events[0].trigger.start, events[0].trigger.end))


def _by_sentence(document: Document, starts: list[int]) -> dict[int, list[Event]]:
    found = defaultdict(list)
    for event in document.events:
        found[bisect_right(starts, event.trigger.start)].append(event)
    return found


def _case(document: Document, right: list[Labelled], guessed: list[Labelled], trigger: Range) -> Case:
    text, (start, end) = document.text, trigger
    gold, predicted = (
        "; ".join(f"{label}: {text[first:last]}" for (first, last), label in side)
        for side in (right, guessed)
    )
    context = f"{text[max(start - CONTEXT, 0) : start]}[{text[start:end]}]{text[end : end + CONTEXT]}"
    return Case(document.id, gold, predicted, " ".join(context.split()))

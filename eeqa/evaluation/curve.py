"""What the scores are worth: precision and recall by threshold, and calibration."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eeqa.document import Argument, Document, Event
from eeqa.errors import InputError
from eeqa.evaluation.matching import Matcher, tolerant_score
from eeqa.evaluation.pairing import Pair
from eeqa.evaluation.scores import Counts, items

BINS = 10
THRESHOLDS = (*(n / 10 for n in range(10)), 0.95)
TOLERATED_ERROR = 0.05


class Bin(NamedTuple):
    low: float
    high: float
    predictions: int
    mean_score: float
    accuracy: float


class Reliability(NamedTuple):
    bins: list[Bin]
    error: float  # the expected calibration error: the mean gap between score and accuracy
    chance_error: float  # perfect scores stay below this 19 times in 20, on so few predictions

    @property
    def calibrated(self) -> bool | None:
        """None if the error is too large, but chance could explain it."""
        return None if TOLERATED_ERROR < self.error <= self.chance_error else self.error <= TOLERATED_ERROR


def curve(pairs: Sequence[Pair], match: Collection[str] = ()) -> dict[float, dict[str, Counts]]:
    """The scores when only the events and arguments that reach each threshold are kept."""
    return {
        threshold: tolerant_score(((gold, _above(guess, threshold)) for gold, guess in pairs), match)
        for threshold in THRESHOLDS
    }


def _above(document: Document, threshold: float) -> Document:
    events = [
        replace(event, arguments=[each for each in event.arguments if _score(each, document) >= threshold])
        for event in document.events
        if _score(event, document) >= threshold
    ]
    return replace(document, events=events)


def _score(found: Event | Argument, document: Document) -> float:
    if found.score is None or not 0 <= found.score <= 1:
        raise InputError(
            f"--curve needs a score from 0 to 1 on every predicted event and argument, and document "
            f"{document.id!r} has {'one without' if found.score is None else found.score}. "
            "Use the JSON Lines that `eeqa run` writes."
        )
    return found.score


def calibration(pairs: Sequence[Pair], match: Collection[str] = ()) -> dict[str, Reliability]:
    """For "triggers" and "arguments", where there are any.

    An argument's score is its probability given that its event is right, so only those arguments are judged.
    """
    outcomes: dict[str, list[tuple[float, bool]]] = {"triggers": [], "arguments": []}
    for gold, predicted in pairs:
        matcher, right = Matcher(gold, match), items(gold.events, "TC")
        found = [event for event in predicted.events if items([event], "TC") <= right]
        triggers = [(items([event], "TC").pop(), _score(event, predicted)) for event in predicted.events]
        arguments = [
            (items([replace(event, arguments=[argument])], "AC+").pop(), _score(argument, predicted))
            for event in found
            for argument in event.arguments
        ]
        outcomes["triggers"] += _judged(triggers, matcher, "TC")
        outcomes["arguments"] += _judged(arguments, matcher, "AC+")
    return {name: _reliability(rows) for name, rows in outcomes.items() if rows}


def _judged(
    scored: list[tuple[tuple, float]], matcher: Matcher, measure: str
) -> Iterator[tuple[float, bool]]:
    best = dict(sorted(scored, key=lambda entry: entry[1]))  # a duplicate counts once, at its best
    correct = matcher.correct(items(matcher.gold.events, measure), set(best), measure)
    return ((score, item in correct) for item, score in best.items())


def _reliability(outcomes: list[tuple[float, bool]]) -> Reliability:
    scores, right = np.array(outcomes, float).T
    places = np.minimum((scores * BINS).astype(int), BINS - 1)
    sizes = np.bincount(places, minlength=BINS)
    expected, observed = (np.bincount(places, values, BINS) for values in (scores, right))
    means = expected / np.maximum(sizes, 1)
    perfect = np.random.default_rng(0).binomial(sizes, means, (1000, BINS))
    bins = [
        Bin(n / BINS, (n + 1) / BINS, size, float(means[n]), float(observed[n] / size))
        for n, size in enumerate(sizes.tolist())
        if size
    ]
    error = np.abs(observed - expected).sum() / len(scores)
    chance_error = np.percentile(np.abs(perfect - expected).sum(1), 95) / len(scores)
    return Reliability(bins, float(error), float(chance_error))

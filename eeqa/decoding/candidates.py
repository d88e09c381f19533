"""From an encoder's scores to a draft's candidates and answers."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from eeqa.document import Argument, Event
from eeqa.draft import Answer, Candidate
from eeqa.models.calibration import Calibration, Scale, logit
from eeqa.models.folder import Manifest
from eeqa.protocols import ArgumentScores, Query, SpanDecoder, TriggerScores
from eeqa.schema import EventType
from eeqa.text.windows import Window

FLOOR = 0.02  # a less likely trigger or argument is not even a candidate
FLOOR_NA_SCORE = -logit(FLOOR)


def trigger_candidates(
    window: Window,
    scores: TriggerScores,
    types: Sequence[EventType],
    calibration: Callable[[str], Calibration],
) -> Iterator[Candidate]:
    """Every likely type of every likely trigger. Only a trigger's best type can be kept."""
    for first, last in _likely_runs(scores):
        if first not in window.core:
            continue
        probabilities = (
            scores.probabilities[first : last + 1].mean(0) if last > first else scores.probabilities[first]
        )
        span = window.span(first, last)
        rivals = []
        for index in np.flatnonzero(probabilities >= FLOOR).tolist():
            name = types[index].name
            scale = calibration(name).trigger
            score = scale.probability(logit(float(probabilities[index])))
            rivals.append((score, probabilities[index], name, scale.threshold))
        for rank, (score, _, name, threshold) in enumerate(sorted(rivals, reverse=True)):
            yield Candidate(Event(name, span, score=score), kept=rank == 0 and score >= threshold)


def _likely_runs(scores: TriggerScores) -> list[list[int]]:
    runs: list[list[int]] = []
    for word in np.flatnonzero(scores.probabilities.max(1) >= FLOOR).tolist():
        if runs and runs[-1][1] == word - 1 and scores.joins[word]:
            runs[-1][1] = word
        else:
            runs.append([word, word])
    return runs


def answers(
    query: Query,
    scores: ArgumentScores,
    event_type: EventType,
    decoder: SpanDecoder,
    manifest: Manifest,
    scale: Scale,
) -> list[Answer]:
    """An event's likely arguments, by role and then by position."""
    window = query.window
    lengths = np.full(len(query.questions), len(window.words))
    found = decoder.candidates(
        scores.start, scores.end, lengths, scores.no_answer, scores.pair,
        max_length=manifest.max_span, slack=manifest.slack,
    )  # fmt: skip
    result = []
    for question, first, last, na_score in sorted(zip(*(column.tolist() for column in found), strict=True)):
        if na_score > FLOOR_NA_SCORE:
            continue
        span, score = window.span(first, last), scale.probability(-na_score)
        argument = Argument(event_type.roles[question].name, span.text, span.start, span.end, score)
        if "phrase" in manifest.gives and scores.phrases is not None:
            is_head = query.spans == "head"
            argument.phrase = (
                window.span(scores.phrases[0, first], scores.phrases[1, last]) if is_head else span
            )
        result.append(Answer(argument, kept=score >= scale.threshold))
    return result

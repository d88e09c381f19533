"""Algorithms 1 and 2 of Du and Cardie (2020) in plain Python: the definition that Rust is tested against."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eeqa.decoding import Candidates


class _Span(NamedTuple):
    # In order of precedence, so that sorting puts the best first.
    na_score: float
    start: int
    end: int


class PythonDecoder:
    """The span decoder, written to be read."""

    def candidates(
        self,
        start: NDArray[np.float32],
        end: NDArray[np.float32],
        lengths: NDArray[np.int64],
        no_answer: NDArray[np.float32],
        pair: NDArray[np.float32] | None = None,
        *,
        max_length: int,
        slack: float = 0.0,
    ) -> Candidates:
        """Algorithm 1: each question's answers, of any number, with overlaps resolved best first.

        `start` and `end` are [questions, words], padded beyond `lengths`. `no_answer` is [questions, 2], the
        start and end scores of [CLS]. `pair` is [questions, words, words], added to the score of each span.
        A span's start and end may each score at most `slack` below [CLS].
        """
        if np.ndim(start) != 2:
            raise ValueError(f"start must have 2 dimensions, not {np.ndim(start)}")
        if max_length < 1:
            raise ValueError(f"max_length must be at least 1, not {max_length}")
        questions, width = np.shape(start)
        start = _array("start", start, np.float32, questions, width)
        end = _array("end", end, np.float32, questions, width)
        lengths = _array("lengths", lengths, np.int64, questions)
        no_answer = _array("no_answer", no_answer, np.float32, questions, 2)
        if pair is not None:
            pair = _array("pair", pair, np.float32, questions, width, width)

        def spans(q: int) -> Iterator[_Span]:
            # Scores stay float32 scalars throughout, so that each sum rounds as it does in Rust.
            start_floor, end_floor = no_answer[q] - np.float32(slack)
            for i in range(lengths[q]):
                for j in range(i, min(i + max_length, int(lengths[q]))):
                    if start[q, i] >= start_floor and end[q, j] >= end_floor:
                        score = start[q, i] + end[q, j]
                        if pair is not None:
                            score += pair[q, i, j]
                        na_score = (no_answer[q, 0] + no_answer[q, 1]) - score
                        if na_score < math.inf:  # false for NaN too
                            yield _Span(float(na_score), i, j)

        found: list[tuple[int, _Span]] = []
        with np.errstate(over="ignore", invalid="ignore"):
            for q, length in enumerate(lengths):
                if not 0 <= length <= width:
                    raise ValueError(f"lengths must be from 0 to {width}, not {length}")
                found += [(q, span) for span in _without_overlaps(spans(q))]
        return Candidates(
            question=np.array([q for q, _ in found], np.int64),
            start=np.array([span.start for _, span in found], np.int64),
            end=np.array([span.end for _, span in found], np.int64),
            na_score=np.array([span.na_score for _, span in found], np.float32),
        )

    def threshold(
        self, na_scores: NDArray[np.float32], correct: NDArray[np.bool_], gold_count: int
    ) -> tuple[float, float]:
        """Algorithm 2: the threshold with the best micro F1, and that F1.

        Candidates at or below the threshold are kept, so NaN never is. Of thresholds with equal F1 the
        lowest wins. When nothing is correct the result is (-inf, 0.0).
        """
        if np.ndim(na_scores) != 1:
            raise ValueError(f"na_scores must have 1 dimension, not {np.ndim(na_scores)}")
        if gold_count < 0:
            raise ValueError(f"gold_count must be at least 0, not {gold_count}")
        scores = np.asarray(na_scores, np.float32).tolist()
        labels = _array("correct", correct, np.bool_, len(scores)).tolist()
        ranked = sorted(entry for entry in zip(scores, labels, strict=True) if not math.isnan(entry[0]))

        best_threshold, best_f1 = -math.inf, Fraction(0)
        kept = kept_correct = 0
        # No threshold can part equal scores, so they are kept together.
        for score, tied in groupby(ranked, key=lambda entry: entry[0]):
            for _, is_correct in tied:
                kept += 1
                kept_correct += is_correct
            f1 = Fraction(2 * kept_correct, kept + int(gold_count))
            if f1 > best_f1:
                best_threshold, best_f1 = score, f1
        return best_threshold, float(best_f1)


def _without_overlaps(spans: Iterable[_Span]) -> list[_Span]:
    kept: list[_Span] = []
    for span in sorted(spans):
        if all(span.end < other.start or other.end < span.start for other in kept):
            kept.append(span)
    return kept


def _array(name: str, values: NDArray[Any], dtype: type[np.generic], *shape: int) -> NDArray[Any]:
    array = np.asarray(values, dtype)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {list(shape)}, not {list(array.shape)}")
    return array

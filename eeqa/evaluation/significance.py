"""How sure a score is. Documents are the unit of chance, since the errors within one go together."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eeqa.evaluation.matching import document_counts
from eeqa.evaluation.pairing import Pair
from eeqa.evaluation.scores import MEASURES

SAMPLES = 2000
Table = NDArray[np.float64]


class Comparison(NamedTuple):
    difference: float  # the first system's F1 less the second's
    low: float  # its 95% interval, by a paired bootstrap
    high: float
    p_value: float  # two-sided, by swapping the systems' predictions in random documents


def intervals(
    pairs: Sequence[Pair], *, match: Collection[str] = (), seed: int = 0
) -> dict[str, tuple[float, float]]:
    """Each measure's 95% bootstrap interval of F1."""
    low, high = _middle(_resampled_f1(_table(pairs, match), seed))
    return dict(zip(MEASURES, zip(low, high, strict=True), strict=True))


def paired_test(
    first: Sequence[Pair], second: Sequence[Pair], *, match: Collection[str] = (), seed: int = 0
) -> dict[str, Comparison]:
    """Compare two systems. Each is paired with the same gold documents, in the same order."""
    if [gold.text for gold, _ in first] != [gold.text for gold, _ in second]:
        raise ValueError("both systems must be paired with the same gold documents, in the same order")
    ours, theirs = _table(first, match), _table(second, match)
    our_total, their_total, gaps = ours.sum(0), theirs.sum(0), theirs - ours
    difference = _f1(our_total) - _f1(their_total)
    # One seed draws the same documents for both.
    low, high = _middle(_resampled_f1(ours, seed) - _resampled_f1(theirs, seed))
    random = np.random.default_rng(seed)
    moved = np.array([random.integers(2, size=len(gaps)) @ gaps for _ in range(SAMPLES)])
    by_chance = _f1(our_total + moved) - _f1(their_total - moved)
    p_values = ((np.abs(by_chance) >= np.abs(difference) - 1e-12).sum(0) + 1) / (SAMPLES + 1)
    rows = zip(difference.tolist(), low, high, p_values.tolist(), strict=True)
    return {name: Comparison(*row) for name, row in zip(MEASURES, rows, strict=True)}


def _table(pairs: Sequence[Pair], match: Collection[str]) -> Table:
    """A row per document: each measure's F1 numerator, then each one's denominator."""
    rows = document_counts(pairs, match)
    return np.array(
        [[2 * c.correct for c in row] + [c.predicted + c.gold for c in row] for row in rows], float
    )


def _f1(totals: Table) -> Table:
    numerators, denominators = np.split(totals, 2, axis=-1)
    return numerators / np.maximum(denominators, 1)


def _resampled_f1(table: Table, seed: int) -> Table:
    random, size = np.random.default_rng(seed), len(table)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(SAMPLES))
    return _f1(np.array([weights @ table for weights in draws]))


def _middle(samples: Table) -> list[list[float]]:
    return np.percentile(samples, [2.5, 97.5], axis=0).tolist()

"""The span decoder in Rust. `reference` documents what it computes."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eeqa import _decode
from eeqa.decoding import Candidates


class RustDecoder:
    """Decodes a whole batch per call with the GIL released, reading contiguous arrays in place."""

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
        """Algorithm 1: each question's answers, of any number, with overlaps resolved best first."""
        columns = _decode.candidates(
            _readable(start, np.float32),
            _readable(end, np.float32),
            _readable(lengths, np.int64),
            _readable(no_answer, np.float32),
            None if pair is None else _readable(pair, np.float32),
            min(max_length, sys.maxsize),
            slack,
        )
        return Candidates(*columns)

    def threshold(
        self, na_scores: NDArray[np.float32], correct: NDArray[np.bool_], gold_count: int
    ) -> tuple[float, float]:
        """Algorithm 2: the threshold with the best micro F1, and that F1."""
        labels = _readable(correct, np.bool_).view(np.uint8)
        return _decode.threshold(_readable(na_scores, np.float32), labels, gold_count)


def _readable(values: NDArray[Any], dtype: type[np.generic]) -> NDArray[Any]:
    """The array itself if Rust can read it as a slice, or else a copy that it can."""
    array = np.asarray(values, dtype, "C")
    return array if array.flags.aligned else array.copy()

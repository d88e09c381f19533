"""Span decoders: from the encoder's scores to answers, and from labelled answers to a threshold.

`reference` defines both algorithms and `rust` gives the same results quickly. Neither is imported here, so
that each loads only when it is chosen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Candidates(NamedTuple):
    """Answers as columns of equal length, ordered by question and then best first."""

    question: NDArray[np.int64]  # row of the batch
    start: NDArray[np.int64]  # index of the first word
    end: NDArray[np.int64]  # index of the last word, inclusive
    na_score: NDArray[np.float32]  # how far "no answer" outscores the span: lower is better

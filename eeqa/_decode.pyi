import numpy as np
from numpy.typing import NDArray

__all__ = ["DEBUG_BUILD", "candidates", "threshold"]

DEBUG_BUILD: bool

def candidates(
    start: NDArray[np.float32],
    end: NDArray[np.float32],
    lengths: NDArray[np.int64],
    no_answer: NDArray[np.float32],
    pair: NDArray[np.float32] | None,
    max_length: int,
    slack: float,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]: ...
def threshold(
    na_scores: NDArray[np.float32], correct: NDArray[np.uint8], gold_count: int
) -> tuple[float, float]: ...

"""From a reader's start and end scores, [questions, [CLS] + words, 2], to what the span decoder takes."""

import numpy as np

from eeqa.protocols import ArgumentScores

# The paper's margin over [CLS] runs from 0 to 2. These stretch it into a rough logit, for dev to refine.
STRETCH, EVEN_MARGIN = 5.0, 0.3


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the second axis."""
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def paper_scores(probabilities: np.ndarray) -> ArgumentScores:
    """Probabilities are added, as in Algorithm 1.

    In "Ann and Bob", the span from one answer's start to the other's end would tie with both and then shut
    them out. So a span loses the probability that an answer ends, and another starts, within it.
    """
    scores = _split(STRETCH * probabilities)
    starts, ends = scores.start.cumsum(1), scores.end.cumsum(1) - scores.end
    inside = np.minimum(starts[:, None] - starts[..., None], ends[:, None] - ends[..., None])
    return scores._replace(pair=-inside - STRETCH * EVEN_MARGIN)


def best_answer(logits: np.ndarray, max_span: int) -> ArgumentScores:
    """A SQuAD model has learnt to give one answer, so its runners-up are rivals and not further answers."""
    words = logits.shape[1] - 1
    allowed = np.tril(np.triu(np.ones((words, words), bool)), max_span - 1)
    kept = np.full_like(logits, -np.inf)
    kept[:, 0] = logits[:, 0]
    for question, (start, end) in enumerate(logits[:, 1:].transpose(0, 2, 1)):
        first, last = divmod(int(np.where(allowed, start[:, None] + end, -np.inf).argmax()), words)
        kept[question, 1 + first, 0], kept[question, 1 + last, 1] = start[first], end[last]
    return _split(kept)


def _split(edges: np.ndarray) -> ArgumentScores:
    start, end, no_answer = map(np.ascontiguousarray, (edges[:, 1:, 0], edges[:, 1:, 1], edges[:, 0]))
    return ArgumentScores(start, end, no_answer)

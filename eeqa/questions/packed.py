"""The packed layout's inputs. Training and inference both build them here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eeqa.schema import EventType, plain_words
from eeqa.text.pieces import Pieces, Vocabulary
from eeqa.text.words import split_words

TYPE_VECTORS = 8  # one for the whole text, the rest for the name and the example triggers
REACH = 16  # pieces further than this from the trigger share one mark
MOST_WORDS = 250  # of a description, of a type's examples, or of a question


class Prompt(NamedTuple):
    """A type's or a question's text, and the weights that pool its pieces into vectors."""

    ids: NDArray[np.int64]
    pools: NDArray[np.float32]  # [vectors, pieces]


def type_prompt(event_type: EventType, vocabulary: Vocabulary) -> Prompt:
    words = split_words(plain_words(event_type.name))[:8] or ["event"]
    groups = [(0, len(words) - 1)]
    words += [":", *split_words(event_type.description)[: MOST_WORDS - 10]]
    limit = len(words) + MOST_WORDS
    for example in filter(None, map(split_words, event_type.triggers)):
        if len(words) + len(example) < limit:
            words += [";", *example]
            groups.append((len(words) - len(example), len(words) - 1))
    pieces = vocabulary.encode(words)
    pools = np.zeros((TYPE_VECTORS, len(pieces.ids)), np.float32)
    pools[0] = 1
    # Few groups repeat to fill the vectors, and many share them.
    for n in range(max(len(groups), TYPE_VECTORS - 1)):
        first, last = groups[n % len(groups)]
        pools[1 + n % (TYPE_VECTORS - 1), pieces.first[first : last + 1]] = 1
    return Prompt(pieces.ids, pools / pools.sum(1, keepdims=True))


def question_prompt(question: str, vocabulary: Vocabulary) -> Prompt:
    ids = vocabulary.encode(split_words(question)[:MOST_WORDS]).ids
    # Only the first vector is used. The second keeps the graph's tensors of examples from being empty.
    return Prompt(ids, np.full((2, len(ids)), 1 / len(ids), np.float32))


def trigger_marks(pieces: Pieces, first: int, last: int) -> NDArray[np.int64]:
    """Each piece's distance from the trigger, shifted so that the trigger's own pieces get REACH."""
    positions = np.arange(len(pieces.ids))
    inside = np.minimum(np.maximum(positions, pieces.first[first]), pieces.last[last])
    return np.minimum(np.maximum(positions - inside, -REACH), REACH) + REACH


def stack(arrays: Sequence[NDArray[Any]], multiple: int = 1) -> NDArray[Any]:
    """Stack arrays, padding every axis with zeros and the first to a multiple."""
    shape = [max(sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    shape[0] += -shape[0] % multiple
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stacked


def present(lengths: Sequence[int], width: int) -> NDArray[np.bool_]:
    """Which positions of padded rows are real."""
    return np.arange(width) < np.array(lengths)[:, None]

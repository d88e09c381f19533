"""From words to a tokenizer's pieces."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

POSITIONS = 512
PIECES_PER_WORD = 12
CHARACTERS_PER_WORD = 48


class Pieces(NamedTuple):
    ids: NDArray[np.int64]  # with [CLS] and [SEP]
    first: NDArray[np.int64]  # each word's first piece
    last: NDArray[np.int64]


class Vocabulary:
    """Tokenises word by word. So a literal "[SEP]" stays text, and spacing changes nothing."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self._open, self._close = ([token] for token in tokenizer.encode("").ids)
        self._word = lru_cache(maxsize=50_000)(self._encode_word)

    def _encode_word(self, word: str) -> list[int]:
        # Byte-level tokenizers know a word by the space before it.
        ids = self.tokenizer.encode(" " + word[:CHARACTERS_PER_WORD], add_special_tokens=False).ids
        return ids[:PIECES_PER_WORD] or self._encode_word("_")

    def encode(self, words: Sequence[str]) -> Pieces:
        pieces = list(map(self._word, words))
        if sum(map(len, pieces)) > POSITIONS - 2:
            pieces = [word[: (POSITIONS - 2) // len(words)] for word in pieces]
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        last = counts.cumsum()
        ids = np.array([*self._open, *chain.from_iterable(pieces), *self._close], np.int64)
        return Pieces(ids, last - counts + 1, last)

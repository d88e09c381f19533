"""The single layout's inputs, `[CLS] question [SEP] sentence [SEP]`. Training builds them here too."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from eeqa.questions.packed import present, stack
from eeqa.text.pieces import CHARACTERS_PER_WORD, PIECES_PER_WORD, POSITIONS
from eeqa.text.windows import Window

QUESTION_PIECES = 128
PAD_TO = 8


class Row(NamedTuple):
    """One question and one window."""

    ids: NDArray[np.int64]
    segments: NDArray[np.int64]
    first: NDArray[np.int64]  # each word's first piece
    last: NDArray[np.int64]


def with_trigger(question: str, trigger: str) -> str:
    """The paper's way to say which event is meant: "Who was hired?" becomes "Who was hired in joined?"."""
    stem = question.rstrip("? ")
    return f"{stem} in {' '.join(trigger.split())}{'?' * ('?' in question[len(stem) :])}"


class RowBuilder:
    """Lays a question and a window out as the tokenizer lays out any two texts."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a literal "[SEP]" stays text
        self.tokenizer = tokenizer
        sample = tokenizer.encode("a", "a")
        question, sentence = ([n for n, part in enumerate(sample.sequence_ids) if part == k] for k in (0, 1))
        self._open = sample.ids[: question[0]]
        self._between = sample.ids[question[-1] + 1 : sentence[0]]
        self._close = sample.ids[sentence[-1] + 1 :]
        self._segment = sample.type_ids[sentence[0]]
        self._pieces = lru_cache(maxsize=50_000)(self._encode)

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids

    def rows(self, questions: Sequence[str], window: Window) -> list[Row]:
        # A checkpoint has learnt from text as it is spaced, and byte-level tokenizers see the spaces.
        spaced = (n > 0 and start > window.ends[n - 1] for n, start in enumerate(window.starts))
        words = [
            self._pieces(" " * space + word[:CHARACTERS_PER_WORD])[:PIECES_PER_WORD] or self._pieces("_")
            for space, word in zip(spaced, window.words, strict=True)
        ]
        room = POSITIONS - QUESTION_PIECES - len(self._open + self._between + self._close)
        if sum(map(len, words)) > room:
            words = [word[: room // len(words)] for word in words]
        counts = np.array([len(word) for word in words], np.int64)
        ends, sentence = counts.cumsum(), [*chain.from_iterable(words), *self._close]
        rows = []
        for question in questions:
            before = self._open + self._pieces(question)[:QUESTION_PIECES] + self._between
            ids = np.array(before + sentence, np.int64)
            segments = self._segment * (np.arange(len(ids)) >= len(before))
            rows.append(Row(ids, segments, len(before) + ends - counts, len(before) + ends - 1))
        return rows


def stack_rows(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    """Padded arrays. Padding among the words points at piece 0, which no word has."""
    batch = {
        name: stack(column, PAD_TO) for name, column in zip(Row._fields, zip(*rows, strict=True), strict=True)
    }
    return batch | {"mask": present([len(row.ids) for row in rows], batch["ids"].shape[1])}

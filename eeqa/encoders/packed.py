"""The packed layout's encoder: it batches the work, and a backend runs the network's stages."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from eeqa.protocols import ArgumentScores, Query, TriggerScores
from eeqa.questions.packed import Prompt, present, question_prompt, stack, trigger_marks, type_prompt
from eeqa.schema import SPAN_STYLES, EventType
from eeqa.text.pieces import Pieces, Vocabulary
from eeqa.text.windows import Window

Item = TypeVar("Item")
Result = TypeVar("Result")
Key = TypeVar("Key", bound=Hashable)

REMEMBERED = 20_000  # types or questions; a server may meet any number of schemas


class Backend(Protocol):
    pads: bool  # whether a batch may mix lengths
    batch_pieces: int

    def run(self, stage: str, **inputs: np.ndarray) -> list[np.ndarray]: ...

    def map(self, work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]: ...


class Reading(NamedTuple):
    pieces: Pieces
    states: np.ndarray  # after the shared layers


class PackedEncoder:
    def __init__(self, backend: Backend, vocabulary: Vocabulary) -> None:
        self.backend = backend
        self.vocabulary = vocabulary
        self._types: dict[EventType, list[np.ndarray]] = {}
        self._questions: dict[str, list[np.ndarray]] = {}

    def score_triggers(self, windows: Sequence[Window], types: Sequence[EventType]) -> list[TriggerScores]:
        vectors = self._describe(types, type_prompt, self._types)
        descriptions, examples = (np.stack([vectors[each][n] for each in types]) for n in (0, 1))

        def score(batch: list[Pieces]) -> list[TriggerScores]:
            shared, states = self._read([pieces.ids for pieces in batch])
            first = stack([pieces.first for pieces in batch])
            logits, joins = self.backend.run(
                "triggers", states=states, first=first, descriptions=descriptions, examples=examples
            )
            probabilities, joined = 0.5 + 0.5 * np.tanh(logits / 2), joins > 0
            return [
                TriggerScores(
                    probabilities[row, : len(pieces.first)],
                    joined[row, : len(pieces.first)],
                    Reading(pieces, shared[row, : len(pieces.ids)]),
                )
                for row, pieces in enumerate(batch)
            ]

        encoded = [self.vocabulary.encode(window.words) for window in windows]
        return self._batched(score, encoded, lambda pieces: (len(pieces.ids),))

    def score_arguments(self, queries: Sequence[Query]) -> list[ArgumentScores]:
        # A type with no roles still has a status, and the graph needs one question to run.
        asked = [query._replace(questions=query.questions or ("",)) for query in self._with_readings(queries)]
        vectors = self._describe(
            [q for query in asked for q in query.questions], question_prompt, self._questions
        )

        def score(batch: list[Query]) -> list[ArgumentScores]:
            pieces = [query.state.pieces for query in batch]
            inputs = {
                "states": stack([query.state.states for query in batch]),
                "marks": stack(
                    [trigger_marks(query.state.pieces, query.first, query.last) for query in batch]
                ),
                "questions": stack(
                    [
                        np.array([vectors[q][2][SPAN_STYLES.index(x.spans)] for q in x.questions])
                        for x in batch
                    ]
                ),
                "first": stack([each.first for each in pieces]),
                "last": stack([each.last for each in pieces]),
            }
            if self.backend.pads:
                real_pieces = present([len(each.ids) for each in pieces], inputs["marks"].shape[1])
                real_questions = present([len(x.questions) for x in batch], inputs["questions"].shape[1])
                inputs["mask"] = np.hstack([real_pieces, real_questions])
            start, end, no_answer, pair, phrase_logits, status = self.backend.run("arguments", **inputs)
            phrases, statuses = phrase_logits.argmax(-1), status.argmax(-1).tolist()
            return [
                ArgumentScores(start[row], end[row], no_answer[row], pair[row], phrases[row], statuses[row])
                for row in range(len(batch))
            ]

        scores = self._batched(score, asked, lambda query: (len(query.state.states), len(query.questions)))
        return [_trimmed(each, query) for each, query in zip(scores, queries, strict=True)]

    def _with_readings(self, queries: Sequence[Query]) -> list[Query]:
        """Read the windows that score_triggers has not, as when triggers are given."""

        def read(batch: list[Pieces]) -> list[Reading]:
            shared, _ = self._read([pieces.ids for pieces in batch])
            return [Reading(pieces, shared[row, : len(pieces.ids)]) for row, pieces in enumerate(batch)]

        unread = {id(query.window): query.window for query in queries if query.state is None}
        encoded = [self.vocabulary.encode(window.words) for window in unread.values()]
        readings = dict(zip(unread, self._batched(read, encoded, lambda p: (len(p.ids),)), strict=True))
        return [query._replace(state=query.state or readings[id(query.window)]) for query in queries]

    def _describe(
        self,
        keys: Sequence[Key],
        prompt: Callable[[Key, Vocabulary], Prompt],
        known: dict[Key, list[np.ndarray]],
    ) -> dict[Key, list[np.ndarray]]:
        """The vectors of types or questions, each worked out when first needed."""

        def describe(batch: list[Prompt]) -> list[list[np.ndarray]]:
            _, states = self._read([each.ids for each in batch])
            outputs = self.backend.run("describe", states=states, pools=stack([each.pools for each in batch]))
            return [[output[row] for output in outputs] for row in range(len(batch))]

        vectors = {key: found for key in keys if (found := known.get(key))}
        new = [key for key in dict.fromkeys(keys) if key not in vectors]
        prompts = [prompt(key, self.vocabulary) for key in new]
        vectors.update(zip(new, self._batched(describe, prompts, lambda p: (len(p.ids),)), strict=True))
        if len(known) > REMEMBERED:
            known.clear()
        known.update(vectors)
        return vectors

    def _read(self, rows: list[np.ndarray]) -> list[np.ndarray]:
        ids = stack(rows)
        mask = {"mask": present([len(row) for row in rows], ids.shape[1])} if self.backend.pads else {}
        return self.backend.run("read", ids=ids, **mask)

    def _batched(
        self,
        work: Callable[[list[Item]], list[Result]],
        items: Sequence[Item],
        shape: Callable[[Item], tuple[int, ...]],
    ) -> list[Result]:
        """Do the work on batches of like shape, and restore the order."""
        shapes = [shape(item) for item in items]
        order = sorted(range(len(items)), key=shapes.__getitem__, reverse=True)
        batches = []
        for _, group in groupby(order, lambda n: self.backend.pads or shapes[n]):
            alike, done = list(group), 0
            while done < len(alike):
                size = max(self.backend.batch_pieces // sum(shapes[alike[done]]), 1)
                batches.append(alike[done : done + size])
                done += size
        outputs = self.backend.map(lambda batch: work([items[n] for n in batch]), batches)
        results = dict(zip(order, (result for output in outputs for result in output), strict=True))
        return [results[n] for n in range(len(items))]


def _trimmed(scores: ArgumentScores, query: Query) -> ArgumentScores:
    asked, words = len(query.questions), len(query.window.words)
    assert scores.pair is not None and scores.phrases is not None
    return ArgumentScores(
        scores.start[:asked, :words],
        scores.end[:asked, :words],
        scores.no_answer[:asked],
        scores.pair[:asked, :words, :words],
        scores.phrases[:, :words],
        scores.status,
    )

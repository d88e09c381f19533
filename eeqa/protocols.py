"""The contracts that components keep, and the data that passes between them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from eeqa.decoding import Candidates
from eeqa.draft import Draft
from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.streams import open_bytes, read_lines, read_text
from eeqa.models.folder import Model
from eeqa.schema import EventType, Role
from eeqa.text.windows import Window

# Plugins import these from here, wherever they are defined.
__all__ = [
    "ArgumentScores", "BadRecord", "Candidates", "Encoder", "Floats", "Format", "Inferencer", "Ints", "Model",
    "Query", "QuestionStrategy", "ReadOptions", "SpanDecoder", "TriggerScores", "Window", "open_bytes",
    "read_lines", "read_text",
]  # fmt: skip

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]


class TriggerScores(NamedTuple):
    probabilities: Floats  # [words, types]
    joins: NDArray[np.bool_]  # [words]: the word continues the trigger before it
    state: Any = None  # comes back in this window's queries, to spare a second reading


class Query(NamedTuple):
    """All the questions about one trigger."""

    window: Window
    first: int  # the trigger's first and last word in the window
    last: int
    questions: tuple[str, ...]
    spans: str  # "phrase" or "head"
    state: Any = None
    event_type: EventType | None = None  # the questions are about its roles, in order


class ArgumentScores(NamedTuple):
    start: Floats  # [questions, words]
    end: Floats  # [questions, words]
    no_answer: Floats  # [questions, 2]: the start and end scores of [CLS]
    pair: Floats | None = None  # [questions, words, words]: added to start + end
    phrases: Ints | None = None  # [2, words]: where the phrase starts and ends if this word is its head
    status: int | None = None  # an index into STATUSES


class QuestionStrategy(Protocol):
    def __call__(self, event_type: EventType, role: Role) -> str:
        """The question's text."""


class Encoder(Protocol):
    """Two calls, so that two models can share the work. Each answers in the order asked."""

    def score_triggers(
        self, windows: Sequence[Window], types: Sequence[EventType]
    ) -> list[TriggerScores]: ...

    def score_arguments(self, queries: Sequence[Query]) -> list[ArgumentScores]: ...


class SpanDecoder(Protocol):
    def candidates(
        self,
        start: Floats,
        end: Floats,
        lengths: Ints,
        no_answer: Floats,
        pair: Floats | None = None,
        *,
        max_length: int,
        slack: float = 0.0,
    ) -> Candidates:
        """Algorithm 1: each question's spans that do not overlap, best first."""

    def threshold(
        self, na_scores: Floats, correct: NDArray[np.bool_], gold_count: int
    ) -> tuple[float, float]:
        """Algorithm 2: the na_score at or below which candidates give the best F1, and that F1."""


class Inferencer(Protocol):
    """Revises a draft in place. It sees the candidates below the threshold too. It may also have:

    fit(examples: eeqa.inference.examples.Examples) -> dict
        Called in training, on an inferencer made with no state. The JSON that it returns is saved in the
        model folder, and is what the factory gets from then on.
    check(schema) -> None
        Called on loading. Raise ModelError if the state is missing, or of no use for this schema.
    """

    def revise_triggers(self, draft: Draft) -> None: ...

    def revise_arguments(self, draft: Draft) -> None: ...


class Format(Protocol):
    """Reads or writes a stream of documents. It has whichever of these methods it can honour:

    read(path, options: ReadOptions) -> Iterator[Document | BadRecord]
        Use read_lines, read_text or open_bytes to get gzip, "-" and --encoding. Yield a BadRecord for
        one bad record; raise InputError to give up on the file.
    write(documents, path, schema: Schema | None) -> list[str]
        Make a file or a folder at the path, which is new and is moved into place afterwards. Return notes
        on what the format could not hold.
    recognises(path, options) -> bool
        For a format that shares an extension: it then gets only the files that it says yes to.
    companions(path) -> Iterable[Path]
        The files that `read` takes along with this one. They are not read again.
    """

    extensions: tuple[str, ...]  # in lower case, with the dot

"""The way through: segment, find triggers, revise them, ask questions, decode answers, revise those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from eeqa.decoding.candidates import answers, trigger_candidates
from eeqa.document import STATUSES, Document, Event
from eeqa.draft import Candidate, Draft
from eeqa.errors import InputError
from eeqa.inference.linking import Linker
from eeqa.models.calibration import Calibration
from eeqa.models.folder import Manifest
from eeqa.protocols import Encoder, Inferencer, Query, QuestionStrategy, SpanDecoder
from eeqa.schema import Schema
from eeqa.text.passages import Passage, group_passages
from eeqa.text.windows import find_trigger

Input = str | Document | dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Extractor:
    """Finds events in documents. eeqa.load builds one."""

    manifest: Manifest
    schema: Schema
    strategy: QuestionStrategy
    encoder: Encoder
    decoder: SpanDecoder
    inferencer: Inferencer
    types: frozenset[str] | None = None  # report only these
    gold_triggers: bool = False
    min_score: float | None = None

    def __call__(self, text: Input) -> Document:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[Input]) -> Iterator[Document]:
        """Each input as a new document with its events: lazily, and in input order."""
        events: list[Event] = []
        for passage, draft in self._run(texts):
            events += draft.events()
            if passage.is_last:
                yield replace(passage.document, events=events)
                events = []

    def drafts(self, texts: Iterable[Input]) -> Iterator[Draft]:
        """Like pipe, but with the candidates that were not kept too."""
        return (draft for _, draft in self._run(texts))

    def _run(self, texts: Iterable[Input]) -> Iterator[tuple[Passage, Draft]]:
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts; for one, call the extractor itself")
        linker = Linker()
        for passages in group_passages(map(_as_document, texts), self.manifest.context):
            yield from zip(passages, self._extract(passages, linker), strict=True)

    def _extract(self, passages: list[Passage], linker: Linker) -> list[Draft]:
        drafts = [self._start(passage) for passage in passages]
        get_triggers = self._take_triggers if self.gold_triggers else self._find_triggers
        self._ask(passages, drafts, get_triggers(passages, drafts))
        for draft in drafts:
            linker.link(draft)
            self.inferencer.revise_arguments(draft)
            draft.drop_below_min_score()
            if self.types is not None:
                draft.candidates = [each for each in draft.candidates if each.event.type in self.types]
        return drafts

    def _start(self, passage: Passage) -> Draft:
        whole = dict.fromkeys(window.sentence for window in passage.windows)
        # An endless sentence is shared out among passages.
        sentences = [(max(start, passage.start), min(end, passage.end)) for start, end in whole]
        return Draft(passage.document, self.schema, sentences, min_score=self.min_score)

    def _find_triggers(self, passages: list[Passage], drafts: list[Draft]) -> dict[int, Any]:
        """Fill the drafts with candidates, and return the encoder's states by window."""
        types = list(self.schema.types.values())
        windows = [window for passage in passages for window in passage.windows]
        scores = dict(zip(map(id, windows), self.encoder.score_triggers(windows, types), strict=True))
        for passage, draft in zip(passages, drafts, strict=True):
            for window in passage.windows:
                draft.candidates += trigger_candidates(window, scores[id(window)], types, self.calibration)
            self.inferencer.revise_triggers(draft)
        return {key: each.state for key, each in scores.items()}

    def _take_triggers(self, passages: list[Passage], drafts: list[Draft]) -> dict[int, Any]:
        for passage, draft in zip(passages, drafts, strict=True):
            given = {
                (event.trigger.start, event.trigger.end, event.type): Event(
                    event.type, event.trigger, score=1.0
                )
                for event in passage.document.events
                if passage.start <= event.trigger.start < passage.end
                and (self.types is None or event.type in self.types)
            }
            if unknown := {name for *_, name in given} - self.schema.types.keys():
                raise InputError(
                    f"Document {passage.document.id} has a trigger of type {min(unknown)!r}, which the "
                    "schema lacks. Give a --schema that has it, or leave it out with --types."
                )
            draft.candidates = [Candidate(event, kept=True) for event in given.values()]
        return {}

    def _ask(self, passages: list[Passage], drafts: list[Draft], states: dict[int, Any]) -> None:
        candidates, queries = [], []
        questions: dict[str, tuple[str, ...]] = {}
        for passage, draft in zip(passages, drafts, strict=True):
            for candidate in draft.candidates:
                if candidate.kept and (place := find_trigger(passage.windows, candidate.event.trigger)):
                    window, kind = passage.windows[place[0]], self.schema.types[candidate.event.type]
                    if kind.name not in questions:
                        questions[kind.name] = tuple(self.strategy(kind, role) for role in kind.roles)
                    candidates.append(candidate)
                    state = states.get(id(window))
                    queries.append(Query(window, *place[1:], questions[kind.name], kind.spans, state, kind))
        for candidate, query, scores in zip(
            candidates, queries, self.encoder.score_arguments(queries), strict=True
        ):
            event = candidate.event
            kind, scale = self.schema.types[event.type], self.calibration(event.type).argument
            candidate.answers = answers(query, scores, kind, self.decoder, self.manifest, scale)
            if "status" in self.manifest.gives and scores.status is not None:
                event.status = STATUSES[scores.status]

    def calibration(self, type_name: str) -> Calibration:
        """How this type's scores are scaled, and where they are cut."""
        found = self.manifest.calibration
        if type_name not in self.manifest.schema.types:
            found = self.manifest.unseen_calibration or found
        if self.min_score is None:
            return found
        return Calibration(
            *(replace(scale, threshold=self.min_score) for scale in (found.trigger, found.argument))
        )


def _as_document(item: Input) -> Document:
    if isinstance(item, Document):
        return item
    return Document(item) if isinstance(item, str) else Document.from_record(item)

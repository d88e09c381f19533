"""Fit every inferencer that can be fitted, and find the one that does best on dev."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from eeqa import registry
from eeqa.document import Document
from eeqa.draft import Candidate, Draft
from eeqa.evaluation.scores import score
from eeqa.extractor import Extractor
from eeqa.inference.examples import Examples
from eeqa.inference.plugin import SentenceLevel
from eeqa.protocols import ArgumentScores, Encoder, Query, TriggerScores
from eeqa.schema import EventType
from eeqa.text.windows import Window

DECIDING = ("TC", "AC", "AC+")


def fit_inferencers(
    extractor: Extractor, held_out: list[Document], dev: list[Document], trained_on: Sequence[Document] = ()
) -> tuple[dict[str, Any], str, dict[str, dict[str, float]]]:
    """The states by inferencer, the name of the best on dev, and each one's F1 scores there.

    The sentence model must not have trained on `held_out` or `dev`. Its training documents, `trained_on`,
    are never encoded: they only teach which types and roles go together.
    """
    held_out, dev, gold = (_without_coreference(part) for part in (held_out, dev, trained_on))
    extractor = replace(extractor, types=None, gold_triggers=False, min_score=None)
    on_dev = replace(extractor, encoder=RememberingEncoder(extractor.encoder))
    if held_out:
        fair, fit_on = dev, full_drafts(extractor, held_out)
    else:  # half of dev stands in, and the other half is the fairer judge
        fair, fit_on = dev[::2], full_drafts(on_dev, dev[1::2])
    examples = Examples(fit_on, full_drafts(on_dev, fair), gold)
    states, scores, fair_scores = {}, {}, {}
    for name, factory in registry.components("inferencers").items():
        if hasattr(inferencer := factory(None), "fit"):
            states[name] = inferencer.fit(examples)
            inferencer = factory(states[name])
        if name not in registry.built_in("inferencers"):
            continue  # as the default, a plugin's would tie the model to whatever happened to be installed
        pairs = list(zip(dev, replace(on_dev, inferencer=inferencer).pipe(dev), strict=True))
        scores[name], fair_scores[name] = _f1s(pairs), _f1s(pairs if held_out else pairs[::2])
    return states, winner(fair_scores, scores), scores


def _f1s(pairs: list[tuple[Document, Document]]) -> dict[str, float]:
    return {measure: counts.f1 for measure, counts in score(pairs).items()}


def winner(*tables: dict[str, dict[str, float]]) -> str:
    """The best in the first table, of those that lose to "none" nowhere. A tie goes to "none"."""
    first = tables[0]
    harmless = [name for name in first if all(t[name][m] >= t["none"][m] for t in tables for m in DECIDING)]
    return max(harmless, key=lambda name: (sum(first[name][m] for m in DECIDING), name == "none"))


def full_drafts(extractor: Extractor, documents: list[Document]) -> list[Draft]:
    """The sentence model's drafts, with answers also for the candidates that it did not keep."""
    asker = _AskAll()
    drafts = list(replace(extractor, inferencer=asker).drafts(documents))
    for candidate in asker.rejected:
        candidate.kept = False
    return drafts


def _without_coreference(documents: Sequence[Document]) -> list[Document]:
    """Gold chains would make the role table better in training than it is in use."""
    return [replace(document, coreference=None) for document in documents]


class _AskAll(SentenceLevel):
    def __init__(self) -> None:
        self.rejected: list[Candidate] = []

    def revise_triggers(self, draft: Draft) -> None:
        for candidate in draft.candidates:
            if not candidate.kept:
                self.rejected.append(candidate)
                candidate.kept = True


class RememberingEncoder:
    """Lets several inferencers run over the same documents and schema for the price of one."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.known: dict[Hashable, Any] = {}

    def score_triggers(self, windows: Sequence[Window], types: Sequence[EventType]) -> list[TriggerScores]:
        keys = [_key(window) for window in windows]
        return self._recall(keys, windows, lambda new: self.encoder.score_triggers(new, types))

    def score_arguments(self, queries: Sequence[Query]) -> list[ArgumentScores]:
        keys = [
            (_key(query.window), query.first, query.last, query.questions, query.spans) for query in queries
        ]
        return self._recall(keys, queries, self.encoder.score_arguments)

    def _recall(
        self, keys: Sequence[Hashable], inputs: Sequence[Any], compute: Callable[[list], list]
    ) -> list:
        if new := {key: each for key, each in zip(keys, inputs, strict=True) if key not in self.known}:
            self.known.update(zip(new, compute(list(new.values())), strict=True))
        return [self.known[key] for key in keys]


def _key(window: Window) -> Hashable:
    return tuple(window.words), window.core

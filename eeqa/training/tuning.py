"""Score a model on dev, and choose its calibration and thresholds there."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eeqa.document import Document, Event
from eeqa.evaluation.scores import Counts, items, score
from eeqa.extractor import Extractor
from eeqa.models.calibration import Calibration, Scale, logit
from eeqa.protocols import SpanDecoder
from eeqa.schema import Schema
from eeqa.training.corpora import FEWEST_DEV_EVENTS, Corpus


def evaluate(extractor: Extractor, corpora: list[Corpus]) -> dict[str, Counts]:
    pairs: list[tuple[Document, Document]] = []
    for schema, documents in _by_schema(corpora):
        pairs += zip(documents, replace(extractor, schema=schema).pipe(documents), strict=True)
    return score(pairs)


def _by_schema(corpora: list[Corpus]) -> Iterator[tuple[Schema, list[Document]]]:
    """Documents, grouped by the types that they were labelled for."""
    for corpus in corpora:
        groups = defaultdict(list)
        for document in corpus.documents:
            groups[tuple(document.extra.get("labelled_types", corpus.schema.types))].append(document)
        for names, documents in groups.items():
            yield replace(corpus.schema, types={name: corpus.schema.types[name] for name in names}), documents


def calibrate(extractor: Extractor, corpora: list[Corpus]) -> tuple[Calibration, float]:
    """The best calibration, and the mean of TC and of AC+ with gold triggers that it reaches."""
    raw = replace(
        extractor, manifest=replace(extractor.manifest, calibration=Calibration(), unseen_calibration=None)
    )
    triggers: list[tuple[float, bool]] = []
    arguments: list[tuple[float, bool]] = []
    gold_triggers = gold_arguments = 0
    for schema, labelled in _by_schema(corpora):
        documents = [replace(d, events=[e for e in d.events if e.type in schema.types]) for d in labelled]
        gold_triggers += sum(len(items(document.events, "TC")) for document in documents)
        gold_arguments += sum(len(items(document.events, "AC+")) for document in documents)
        # Nothing reaches a score above 1, so no time goes on questions.
        for draft in replace(raw, schema=schema, min_score=2.0).drafts(documents):
            right = items(draft.document.events, "TC")
            best = {(c.event.trigger.start, c.event.trigger.end): c.event for c in reversed(draft.candidates)}
            triggers += [(event.score or 0, items([event], "TC") <= right) for event in best.values()]
        for draft in replace(raw, schema=schema, gold_triggers=True).drafts(documents):
            right = items(draft.document.events, "AC+")
            for candidate in draft.candidates:
                for argument in (answer.argument for answer in candidate.answers):
                    alone = Event(candidate.event.type, candidate.event.trigger, [argument])
                    arguments.append((argument.score or 0, items([alone], "AC+") <= right))
    trigger_scale, trigger_f1 = _fit(triggers, gold_triggers, extractor.decoder)
    argument_scale, argument_f1 = _fit(arguments, gold_arguments, extractor.decoder)
    return Calibration(trigger_scale, argument_scale), (trigger_f1 + argument_f1) / 2


def _fit(candidates: list[tuple[float, bool]], gold: int, decoder: SpanDecoder) -> tuple[Scale, float]:
    logits = np.array([logit(probability) for probability, _ in candidates])
    correct = np.array([is_right for _, is_right in candidates], bool)
    cut, f1 = decoder.threshold(-logits.astype(np.float32), correct, gold)
    if gold < FEWEST_DEV_EVENTS or not correct.any():
        return Scale(), f1
    scale = _platt(logits, correct)
    return replace(scale, threshold=scale.probability(-cut - 1e-3)), f1


def _platt(logits: np.ndarray, correct: np.ndarray) -> Scale:
    """A logistic fit, drawn towards leaving the logits as they are. Its bounded steps always converge."""
    features, unchanged = np.stack([logits, np.ones_like(logits)], 1), np.array([1.0, 0.0])
    weights, step = unchanged, np.linalg.inv(features.T @ features / 4 + np.eye(2))
    for _ in range(200):
        error = 0.5 + 0.5 * np.tanh(features @ weights / 2) - correct
        weights = weights - step @ (features.T @ error + weights - unchanged)
    return Scale(round(max(float(weights[0]), 0.05), 4), round(float(weights[1]), 4))

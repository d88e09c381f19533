"""Score an extractor on labelled documents, showing it no more of the labels than it is due."""

from dataclasses import replace
from pathlib import Path

import eeqa
from eeqa.document import Document, Event
from eeqa.evaluation.scores import score
from eeqa.extractor import Extractor
from eeqa.models.folder import Model


def load_trained(folder: Path, device: str) -> Extractor:
    """As users run it: in int8 on the processor if it was exported, and otherwise on the device."""
    if "onnx" in Model.open(folder).manifest.encoders:
        return eeqa.load(folder)
    from eeqa.encoders.torch.backend import pick_device

    return eeqa.load(folder, device=str(pick_device(device)))


def f1_scores(extractor: Extractor, gold: list[Document], *, gold_triggers: bool) -> dict[str, float]:
    def given(document: Document) -> Document:
        known = (event for event in document.events if gold_triggers and event.type in extractor.schema.types)
        return replace(document, coreference=None, events=[Event(each.type, each.trigger) for each in known])

    found = replace(extractor, gold_triggers=gold_triggers).pipe(map(given, gold))
    return {measure: counts.f1 for measure, counts in score(zip(gold, found, strict=True)).items()}

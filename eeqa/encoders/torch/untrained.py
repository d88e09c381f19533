"""An extractive QA model answers the questions as it is, and the built-in model does the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from transformers import AutoModelForQuestionAnswering

from eeqa.encoders.edges import best_answer
from eeqa.encoders.torch.pretrained import load_tokenizer, load_transformer
from eeqa.encoders.torch.single import Reader
from eeqa.models.folder import Model
from eeqa.protocols import ArgumentScores, Encoder, Query, TriggerScores
from eeqa.questions.single import RowBuilder
from eeqa.schema import EventType
from eeqa.text.windows import Window


@dataclass
class UntrainedEncoder:
    built_in: Encoder
    reader: Reader
    max_span: int

    def score_triggers(self, windows: Sequence[Window], types: Sequence[EventType]) -> list[TriggerScores]:
        return self.built_in.score_triggers(windows, types)

    def score_arguments(self, queries: Sequence[Query]) -> list[ArgumentScores]:
        statuses = [scores.status for scores in self.built_in.score_arguments(queries)]
        return [
            best_answer(logits, self.max_span)._replace(status=status)
            for logits, status in zip(self.reader(queries), statuses, strict=True)
        ]


def load_untrained(model: Model, built_in: Encoder, device: torch.device) -> UntrainedEncoder:
    network = load_transformer(AutoModelForQuestionAnswering, model.path, whole=True).to(device)
    reader = Reader(network, RowBuilder(load_tokenizer(model.path)), model.manifest.network["in_trigger"])
    return UntrainedEncoder(built_in, reader, model.manifest.max_span)

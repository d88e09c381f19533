"""Du and Cardie's two models: a tagger finds triggers, and a reader answers one question in each pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoModelForTokenClassification

from eeqa import registry
from eeqa.encoders.edges import paper_scores, softmax
from eeqa.encoders.torch.pretrained import load_transformer
from eeqa.errors import ModelError
from eeqa.models.folder import Manifest, Model
from eeqa.protocols import ArgumentScores, Query, QuestionStrategy, TriggerScores
from eeqa.questions.single import Row, RowBuilder, stack_rows, with_trigger
from eeqa.schema import EventType
from eeqa.text.windows import Window

Tensors = dict[str, Tensor]

TAGGER = "triggers"
NO_TRIGGER, JOIN = -2, -1  # the tagger's last columns, after one for each type


def reader_names(manifest: Manifest) -> dict[str, str | None]:
    """Each reader's folder, and the strategy that is its own if it is one of an ensemble."""
    if manifest.network["ensemble"]:
        return {f"arguments-{n + 1}": strategy for n, strategy in enumerate(manifest.strategies)}
    return {"arguments": None}


def tag(network: Any, batch: Tensors) -> Tensor:
    """Logits: [rows, words, types + 2]."""
    logits = _forward(network, batch).logits.float()
    return logits.take_along_dim(batch["first"][..., None], 1)


def point(network: Any, batch: Tensors) -> Tensor:
    """Start and end logits, with those of [CLS] before the words': [rows, 1 + words, 2]."""
    output = _forward(network, batch)
    edges = ((output.start_logits, batch["first"]), (output.end_logits, batch["last"]))
    return torch.stack([torch.cat([x[:, :1], x.gather(1, pieces)], 1) for x, pieces in edges], 2).float()


def _forward(network: Any, batch: Tensors) -> Any:
    has_segments = getattr(network.config, "type_vocab_size", 0) > 1
    segments = {"token_type_ids": batch["segments"]} if has_segments else {}
    return network(input_ids=batch["ids"], attention_mask=batch["mask"].long(), **segments)


def _run(head: Callable[[Any, Tensors], Tensor], network: Any, rows: list[Row]) -> list[np.ndarray]:
    """Each row's padded output, worked out in batches of like length."""
    order = sorted(range(len(rows)), key=lambda n: -len(rows[n].ids))
    pieces = 2048 if network.device.type == "cpu" else 16384
    outputs: dict[int, np.ndarray] = {}
    network.eval()
    while (done := len(outputs)) < len(rows):
        chosen = order[done : done + pieces // len(rows[order[done]].ids)]
        arrays = stack_rows([rows[n] for n in chosen])
        with torch.inference_mode():
            batch = {name: torch.from_numpy(array).to(network.device) for name, array in arrays.items()}
            outputs.update(zip(chosen, head(network, batch).cpu().numpy(), strict=True))
    return [outputs[n] for n in range(len(rows))]


@dataclass
class Tagger:
    """BERT_QA_Trigger."""

    network: Any
    builder: RowBuilder
    question: str
    types: list[str]

    def rows(self, windows: Sequence[Window]) -> list[Row]:
        return [self.builder.rows([self.question], window)[0] for window in windows]

    def __call__(self, windows: Sequence[Window], types: Sequence[EventType]) -> list[TriggerScores]:
        if unknown := {kind.name for kind in types}.difference(self.types):
            raise ModelError(f"This model was not trained to find {min(unknown)!r}. Use a packed model.")
        columns = [self.types.index(kind.name) for kind in types]
        scores = []
        for window, padded in zip(windows, _run(tag, self.network, self.rows(windows)), strict=True):
            logits = padded[: len(window.words)]
            scores.append(TriggerScores(softmax(logits[:, :JOIN])[:, columns], logits[:, JOIN] > 0))
        return scores


@dataclass
class Reader:
    """BERT_QA_Arg."""

    network: Any
    builder: RowBuilder
    in_trigger: bool
    strategy: QuestionStrategy | None = None  # a member of an ensemble words its own questions

    def rows(self, query: Query) -> list[Row]:
        questions: Sequence[str] = query.questions
        if self.strategy and (kind := query.event_type):
            questions = [self.strategy(kind, role) for role in kind.roles]
        if self.in_trigger:
            trigger = query.window.span(query.first, query.last).text
            questions = [with_trigger(question, trigger) for question in questions]
        return self.builder.rows(questions, query.window)

    def __call__(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """For each query, logits as `point` gives them."""
        outputs = iter(_run(point, self.network, [row for query in queries for row in self.rows(query)]))
        shapes = list(map(_shape, queries))
        return [
            np.array([next(outputs)[: shape[1]] for _ in query.questions], np.float32).reshape(shape)
            for query, shape in zip(queries, shapes, strict=True)
        ]


def _shape(query: Query) -> tuple[int, int, int]:
    return len(query.questions), 1 + len(query.window.words), 2


@dataclass
class SingleEncoder:
    """Several readers are an ensemble: their probabilities are averaged."""

    tagger: Tagger | None  # without one, it finds no triggers
    readers: list[Reader]  # without any, it serves only types that have no roles

    @classmethod
    def of(cls, networks: dict[str, Any], builder: RowBuilder, manifest: Manifest) -> "SingleEncoder":
        """From networks by folder name: all of a model's, or only some."""
        settings = manifest.network
        readers = [
            Reader(networks[name], builder, settings["in_trigger"], _strategy(strategy))
            for name, strategy in reader_names(manifest).items()
            if name in networks
        ]
        if TAGGER not in networks:
            return cls(None, readers)
        types = list(manifest.schema.types)
        return cls(Tagger(networks[TAGGER], builder, settings["trigger_question"], types), readers)

    def score_triggers(self, windows: Sequence[Window], types: Sequence[EventType]) -> list[TriggerScores]:
        if self.tagger:
            return self.tagger(windows, types)
        lengths = (len(window.words) for window in windows)
        return [TriggerScores(np.zeros((n, len(types)), np.float32), np.zeros(n, bool)) for n in lengths]

    def score_arguments(self, queries: Sequence[Query]) -> list[ArgumentScores]:
        if not self.readers:
            return [paper_scores(np.zeros(_shape(query), np.float32)) for query in queries]
        opinions = zip(*(reader(queries) for reader in self.readers), strict=True)
        return [paper_scores(np.mean(list(map(softmax, logits)), 0)) for logits in opinions]


def _strategy(name: str | None) -> QuestionStrategy | None:
    return registry.find("question_strategies", name)() if name else None


def load_single(model: Model, device: torch.device) -> SingleEncoder:
    kinds = {TAGGER: AutoModelForTokenClassification}
    kinds |= dict.fromkeys(reader_names(model.manifest), AutoModelForQuestionAnswering)
    networks = {
        name: load_transformer(kind, model.path / name, whole=True).to(device) for name, kind in kinds.items()
    }
    return SingleEncoder.of(networks, RowBuilder(model.vocabulary().tokenizer), model.manifest)

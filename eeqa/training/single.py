"""Train the single layout, with the losses of Du and Cardie (2020)."""

import random
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from eeqa.encoders.torch.single import (
    JOIN,
    NO_TRIGGER,
    TAGGER,
    Reader,
    SingleEncoder,
    Tagger,
    point,
    reader_names,
    tag,
)
from eeqa.models.folder import TOKENIZER, Manifest, Model
from eeqa.protocols import Query
from eeqa.questions.packed import stack
from eeqa.questions.single import PAD_TO, RowBuilder, stack_rows
from eeqa.training.batches import Batch
from eeqa.training.examples import Example, GoldAnswer
from eeqa.training.recipe import Recipe
from eeqa.training.single_bases import start_networks
from eeqa.training.wording import Wording

HEAD_RATE = 10.0  # a fresh head has further to go than the layers below it


class SingleLearner:
    """The networks share nothing but their steps. `only` names those to train, for experiments on one."""

    def __init__(
        self,
        recipe: Recipe,
        base: Model | None,
        wording: Wording,
        manifest: Manifest,
        only: Collection[str] = (),
    ) -> None:
        manifest.network = {
            name: getattr(recipe, name) for name in ("trigger_question", "in_trigger", "ensemble")
        }
        manifest.gives = []
        if not recipe.dynamic_threshold:
            manifest.calibration = manifest.calibration.keeping_all_answers()
        names = only or [TAGGER, *reader_names(manifest)]
        self.networks, tokenizer = start_networks(names, recipe.base, base, len(manifest.schema.types) + 2)
        self.module = nn.ModuleDict(self.networks)
        for dropout in (each for each in self.module.modules() if isinstance(each, nn.Dropout)):
            dropout.p = recipe.dropout
        for network in self.networks.values():
            network.get_input_embeddings().requires_grad_(recipe.train_embeddings)
            width = network.config.hidden_size
        self.learning_rate = 1.5e-4 if width <= 384 else 4e-5 if width <= 768 else 2e-5
        self.recipe, self.wording, self.manifest = recipe, wording, manifest
        self._builder = RowBuilder(tokenizer)
        self._encoder = SingleEncoder.of(self.networks, self._builder, manifest)

    def parameter_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        body = {p for network in self.networks.values() for p in network.base_model.parameters()}
        trained = [p for p in self.module.parameters() if p.requires_grad]
        return [([p for p in trained if p in body], 1.0), ([p for p in trained if p not in body], HEAD_RATE)]

    def batch(self, examples: list[Example], rng: random.Random) -> Batch:
        parts = {TAGGER: self._triggers(self._encoder.tagger, examples)} if self._encoder.tagger else {}
        names = (name for name in self.networks if name != TAGGER)
        for name, reader in zip(names, self._encoder.readers, strict=True):
            parts[name] = self._arguments(reader, examples, rng)
        return {f"{name}/{key}": array for name, part in parts.items() for key, array in part.items()}

    def _triggers(self, tagger: Tagger, examples: list[Example]) -> Batch:
        # The tagger has a column for each of the model's own types, so other schemas teach only the reader.
        own = [x for x in examples if x.types and x.corpus.schema == self.manifest.schema]
        if not own:
            return {}
        targets = stack([_trigger_targets(example, tagger.types) for example in own], PAD_TO)
        return stack_rows(tagger.rows([example.window for example in own])) | {"targets": targets}

    def _arguments(self, reader: Reader, examples: list[Example], rng: random.Random) -> Batch:
        wording = Wording([reader.strategy], self.wording.reword) if reader.strategy else self.wording
        rows, targets = [], []
        for example in examples:
            for event in rng.sample(example.events, min(len(example.events), self.recipe.events_per_window)):
                questions = wording.questions(example.corpus, event, rng)
                rows += reader.rows(Query(example.window, *event.words, tuple(questions.values()), "phrase"))
                targets += [_answer_targets(event.answers[role], example) for role in questions]
        return stack_rows(rows) | {"targets": stack(targets, PAD_TO)} if rows else {}

    def loss(self, batch: dict[str, Tensor]) -> Tensor:
        *_, bias = self.module.parameters()
        loss = 0 * bias.sum()  # a batch may have nothing to learn from
        for name, network in self.networks.items():
            prefix = f"{name}/"
            if part := {key.removeprefix(prefix): x for key, x in batch.items() if key.startswith(prefix)}:
                loss = loss + (_trigger_loss if name == TAGGER else _argument_loss)(network, part)
        return loss

    def encoder(self) -> SingleEncoder:
        return self._encoder

    def save(self, folder: Path) -> None:
        self._builder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        for name, network in self.networks.items():
            network.save_pretrained(folder / name)


def _trigger_targets(example: Example, types: list[str]) -> np.ndarray:
    """Per word, a weight on each type and on "no trigger", and whether it continues a trigger."""
    core = example.window.core
    targets = np.zeros((len(example.window.words), len(types) + 2), np.float32)
    for event in example.events:
        first, last = event.words
        targets[first : last + 1, types.index(event.type)] = 1
        targets[first + 1 : last + 1, JOIN] = 1
    unmarked = (1 - targets[core, :NO_TRIGGER].sum(1)).clip(min=0)
    targets[core, NO_TRIGGER] = unmarked * example.corpus.source.unmarked
    return targets


def _answer_targets(answers: list[GoldAnswer], example: Example) -> np.ndarray:
    """Weights on each answer's start and end, as if each had a row of its own; with none, on [CLS]."""
    targets = np.zeros((1 + len(example.window.words), 2), np.float32)
    for answer in answers:
        targets[np.add(answer.words, 1), (0, 1)] += 1
    targets[0] = not answers
    return targets


def _trigger_loss(network: Any, batch: dict[str, Tensor]) -> Tensor:
    logits, targets = tag(network, batch), batch["targets"]
    types = -(logits[..., :JOIN].log_softmax(2) * targets[..., :JOIN]).sum()
    # Whether a word continues a trigger matters only just after a trigger's word.
    follows = pad(targets[:, :-1, :NO_TRIGGER].amax(2), (1, 0)) * (batch["first"] > 0)
    joins = binary_cross_entropy_with_logits(logits[..., JOIN], targets[..., JOIN], follows, reduction="sum")
    return (types + joins) / len(logits)


def _argument_loss(network: Any, batch: dict[str, Tensor]) -> Tensor:
    real = pad(batch["first"] > 0, (1, 0), value=True)
    logits = point(network, batch).masked_fill(~real[..., None], -1e4)
    targets = pad(batch["targets"], (0, 0, 0, logits.shape[1] - batch["targets"].shape[1]))
    return -(logits.log_softmax(1) * targets).sum() / len(logits)

"""A learner is what the training loop needs to know about a layout."""

import random
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Protocol

from safetensors.torch import save
from torch import Tensor, nn

from eeqa.encoders.packed import PackedEncoder
from eeqa.encoders.torch.backend import TorchBackend
from eeqa.encoders.torch.weights import load_network, load_pretrained
from eeqa.errors import InputError, ModelError
from eeqa.models.folder import TOKENIZER, WEIGHTS, Manifest, Model
from eeqa.protocols import Encoder
from eeqa.text.pieces import Vocabulary
from eeqa.training.batches import Batch, BatchBuilder
from eeqa.training.examples import Example
from eeqa.training.losses import packed_loss
from eeqa.training.recipe import Recipe
from eeqa.training.wording import Wording

FRESH_HEAD_RATE = 4e-4
SLACK = 5.0  # in logits; an edge less likely than this begins no answer worth having


class Learner(Protocol):
    """Built from the recipe, the base if it is a model folder, the wording, and the manifest to complete."""

    learning_rate: float  # one that suits the base

    @property
    def module(self) -> nn.Module: ...

    def parameter_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """What is trained, each group with its multiple of the learning rate."""

    def batch(self, examples: list[Example], rng: random.Random) -> Batch: ...

    def loss(self, batch: dict[str, Tensor]) -> Tensor: ...

    def encoder(self) -> Encoder:
        """The module as it stands, ready to extract."""

    def save(self, folder: Path) -> None:
        """Write everything but the manifest and the card."""


class PackedLearner:
    def __init__(self, recipe: Recipe, base: Model | None, wording: Wording, manifest: Manifest) -> None:
        if base is None:
            network, tokenizer = load_pretrained(recipe.base)
            self.vocabulary = Vocabulary(tokenizer)
        elif base.manifest.layout == "packed":
            network, self.vocabulary = load_network(base), base.vocabulary()
        else:
            raise ModelError(f"{recipe.base} has the {base.manifest.layout} layout. Choose another --base.")
        depths = {name: getattr(recipe, name) for name in ("shared_layers", "trigger_layers")}
        shape = network.shape = replace(network.shape, **{k: v for k, v in depths.items() if v is not None})
        if not shape.shared_layers <= shape.trigger_layers <= shape.layers > shape.shared_layers:
            raise InputError(
                f"The base has {shape.layers} layers. shared_layers must be fewer, "
                "and trigger_layers between the two."
            )
        for dropout in (each for each in network.modules() if isinstance(each, nn.Dropout)):
            dropout.p = recipe.dropout
        network.embeddings.pieces.requires_grad_(recipe.train_embeddings)
        manifest.network, manifest.slack = asdict(shape), SLACK
        manifest.encoders = ["onnx", "torch"] if recipe.export else ["torch"]
        self.module, self.manifest = network, manifest
        self.batch = BatchBuilder(self.vocabulary, wording, recipe)
        self.learning_rate = 1.5e-4 if shape.width <= 384 else 5e-5 if shape.width <= 768 else 2e-5
        # Fresh heads have further to go.
        self._head_rate = (
            1.0 if base else max(FRESH_HEAD_RATE / (recipe.learning_rate or self.learning_rate), 3)
        )
        self._layer_decay = recipe.layer_decay

    def parameter_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        network = self.module
        heads = [*network.trigger_head.parameters(), *network.argument_head.parameters()]
        return [(heads, self._head_rate)] + [
            ([p for p in part.parameters() if p.requires_grad], self._layer_decay**depth)
            for depth, part in enumerate(reversed([network.embeddings, *network.layers]))
        ]

    def loss(self, batch: dict[str, Tensor]) -> Tensor:
        return packed_loss(self.module, batch, self.manifest.max_span)

    def encoder(self) -> Encoder:
        return PackedEncoder(TorchBackend(self.module), self.vocabulary)

    def save(self, folder: Path) -> None:
        self.vocabulary.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        if "onnx" in self.manifest.encoders:
            from eeqa.training.export import export

            export(self.module, folder)
        else:
            (folder / WEIGHTS).write_bytes(save(self.module.state_dict()))


def _single_learner(recipe: Recipe, base: Model | None, wording: Wording, manifest: Manifest) -> Learner:
    from eeqa.training.single import SingleLearner  # transformers takes seconds to import

    return SingleLearner(recipe, base, wording, manifest)


LEARNERS: dict[str, Callable[[Recipe, Model | None, Wording, Manifest], Learner]] = {
    "packed": PackedLearner,
    "single": _single_learner,
}

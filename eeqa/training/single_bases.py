"""The networks that the single layout starts from."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoModelForTokenClassification, BertConfig

from eeqa.encoders.torch.pretrained import load_tokenizer, load_transformer
from eeqa.encoders.torch.single import NO_TRIGGER, TAGGER, reader_names
from eeqa.encoders.torch.weights import BERT, load_network
from eeqa.models.checkpoints import find_checkpoint
from eeqa.models.folder import Model

WORDS_PER_TRIGGER = 30  # what a fresh tagger expects, so that its first steps do not go on learning that


def start_networks(
    names: Iterable[str], source: str, base: Model | None, columns: int
) -> tuple[dict[str, Any], Tokenizer]:
    """A tagger of so many columns and readers, by name. `base` is the source, if that is a model folder."""
    checkpoint = base.path if base else find_checkpoint(source)
    networks = {}
    for name in names:
        kind = AutoModelForTokenClassification if name == TAGGER else AutoModelForQuestionAnswering
        labels = columns if name == TAGGER else 2
        if base is None:
            networks[name] = load_transformer(kind, checkpoint, num_labels=labels)
        elif base.manifest.layout == "single":
            readers = list(reader_names(base.manifest))
            part = name if name in (TAGGER, *readers) else readers[0]
            networks[name] = load_transformer(kind, checkpoint / part, num_labels=labels)
        else:
            networks[name] = _from_packed(kind, base, labels)
        if name == TAGGER and not networks[name].classifier.bias.any():
            networks[name].classifier.bias.data[NO_TRIGGER] = math.log(WORDS_PER_TRIGGER * columns)
    return networks, base.vocabulary().tokenizer if base else load_tokenizer(checkpoint)


def _from_packed(kind: Any, base: Model, labels: int) -> Any:
    """A packed model's layers are BERT's under other names."""
    packed = load_network(base)
    shape, ours = packed.shape, packed.state_dict()
    config = BertConfig(
        vocab_size=shape.vocabulary,
        max_position_embeddings=shape.positions,
        hidden_size=shape.width,
        num_attention_heads=shape.heads,
        intermediate_size=shape.inner,
        num_hidden_layers=shape.layers,
        layer_norm_eps=shape.epsilon,
        num_labels=labels,
    )
    tensors = {
        "embeddings.word_embeddings.weight": ours["embeddings.pieces.weight"],
        "embeddings.position_embeddings.weight": ours["embeddings.positions.weight"],
        "embeddings.token_type_embeddings.weight": torch.zeros(2, shape.width),
    }
    prefix, projections, parts = BERT
    for end in ("weight", "bias"):
        tensors[f"embeddings.LayerNorm.{end}"] = ours[f"embeddings.norm.{end}"]
        for n in range(shape.layers):
            layer = dict(zip(projections, ours[f"layers.{n}.project.{end}"].chunk(3), strict=True))
            layer |= {theirs: ours[f"layers.{n}.{part}.{end}"] for part, theirs in parts.items()}
            tensors |= {f"{prefix}.{n}.{part}.{end}": tensor for part, tensor in layer.items()}
    network = kind.from_config(config)
    network.base_model.load_state_dict(tensors)
    return network

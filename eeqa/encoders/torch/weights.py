"""Fill a network from a model folder, or from a BERT- or RoBERTa-family checkpoint."""

from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from eeqa.encoders.torch.layers import Shape
from eeqa.encoders.torch.network import Network
from eeqa.errors import ModelError
from eeqa.models.checkpoints import find_checkpoint
from eeqa.models.folder import WEIGHTS, Model
from eeqa.text.pieces import POSITIONS

BERT_PARTS = {
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "reduce": "output.dense",
    "output_norm": "output.LayerNorm",
}
DISTILBERT_PARTS = {
    "merge": "attention.out_lin",
    "attention_norm": "sa_layer_norm",
    "expand": "ffn.lin1",
    "reduce": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
# Per family: the layers' prefix, the query, key and value projections, and the other parts.
BERT = ("encoder.layer", ["attention.self.query", "attention.self.key", "attention.self.value"], BERT_PARTS)
DISTILBERT = (
    "transformer.layer",
    ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    DISTILBERT_PARTS,
)
ROBERTAS = ("roberta", "xlm-roberta", "camembert")
FAMILIES = {"bert": BERT, "distilbert": DISTILBERT} | dict.fromkeys(ROBERTAS, BERT)


def load_network(model: Model) -> Network:
    """The network from the same tensors that the ONNX graphs read."""
    try:
        tensors = load_file(model.path / WEIGHTS)
    except SafetensorError as error:
        raise model.damaged(WEIGHTS, str(error)) from error
    for name in [name for name in tensors if name.endswith((".columns", ".rows"))]:
        module, _, kind = name.rpartition(".")
        rows = tensors.pop(name).T if kind == "columns" else tensors.pop(name)
        tensors[f"{module}.weight"] = rows.float() * tensors.pop(f"{module}.scale")
    network = Network(Shape(**model.manifest.network))
    network.load_state_dict(tensors)
    return network


def load_pretrained(name: str) -> tuple[Network, Tokenizer]:
    """A network with a checkpoint's layers and fresh heads. It shares a quarter of its layers."""
    from transformers import AutoModel

    from eeqa.encoders.torch.pretrained import load_tokenizer, load_transformer

    folder = find_checkpoint(name)
    pretrained, tokenizer = load_transformer(AutoModel, folder), load_tokenizer(folder)
    config = pretrained.config
    if config.model_type not in FAMILIES or getattr(config, "hidden_act", "gelu") != "gelu":
        raise ModelError(
            f"{name} is a {config.model_type} model. Choose a base among: {', '.join(FAMILIES)}."
        )
    tensors = _rename(pretrained.state_dict(), config)
    shape = Shape(
        vocabulary=config.vocab_size,
        positions=POSITIONS,
        width=config.hidden_size,
        heads=config.num_attention_heads,
        inner=len(tensors["layers.0.expand.bias"]),
        layers=config.num_hidden_layers,
        epsilon=getattr(config, "layer_norm_eps", 1e-12),
        shared_layers=config.num_hidden_layers // 4,
        trigger_layers=config.num_hidden_layers,
    )
    if len(tensors["embeddings.positions.weight"]) < POSITIONS:
        raise ModelError(f"{name} reads fewer than {POSITIONS} positions. Choose another base.")
    network = Network(shape)
    network.load_state_dict(tensors, strict=False)
    return network, tokenizer


def _rename(source: dict[str, Tensor], config: Any) -> dict[str, Tensor]:
    prefix, projections, parts = FAMILIES[config.model_type]
    skipped = config.pad_token_id + 1 if config.model_type in ROBERTAS else 0
    positions = source["embeddings.position_embeddings.weight"][skipped : skipped + POSITIONS]
    if (segments := source.get("embeddings.token_type_embeddings.weight")) is not None:
        positions = positions + segments[0]  # there is only ever one segment
    tensors = {
        "embeddings.pieces.weight": source["embeddings.word_embeddings.weight"],
        "embeddings.positions.weight": positions,
    }
    for kind in ("weight", "bias"):
        tensors[f"embeddings.norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
        for n in range(config.num_hidden_layers):
            tensors[f"layers.{n}.project.{kind}"] = torch.cat(
                [source[f"{prefix}.{n}.{part}.{kind}"] for part in projections]
            )
            for ours, theirs in parts.items():
                tensors[f"layers.{n}.{ours}.{kind}"] = source[f"{prefix}.{n}.{theirs}.{kind}"]
    return tensors

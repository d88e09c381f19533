"""BERT's layers, kept apart so that the network can stop between them and export them as fused operators."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    positions: int
    width: int
    heads: int
    inner: int
    layers: int
    epsilon: float
    shared_layers: int  # run once per sentence; the rest run again for each event
    trigger_layers: int  # the depth at which words are scored against types


def parts(features: Tensor, count: int) -> list[Tensor]:
    """Like chunk, which would export as slow sequence operators."""
    size = features.shape[-1] // count
    if torch.compiler.is_exporting():
        return [features[..., n * size : (n + 1) * size] for n in range(count)]
    return list(features.split(size, -1))  # its backward pass is the cheaper


class Attention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (query, key, value))
        visible = None if mask is None else mask[:, None, None]
        # On a CPU, the fused kernel's backward pass is several times slower in bf16 than in float32.
        with torch.autocast("cpu", enabled=False):
            if query.is_cpu:
                query, key, value = query.float(), key.float(), value.float()
            attended = functional.scaled_dot_product_attention(query, key, value, visible)
        return attended.transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.project = nn.Linear(shape.width, 3 * shape.width)
        self.attend = Attention(shape.heads)
        self.merge = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner)
        self.reduce = nn.Linear(shape.inner, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout()

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = parts(self.project(states), 3)
        attended = self.attend(query, key, value, mask)
        states = self.attention_norm(states + self.dropout(self.merge(attended)))
        return self.output_norm(states + self.dropout(self.reduce(functional.gelu(self.expand(states)))))


class Embeddings(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.pieces = nn.Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout()

    def forward(self, ids: Tensor) -> Tensor:
        positions = ids.new_ones(ids.shape[1]).cumsum(0) - 1
        return self.dropout(self.norm(self.pieces(ids) + self.positions(positions)))

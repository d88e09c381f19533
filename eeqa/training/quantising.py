"""Int8 stand-ins for the network's modules, which export as onnxruntime's fused operators.

No activation scale is taken from a whole batch, so no sentence's result depends on another.
"""

import copy

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from eeqa.encoders.torch.layers import Attention
from eeqa.encoders.torch.network import Network

LINEAR_LEVELS = 63  # 7 bits: 8 would saturate on processors without VNNI


def quantised(network: Network) -> Network:
    network = copy.deepcopy(network).cpu().eval()
    swaps = {nn.Linear: Int8Linear, nn.Embedding: Int8Embedding, Attention: FusedAttention}
    for name, module in list(network.named_modules()):
        if type(module) in swaps:
            network.set_submodule(name, swaps[type(module)](module))
    return network


def _quantise(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    scale = weight.detach().abs().amax(1, keepdim=True).clamp(min=1e-8) / levels
    return (weight.detach() / scale).round().to(torch.int8), scale


def _contributed(name: str, inputs: list[Tensor], shape: tuple[int, ...], **attributes: int) -> Tensor:
    operator = f"com.microsoft::{name}"
    return symbolic(operator, inputs, dict(attributes), dtype=torch.float32, shape=shape, version=1)


class Int8Linear(nn.Module):
    """Scales each input row by its own peak. Fixed scales are a tenth faster, but cost a point of F1."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        rows, scale = _quantise(linear.weight, LINEAR_LEVELS)
        self.columns, self.scale, self.bias = nn.Buffer(rows.T.contiguous()), nn.Buffer(scale), linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        peak = inputs.abs().amax(-1, keepdim=True) + 1e-8
        step, zero = torch.tensor(1 / 127), torch.tensor(128, dtype=torch.uint8)
        integers = symbolic(
            "::QuantizeLinear", [inputs / peak, step, zero], dtype=torch.uint8, shape=inputs.shape
        )
        operands = [integers, self.columns, step, self.scale[:, 0], zero]
        product = _contributed("MatMulIntegerToFloat", operands, (*inputs.shape[:-1], len(self.scale)))
        return product * peak + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.rows, self.scale = map(nn.Buffer, _quantise(embedding.weight, 127))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * nn.functional.embedding(ids, self.scale)


class FusedAttention(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.heads = attention.heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: None) -> Tensor:
        return _contributed("MultiHeadAttention", [query, key, value], query.shape, num_heads=self.heads)

"""Int8 stand-ins for the network's modules, which export as onnxruntime's fused operators.

No activation scale is taken from a whole batch, so no sentence's result depends on another.
"""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from eeqa.encoders.torch.layers import Attention
from eeqa.encoders.torch.network import Network

Ranges = dict[str, tuple[Tensor, Tensor]]  # per linear module, each input channel's lowest and highest value

LINEAR_LEVELS = 63  # 7 bits: 8 would saturate on processors without VNNI
SMOOTHING = 0.5  # how much of the channels' unevenness moves into the weights (Xiao et al. 2023)


def quantised(network: Network, ranges: Ranges) -> Network:
    network = copy.deepcopy(network).cpu().eval()
    swaps = {nn.Linear: RowScaledLinear, nn.Embedding: Int8Embedding, Attention: FusedAttention}
    for name, module in list(network.named_modules()):
        if name in ranges:
            network.set_submodule(name, FixedScaleLinear(module, *ranges[name]))
        elif type(module) in swaps:
            network.set_submodule(name, swaps[type(module)](module))
    return network


@contextmanager
def watching_ranges(network: Network) -> Iterator[Ranges]:
    """Record the ranges of what the layers' linear modules are given."""
    ranges: Ranges = {}

    def record(name: str, module: nn.Module, inputs: tuple[Tensor]) -> None:
        low, high = (bound.float().cpu() for bound in inputs[0].flatten(0, 1).aminmax(dim=0))
        lowest, highest = ranges.get(name, (low, high))
        ranges[name] = lowest.minimum(low), highest.maximum(high)

    with ExitStack() as hooks:
        for name, module in network.layers.named_modules(prefix="layers"):
            if isinstance(module, nn.Linear):
                hooks.enter_context(module.register_forward_pre_hook(partial(record, name)))
        yield ranges


def _quantise(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    scale = weight.detach().abs().amax(1, keepdim=True).clamp(min=1e-8) / levels
    return (weight.detach() / scale).round().to(torch.int8), scale


def _contributed(name: str, inputs: list[Tensor | None], shape: tuple[int, ...], **attributes: int) -> Tensor:
    operator = f"com.microsoft::{name}"
    return symbolic(operator, inputs, dict(attributes), dtype=torch.float32, shape=shape, version=1)


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, step: float, zero: int) -> None:
        super().__init__()
        rows, scale = _quantise(weight, LINEAR_LEVELS)
        self.columns, self.scale, self.bias = nn.Buffer(rows.T.contiguous()), nn.Buffer(scale), bias
        self.step, self.zero = step, zero

    def product(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        step, zero = torch.tensor(self.step), torch.tensor(self.zero, dtype=torch.uint8)
        integers = symbolic("::QuantizeLinear", [inputs, step, zero], dtype=torch.uint8, shape=inputs.shape)
        operands = [integers, self.columns, step, self.scale[:, 0], zero, None, bias]
        return _contributed("MatMulIntegerToFloat", operands, (*inputs.shape[:-1], len(self.scale)))


class RowScaledLinear(Int8Linear):
    """Scales each input row by its own peak, which suits any text."""

    def __init__(self, linear: nn.Module) -> None:
        assert isinstance(linear, nn.Linear)
        super().__init__(linear.weight, linear.bias, 1 / 127, 128)

    def forward(self, inputs: Tensor) -> Tensor:
        peak = inputs.abs().amax(-1, keepdim=True) + 1e-8
        return self.product(inputs / peak, None) * peak + self.bias


class FixedScaleLinear(Int8Linear):
    """Scales each input channel by its known range. That is faster, but needs much varied text to know."""

    def __init__(self, linear: nn.Module, low: Tensor, high: Tensor) -> None:
        assert isinstance(linear, nn.Linear)
        peaks, weight_peaks = high.maximum(-low).clamp(min=0.2), linear.weight.detach().abs().amax(0) + 1e-6
        smoothing = weight_peaks ** (1 - SMOOTHING) / peaks**SMOOTHING
        lowest, highest = min(float((low * smoothing).min()), 0), float((high * smoothing).max())
        step = (highest - lowest) / 255
        super().__init__(linear.weight / smoothing, linear.bias, step, round(-lowest / step))
        self.smoothing = nn.Buffer(smoothing)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs * self.smoothing, self.bias)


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

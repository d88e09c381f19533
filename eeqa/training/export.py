"""Export the packed network as int8 ONNX graphs, which all read one safetensors file."""

import copy
import json
import logging
import warnings
from pathlib import Path

import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.export import Dim
from torch.onnx.ops import symbolic

from eeqa.encoders.torch.layers import Attention
from eeqa.encoders.torch.network import LIKENESS, MATCH, Network
from eeqa.models.folder import WEIGHTS
from eeqa.questions.packed import TYPE_VECTORS

OPSET = 20  # the first with Gelu
LINEAR_LEVELS = 63  # 7 bits: 8 would saturate on processors without VNNI


def _quantise(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / levels
    return (weight / scale).round().to(torch.int8), scale


def _contributed(name: str, inputs: list[Tensor | None], shape: tuple[int, ...], **attributes: int) -> Tensor:
    return symbolic(
        f"com.microsoft::{name}", inputs, dict(attributes), dtype=torch.float32, shape=shape, version=1
    )


class Int8Linear(nn.Module):
    """Each input row has its own scale, so that no row's result depends on another."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        rows, scale = _quantise(linear.weight.detach(), LINEAR_LEVELS)
        self.columns, self.scale = nn.Buffer(rows.T.contiguous()), nn.Buffer(scale)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        peak = inputs.abs().amax(-1, keepdim=True) + 1e-8
        step, zero = torch.tensor(1 / 127), torch.tensor(128, dtype=torch.uint8)
        integers = symbolic(
            "::QuantizeLinear", [inputs / peak, step, zero], dtype=torch.uint8, shape=inputs.shape
        )
        operands: list[Tensor | None] = [integers, self.columns, step, self.scale[:, 0], zero]
        product = _contributed("MatMulIntegerToFloat", operands, (*inputs.shape[:-1], len(self.scale)))
        return product * peak + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.rows, self.scale = map(nn.Buffer, _quantise(embedding.weight.detach(), 127))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * nn.functional.embedding(ids, self.scale)


class FusedAttention(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.heads = attention.heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: None) -> Tensor:
        return _contributed("MultiHeadAttention", [query, key, value], query.shape, num_heads=self.heads)


class Stage(nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.clone() for output in getattr(self.network, self.name)(*inputs))


def export(network: Network, folder: Path) -> None:
    network = copy.deepcopy(network).cpu().eval()
    swaps = {nn.Linear: Int8Linear, nn.Embedding: Int8Embedding, Attention: FusedAttention}
    for name, module in list(network.named_modules()):
        if type(module) in swaps:
            network.set_submodule(name, swaps[type(module)](module))
    (folder / WEIGHTS).write_bytes(save(network.state_dict()))  # save_file would hide it from other users
    places = _tensor_places(folder / WEIGHTS)
    for stage, inputs in _sample_inputs(network.shape.width).items():
        graph = _trace(Stage(network, stage), inputs)
        for tensor in graph.graph.initializer:
            if place := places.get(tensor.name.removeprefix("network.")):
                onnx.external_data_helper.set_external_data(tensor, WEIGHTS, *place)
                tensor.ClearField("raw_data")
        (folder / f"{stage}.onnx").write_bytes(graph.SerializeToString())


def _tensor_places(path: Path) -> dict[str, tuple[int, int]]:
    """Each tensor's offset and length in a safetensors file."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        ranges = {name: entry["data_offsets"] for name, entry in header.items()}
        return {name: (file.tell() + start, end - start) for name, (start, end) in ranges.items()}


def _sample_inputs(width: int) -> dict[str, dict[str, tuple[Tensor, int]]]:
    """Per stage and input, a sample and how many of its leading axes vary."""
    rows, pieces, words, questions, types = 2, 9, 5, 3, 4
    states = (torch.zeros(rows, pieces, width), 2)

    def integers(length: int) -> tuple[Tensor, int]:
        return torch.ones(rows, length, dtype=torch.long), 2

    return {
        "read": {"ids": integers(pieces)},
        "describe": {"states": states, "pools": (torch.zeros(rows, TYPE_VECTORS, pieces), 3)},
        "triggers": {
            "states": states,
            "first": integers(words),
            "descriptions": (torch.zeros(types, MATCH), 1),
            "examples": (torch.zeros(types, TYPE_VECTORS - 1, LIKENESS), 1),
        },
        "arguments": {
            "states": states,
            "marks": integers(pieces),
            "questions": (torch.zeros(rows, questions, width), 2),
            "first": integers(words),
            "last": integers(words),
        },
    }


def _trace(stage: Stage, inputs: dict[str, tuple[Tensor, int]]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            stage.eval(),
            tuple(sample for sample, _ in inputs.values()),
            input_names=list(inputs),
            dynamic_shapes=(tuple(dict.fromkeys(range(axes), Dim.DYNAMIC) for _, axes in inputs.values()),),
            opset_version=OPSET,
            optimize=False,  # it would fold weights into copies, and onnxruntime tidies the graph anyway
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    for unused in [tensor for tensor in graph.initializer if tensor.name not in used]:
        graph.initializer.remove(unused)
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of the exporting machine
    return model

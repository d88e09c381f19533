"""Export the packed network as int8 ONNX graphs, which all read one safetensors file."""

import json
import logging
import warnings
from pathlib import Path

import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.export import Dim

from eeqa.encoders.torch.network import LIKENESS, MATCH, Network
from eeqa.models.folder import WEIGHTS
from eeqa.questions.packed import TYPE_VECTORS
from eeqa.training.quantising import quantised

OPSET = 20  # the first with Gelu


class Stage(nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.clone() for output in getattr(self.network, self.name)(*inputs))


def export(network: Network, folder: Path) -> None:
    network = quantised(network)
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

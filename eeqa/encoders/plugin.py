from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from eeqa.errors import needs_extra
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.models.folder import Model
    from eeqa.protocols import Encoder


def onnx_encoder(model: Model, device: str) -> Encoder:
    from eeqa.encoders.onnx import OnnxBackend
    from eeqa.encoders.packed import PackedEncoder

    return PackedEncoder(OnnxBackend(model, device), model.vocabulary())


def torch_encoder(model: Model, device: str) -> Encoder:
    from eeqa.encoders.packed import PackedEncoder

    with needs_extra("train", "The torch encoder"):
        from eeqa.encoders.torch.backend import TorchBackend, pick_device
        from eeqa.encoders.torch.weights import load_network

        if model.manifest.layout != "packed":
            return _single_encoder(model, device)
    return PackedEncoder(TorchBackend(load_network(model).to(pick_device(device))), model.vocabulary())


def _single_encoder(model: Model, device: str) -> Encoder:
    from eeqa.encoders.torch.backend import pick_device
    from eeqa.encoders.torch.single import load_single
    from eeqa.encoders.torch.untrained import load_untrained
    from eeqa.models.folder import Model

    if model.manifest.layout == "single":
        return load_single(model, pick_device(device))
    built_in = (onnx_encoder if device == "cpu" else torch_encoder)(Model.open("builtin"), device)
    return load_untrained(model, built_in, pick_device(device))


@hookimpl
def eeqa_encoders() -> dict[str, Callable[[Model, str], Encoder]]:
    return {"onnx": onnx_encoder, "torch": torch_encoder}

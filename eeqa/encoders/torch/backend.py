"""Run the packed network in torch, on a CPU or a GPU."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import torch

from eeqa.encoders.torch.network import Network
from eeqa.errors import ModelError


def pick_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile a plan for every new batch shape
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ModelError(
            f"The device {name!r} is not available here. Choose from: cpu, cuda, cuda:N."
        ) from error


def half_precision(device: torch.device) -> torch.autocast:
    """bf16 where the hardware has it."""
    if device.type == "cuda":
        supported = torch.cuda.is_bf16_supported()
    else:
        supported = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=supported)


class TorchBackend:
    pads = True

    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.device = next(network.parameters()).device
        self.batch_pieces = 2048 if self.device.type == "cpu" else 16384

    def run(self, stage: str, **inputs: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode():
            tensors = {name: torch.from_numpy(array).to(self.device) for name, array in inputs.items()}
            return [output.float().cpu().numpy() for output in getattr(self.network, stage)(**tensors)]

    def map(self, work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        return map(work, batches)

"""Run the packed network's int8 graphs in onnxruntime."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from eeqa.errors import ModelError
from eeqa.models.folder import STAGES, Model

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # only heeded if set before the import

import onnxruntime


def usable_cores() -> int:
    """EEQA_THREADS, or else all the cores that this process may use."""
    if threads := os.environ.get("EEQA_THREADS", ""):
        if not threads.isdecimal() or int(threads) < 1:
            raise ModelError(f"EEQA_THREADS is {threads!r}. Set it to a whole number above 0.")
        return int(threads)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class OnnxBackend:
    # Padding would change the order of sums, and int8 rounding would magnify that. Without it, and with
    # a scale per row, a sentence's scores never depend on its neighbours.
    pads = False
    batch_pieces = 512  # activations stay in a core's own cache

    def __init__(self, model: Model, device: str) -> None:
        if "onnx" not in model.manifest.encoders:
            raise ModelError(f"{model.path} has no ONNX graphs. Use --encoder torch.")
        if device != "cpu":
            raise ModelError(f"The onnx encoder runs on the cpu only. Use --encoder torch for {device!r}.")
        # Whole batches on separate cores scale better than one batch split among them.
        self._pool = ThreadPoolExecutor(usable_cores())
        self._sessions = dict(zip(STAGES, self.map(lambda stage: _open(model, stage), STAGES), strict=True))

    def run(self, stage: str, **inputs: np.ndarray) -> list[np.ndarray]:
        return self._sessions[stage].run(None, inputs)

    def map(self, work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        return self._pool.map(work, batches)


def _open(model: Model, stage: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
    # Higher levels fuse additions into a layer norm that is five times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    try:
        return onnxruntime.InferenceSession(model.path / f"{stage}.onnx", options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise model.damaged(f"{stage}.onnx", "onnxruntime cannot load it") from error

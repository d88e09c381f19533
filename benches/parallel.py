"""Run independent trainings side by side."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor


def timed_training(*arguments: object, jobs: int) -> float:
    """Run `eeqa train` on its share of the cores, and return the seconds from start to exit."""
    from eeqa.encoders.onnx import usable_cores

    threads = {"OMP_NUM_THREADS": str(max(usable_cores() // jobs, 1))} if jobs > 1 else {}
    command = [sys.executable, "-m", "eeqa", "train", "--overwrite", *map(str, arguments)]
    started = time.monotonic()
    subprocess.run(command, env=os.environ | threads, check=True)
    return time.monotonic() - started


def training_pool(jobs: int) -> ProcessPoolExecutor:
    """Workers are spawned, since a forked one cannot use a GPU that its parent has looked at."""
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(jobs, context, initializer=_start_worker, initargs=(jobs,))


def _start_worker(jobs: int) -> None:
    import torch

    torch.set_num_threads(max(torch.get_num_threads() // jobs, 1))
    multiprocessing.set_start_method("fork", force=True)  # for the training loop's own loaders
    # cuDNN's attention makes a plan for every new shape, which short runs never earn back.
    torch.backends.cuda.enable_cudnn_sdp(False)

"""Run independent trainings side by side."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor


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

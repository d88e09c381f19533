"""Run a job in worker processes on this machine."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from eeqa.encoders.onnx import usable_cores
from eeqa.errors import EeqaError
from eeqa.jobs.chunks import extract_chunk, run_in_chunks
from eeqa.jobs.job import Job, Runner
from eeqa.jobs.worker_start import start_worker


@contextmanager
def process_runner(job: Job, workers: int) -> Iterator[Runner]:
    threads = usable_cores() if os.environ.get("EEQA_THREADS") else max(usable_cores() // workers, 1)
    context = multiprocessing.get_context("spawn")  # onnxruntime's threads do not survive a fork
    watched, lifeline = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, start_worker, (threads, watched))
    try:
        yield partial(
            run_in_chunks,
            submit=lambda chunk: pool.submit(extract_chunk, job, chunk),
            workers=lambda: workers,
        )
    except BrokenProcessPool as error:
        raise EeqaError("A worker process died, perhaps for want of memory. Try fewer --workers.") from error
    finally:
        lifeline.close()
        pool.shutdown()

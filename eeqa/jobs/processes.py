"""Run a job in worker processes on this machine."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection, wait
from threading import Thread

from eeqa.encoders.onnx import usable_cores
from eeqa.errors import EeqaError
from eeqa.jobs.chunks import extract_chunk, run_in_chunks
from eeqa.jobs.job import Job, Runner


@contextmanager
def process_runner(job: Job, workers: int) -> Iterator[Runner]:
    threads = usable_cores() if os.environ.get("EEQA_THREADS") else max(usable_cores() // workers, 1)
    context = multiprocessing.get_context("spawn")  # onnxruntime's threads do not survive a fork
    watched, lifeline = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (threads, watched))
    try:
        yield partial(run_in_chunks, submit=partial(pool.submit, extract_chunk, job), workers=lambda: workers)
    except BrokenProcessPool as error:
        raise EeqaError("A worker process died, perhaps for want of memory. Try fewer --workers.") from error
    finally:
        lifeline.close()
        pool.shutdown()


def _start_worker(threads: int, watched: Connection) -> None:
    os.environ["EEQA_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent answers it
    Thread(target=_exit_once_closed, args=[watched], daemon=True).start()


def _exit_once_closed(watched: Connection) -> None:
    """The pipe closes when the job ends or the parent is killed, so no worker is ever left behind."""
    wait([watched])
    os._exit(0)

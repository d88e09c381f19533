"""Run a job on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from uuid import uuid4

from eeqa.errors import EeqaError, needs_extra
from eeqa.jobs.chunks import Pending, extract_chunk, run_in_chunks
from eeqa.jobs.job import Job, Runner

with needs_extra("cluster", "--scheduler"):
    from distributed import Client, KilledWorker

CONNECT_SECONDS = 10


@contextmanager
def cluster_runner(job: Job, address: str, say: Callable[[str], None]) -> Iterator[Runner]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs the errors that it also raises
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EeqaError(
            f"Cannot reach a Dask scheduler at {address!r}: {error}. Give its address as tcp://HOST:PORT."
        ) from error

    def submit(chunk: bytes) -> Pending:
        # In a partial, the job is pickled whole, where Dask would search it for tasks.
        return client.submit(partial(extract_chunk, job), chunk, key=f"eeqa-{uuid4().hex}")

    def workers() -> int:
        return sum(client.nthreads().values())

    try:
        with client:
            if not workers():
                say(f"Waiting for a worker to join {address}.")
            yield partial(run_in_chunks, submit=submit, workers=workers)
    except KilledWorker as error:
        raise EeqaError("Several workers died on the same documents. Give them more memory.") from error
    except (CancelledError, ConnectionError) as error:
        raise EeqaError(f"Lost the Dask scheduler at {address}. Start it again.") from error

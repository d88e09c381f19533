"""Run a job on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from uuid import uuid4

from eeqa.document import Document
from eeqa.errors import EeqaError, needs_extra
from eeqa.jobs.chunks import Pending, extract_chunk, run_in_chunks
from eeqa.jobs.job import Job, Runner

with needs_extra("cluster", "--scheduler"):
    from distributed import Client, KilledWorker
    from distributed.comm import get_address_host_port

CONNECT_SECONDS = 10


@contextmanager
def cluster_runner(job: Job, address: str, say: Callable[[str], None]) -> Iterator[Runner]:
    def submit(chunk: bytes) -> Pending:
        # In a partial, the job is pickled whole, where Dask would search it for tasks.
        return client.submit(partial(extract_chunk, job), chunk, key=f"eeqa-{uuid4().hex}")

    def workers() -> int:
        return sum(client.nthreads().values())

    def run(documents: Iterable[Document]) -> Iterator[str]:
        try:
            if not workers():
                say(f"Waiting for a worker to join {address}.")
            yield from run_in_chunks(documents, submit, workers)
        except EeqaError:
            raise
        except KilledWorker as error:
            raise EeqaError("Several workers died on the same documents. Give them more memory.") from error
        except Exception as error:  # Dask's errors share no base, and a worker's may be of any kind
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise EeqaError(
                f"The cluster at {address} failed ({cause}). "
                "Check that the scheduler is running, and that every machine has the same eeqa."
            ) from error

    with _connect(address) as client:
        yield run


def _connect(address: str) -> Client:
    # Dask would also print a traceback for each error that it raises.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # a client that is given a malformed address hangs at exit
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EeqaError(
            f"Cannot reach a Dask scheduler at {address!r}: {str(error).rstrip('.')}. "
            "Give its address as tcp://HOST:PORT."
        ) from error

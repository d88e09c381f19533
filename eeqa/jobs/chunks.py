"""Share documents out among workers, a chunk at a time, and put the results back in order."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Lock
from typing import Protocol

from eeqa.document import Document
from eeqa.errors import ModelError
from eeqa.extractor import Extractor
from eeqa.formats import to_line
from eeqa.jobs.job import Job, differences
from eeqa.loading import load

# In bytes. Chunks start small, so that a short job reaches every worker, and grow until batches are full.
FIRST_CHUNK, LARGEST_CHUNK = 8_000, 400_000
CHUNKS_PER_WORKER = 3  # in flight: one running, and enough behind it to cover for a slow neighbour

_loaded: dict[str, Extractor] = {}
_loading = Lock()


class Pending(Protocol):
    def result(self) -> bytes: ...


def run_in_chunks(
    documents: Iterable[Document], submit: Callable[[bytes], Pending], workers: Callable[[], int]
) -> Iterator[str]:
    """`workers` is asked afresh each time, since a cluster may grow or shrink."""
    in_flight: deque[Pending] = deque()
    for chunk in _chunks(documents):
        in_flight.append(submit(chunk))
        while len(in_flight) >= CHUNKS_PER_WORKER * max(workers(), 1):
            yield from in_flight.popleft().result().decode().split("\n")
    while in_flight:
        yield from in_flight.popleft().result().decode().split("\n")


def extract_chunk(job: Job, chunk: bytes) -> bytes:
    """What a worker runs: from JSON Lines to JSON Lines."""
    documents = (json.loads(line) for line in chunk.split(b"\n"))
    return "\n".join(map(to_line, _extractor(job).pipe(documents))).encode()


def _chunks(documents: Iterable[Document]) -> Iterator[bytes]:
    lines: list[bytes] = []
    size, limit = 0, FIRST_CHUNK
    for document in documents:
        lines.append(to_line(document).encode())
        size += len(lines[-1])
        if size >= limit:
            yield b"\n".join(lines)
            lines, size, limit = [], 0, min(limit * 3 // 2, LARGEST_CHUNK)
    if lines:
        yield b"\n".join(lines)


def _extractor(job: Job) -> Extractor:
    """Loaded once per worker process, and kept until a different job comes."""
    key = json.dumps(job.fingerprint)
    with _loading:
        if key not in _loaded:
            _loaded.clear()
            extractor = load(**job.options)
            if changed := differences(job.fingerprint, Job.of(extractor, job.options).fingerprint):
                raise ModelError(
                    f"A worker differs from this machine in {changed}. Install the same on both."
                )
            _loaded[key] = extractor
        return _loaded[key]

"""One worker thread runs the model. Requests that arrive while it is busy share its next batch."""

from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import SimpleQueue
from threading import Thread

from eeqa.document import Document
from eeqa.extractor import Extractor


@dataclass(slots=True)
class Job:
    extractor: Extractor
    texts: list[str]
    future: Future[list[Document]] = field(default_factory=Future)


class Batcher:
    """Its queue has no bound of its own: eeqa.web.admission limits what may reach it."""

    def __init__(self) -> None:
        self.batches = 0
        self.texts = 0
        self._queue: SimpleQueue[Job] = SimpleQueue()
        Thread(target=self._work, name="eeqa-batcher", daemon=True).start()

    @property
    def queued(self) -> int:
        return self._queue.qsize()

    def submit(self, extractor: Extractor, texts: list[str]) -> Future[list[Document]]:
        """Cancel the future to drop the texts that have not been started."""
        job = Job(extractor, texts)
        self._queue.put(job)
        return job.future

    def _work(self) -> None:
        while True:
            for jobs in self._waiting():
                self._run(jobs)
                jobs.clear()  # or an idle server would hold on to its last texts and results

    def _waiting(self) -> list[list[Job]]:
        """Wait for a job. Return all there are by then, grouped by extractor, short ones first."""
        jobs = [self._queue.get()]
        jobs += (self._queue.get() for _ in range(self.queued))
        groups: dict[int, list[Job]] = {}
        for job in sorted(jobs, key=lambda job: sum(map(len, job.texts))):
            groups.setdefault(id(job.extractor), []).append(job)
        return list(groups.values())

    def _run(self, jobs: list[Job]) -> None:
        self.batches += 1
        try:
            documents = jobs[0].extractor.pipe(self._texts(jobs))
            for job in jobs:
                found = list(islice(documents, len(job.texts)))
                with suppress(InvalidStateError):  # cancelled meanwhile
                    job.future.set_result(found)
        except Exception as error:
            if len(jobs) == 1:
                with suppress(InvalidStateError):
                    jobs[0].future.set_exception(error)
                return
            for job in jobs:  # one by one, so that only the request at fault fails
                if not job.future.done():
                    self._run([job])

    def _texts(self, jobs: list[Job]) -> Iterator[str]:
        for job in jobs:
            for text in job.texts:
                self.texts += not job.future.cancelled()
                yield "" if job.future.cancelled() else text

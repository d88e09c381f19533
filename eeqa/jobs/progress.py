"""Progress on standard error: a bar on a terminal, or a line now and then in a log."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread, get_ident

from eeqa.document import Document
from eeqa.errors import EeqaError

QUIET_SECONDS = 1.0  # a short job shows nothing, and pays for nothing
BAR_SECONDS, LOG_SECONDS = 0.25, 30.0


class Progress:
    """Counts documents, and weighs them by their characters to tell the time left."""

    def __init__(self) -> None:
        self.documents = self.size = 0
        self.total: int | None = None
        self._waiting: deque[int] = deque()
        self._start = (time.monotonic(), 0, 0)

    def skip(self, document: Document) -> None:
        """Count a document that an earlier run finished. It has no part in the rate."""
        self.documents += 1
        self.size += _weight(document)
        self._start = (time.monotonic(), self.documents, self.size)

    def begin(self, document: Document) -> Document:
        self._waiting.append(_weight(document))
        return document

    def finish(self, line: str) -> str:
        self.documents += 1
        self.size += self._waiting.popleft()
        return line

    def describe(self) -> str:
        since, documents, size = self._start
        seconds = time.monotonic() - since
        parts = [f"{self.documents:,} documents"]
        if self.size > size and seconds:
            parts.append(f"{(self.documents - documents) / seconds:,.1f} a second")
            if self.total:
                left = max(self.total - self.size, 0) * seconds / (self.size - size)
                parts.append(f"{timedelta(seconds=round(left))} left")
        return ", ".join(parts)

    @contextmanager
    def shown(self, read_again: Callable[[], Iterable[Document]]) -> Iterator[None]:
        """A second reading of the input, beside the job, finds the total: no result waits for it."""
        ended = Event()
        show = self._draw_bar if sys.stderr.isatty() else self._log
        Thread(target=self._measure, args=[read_again, ended], daemon=True).start()
        display = Thread(target=show, args=[ended], daemon=True)
        display.start()
        try:
            yield
        finally:
            ended.set()
            display.join()

    def _measure(self, read_again: Callable[[], Iterable[Document]], ended: Event) -> None:
        if not ended.wait(QUIET_SECONDS if sys.stderr.isatty() else LOG_SECONDS / 2):
            # The job meets the same warnings and faults, and reports them.
            this_thread = get_ident()
            logging.getLogger("eeqa").addFilter(lambda record: record.thread != this_thread)
            with suppress(EeqaError, OSError):
                self.total = sum(map(_weight, read_again())) or None

    def _log(self, ended: Event) -> None:
        while not ended.wait(LOG_SECONDS):
            print(self.describe(), file=sys.stderr)

    def _draw_bar(self, ended: Event) -> None:
        if ended.wait(QUIET_SECONDS):
            return
        from rich import console, progress

        with progress.Progress(
            progress.BarColumn(24),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.description}"),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task(self.describe(), total=None)
            while not ended.wait(BAR_SECONDS):
                bar.update(task, description=self.describe(), completed=self.size, total=self.total)
                bar.refresh()


def _weight(document: Document) -> int:
    return len(document.text) + 1

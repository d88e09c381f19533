"""The results so far of a job that writes a file, kept beside it so that a stopped job can carry on.

The first line is the job's fingerprint. Each later line is a digest and one document's result. The digest
covers both the input and the result, so one check finds changed input, a torn line and a damaged disk alike,
and it works for standard input too.
"""

import hashlib
import json
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from eeqa.document import Document
from eeqa.errors import EeqaError
from eeqa.formats import to_line
from eeqa.jobs.job import Runner, differences

MAGIC = b"eeqa unfinished job "
DIGEST = 64  # hexadecimal digits


class Journal:
    def __init__(self, file: BinaryIO, fingerprint: dict[str, str], say: Callable[[str], None]) -> None:
        self._file, self._say = file, say
        header, found = MAGIC + json.dumps(fingerprint).encode() + b"\n", file.readline()
        if not MAGIC.startswith(found[: len(MAGIC)]):
            raise EeqaError(f"{file.name} is in the way of this job's progress file. Move it, or change -o.")
        if found != header:
            if changed := _changes(fingerprint, found):
                say(f"Starting again: {changed} changed since the unfinished run.")
            self._keep(0)
            file.write(header)
        self.start = len(header)  # of the results

    def skip_finished(
        self, documents: Iterator[Document], skipped: Callable[[Document], None]
    ) -> Iterator[Document]:
        """Pass over the documents whose results are here already, and return the others."""
        size, finished = self._file.seek(self.start), 0
        for entry in self._file:
            if not entry.endswith(b"\n"):
                break
            document = next(documents, None)
            if document is None or entry != _entry(_input_digest(document), entry[DIGEST:-1]):
                self._say(f"The input differs from the unfinished run's at document {finished + 1:,}.")
                documents = chain([document] if document else [], documents)
                break
            size += len(entry)
            finished += 1
            skipped(document)
        self._keep(size)
        if finished:
            self._say(f"Carrying on after document {finished:,}.")
        return documents

    def record(self, run: Runner, documents: Iterable[Document]) -> Iterator[str]:
        """Run the documents, and save each result before passing it on."""
        digests: deque[bytes] = deque()

        def noted(document: Document) -> Document:
            digests.append(_input_digest(document))
            return document

        for line in run(map(noted, documents)):
            self._file.write(_entry(digests.popleft(), line.encode()))
            self._file.flush()
            yield line

    def lines(self) -> Iterator[bytes]:
        self._file.seek(self.start)
        return (entry[DIGEST:] for entry in self._file)

    def _keep(self, size: int) -> None:
        self._file.seek(size)
        self._file.truncate()


@contextmanager
def open_journal(output: Path, fingerprint: dict[str, str], say: Callable[[str], None]) -> Iterator[Journal]:
    """The output's journal, which is removed once the block has run to its end."""
    path = Path(f"{os.path.normpath(output.absolute())}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    except OSError as error:
        raise EeqaError(f"{output} cannot be written: {error.strerror}.") from error
    journal = None
    try:
        with path.open("r+b") as file:
            _lock(file, output)
            journal = Journal(file, fingerprint, say)
            yield journal
    except (EeqaError, OSError, KeyboardInterrupt) as error:
        if isinstance(error, OSError):
            error.filename = error.filename or str(path)
        if journal and path.stat().st_size <= journal.start:
            path.unlink()
        elif journal:
            error.add_note(f"The work so far is in {path.name}, and the same command will carry on from it.")
        raise
    path.unlink()


def _lock(file: BinaryIO, output: Path) -> None:
    """The system drops this lock when its process ends, however it ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EeqaError(f"Another eeqa run is writing {output}. Wait for it, or change -o.") from None


def _changes(fingerprint: dict[str, str], header: bytes) -> str:
    try:
        return differences(fingerprint, json.loads(header[len(MAGIC) :]))
    except ValueError:  # empty or cut short, so there is nothing to lose
        return ""


def _input_digest(document: Document) -> bytes:
    return hashlib.sha256(to_line(document).encode()).digest()


def _entry(input_digest: bytes, result: bytes) -> bytes:
    return hashlib.sha256(input_digest + result).hexdigest().encode() + result + b"\n"

"""A job from end to end: choose where it runs, and where its results go."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import EeqaError
from eeqa.extractor import Extractor
from eeqa.formats import check_output, to_line, write_documents
from eeqa.formats.choosing import is_special, writer_for
from eeqa.formats.streams import STDIO
from eeqa.formats.terminal import print_table
from eeqa.jobs.job import Job, Runner
from eeqa.jobs.journal import open_journal
from eeqa.jobs.progress import Progress
from eeqa.jobs.source import Source
from eeqa.loading import load


@dataclass(kw_only=True)
class Run:
    source: Source
    output: Path
    format: str | None = None
    options: dict[str, Any]  # for eeqa.load
    workers: int = 1
    scheduler: str | None = None
    say: Callable[[str], None]

    def execute(self) -> None:
        if self.format is None and self.output == STDIO:
            self.format = "table" if sys.stdout.isatty() else "jsonl"
        self._check_output()
        if self.output == STDIO or is_special(self.output):
            self._stream()
        else:
            self._save()

    @cached_property
    def extractor(self) -> Extractor:
        """Loaded here even when workers do the work, to check the options before they start."""
        options = dict(self.options)
        if self.scheduler is not None or self.workers > 1:
            options["device"] = "cpu"
        return load(**options)

    @cached_property
    def job(self) -> Job:
        return Job.of(self.extractor, self.options)

    def runner(self) -> AbstractContextManager[Runner]:
        if self.scheduler is not None:
            from eeqa.jobs.cluster import cluster_runner

            return cluster_runner(self.job, self.scheduler, self.say)
        if self.workers > 1:
            from eeqa.jobs.processes import process_runner

            return process_runner(self.job, self.workers)
        pipe = self.extractor.pipe
        return nullcontext(lambda documents: map(to_line, pipe(documents)))

    def _check_output(self) -> None:
        """Refuse now what would otherwise fail, or do harm, after hours of work."""
        writer_for(self.output, self.format)
        settings = [self.options[name] for name in ("model", "schema", "questions") if self.options.get(name)]
        # `eeqa run a.jsonl >> a.jsonl` would read its own results without end.
        check_output("/dev/stdout" if self.output == STDIO else self.output, [*self.source.paths, *settings])
        if self.output != STDIO and self.output.is_dir() and any(self.output.iterdir()):
            raise EeqaError(f"{self.output} is a folder that holds files. Choose a new name for the output.")

    def _stream(self) -> None:
        progress = Progress()
        # Results on a terminal show the progress themselves, and a bar would be drawn over them.
        on_terminal = self.output == STDIO and sys.stdout.isatty()
        with self.runner() as run, nullcontext() if on_terminal else progress.shown(self.source.read_again):
            lines = map(progress.finish, run(map(progress.begin, self.source)))
            if (self.output, self.format) == (STDIO, "table"):
                print_table(_documents(lines))
            elif (self.output, self.format) == (STDIO, "jsonl"):
                for line in lines:
                    sys.stdout.buffer.write(f"{line}\n".encode())
                    sys.stdout.buffer.flush()
            else:
                self._write(lines)

    def _save(self) -> None:
        """Every format is written from the finished journal, so an unbroken run and a resumed one agree."""
        progress = Progress()
        with open_journal(self.output, self.job.fingerprint, self.say) as journal:
            with self.runner() as run, progress.shown(self.source.read_again):
                remaining = journal.skip_finished(iter(self.source), progress.skip)
                for line in journal.record(run, map(progress.begin, remaining)):
                    progress.finish(line)
            # Nothing could be read, so an earlier result is worth more than an empty one.
            if progress.documents or not self.source.bad_records:
                self._write(journal.lines())
                if sys.stderr.isatty():
                    self.say(f"Wrote {self.output}. Documents: {progress.documents:,}.")

    def _write(self, lines: Iterable[str | bytes]) -> None:
        for note in write_documents(_documents(lines), self.output, self.format, self.extractor.schema):
            self.say(note)


def _documents(lines: Iterable[str | bytes]) -> Iterator[Document]:
    return (Document.from_record(json.loads(line)) for line in lines)

"""Long jobs: stopping and carrying on, worker processes, and a Dask cluster."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import psutil
import pytest

from eeqa.document import Document
from eeqa.errors import EeqaError, ModelError
from eeqa.formats import ReadOptions, to_line
from eeqa.formats.choosing import able_to
from eeqa.jobs.chunks import CHUNKS_PER_WORKER, extract_chunk, run_in_chunks
from eeqa.jobs.job import Job, differences
from eeqa.jobs.journal import open_journal
from eeqa.jobs.running import Run
from eeqa.jobs.source import Source
from eeqa.models.folder import BUILT_IN, TOKENIZER

# The padding makes many chunks out of little work for the model.
RECORDS = [
    {"id": n, "text": f"Police arrested {n + 2} men in Paris \U0001f693 on Monday.", "padding": "x" * 5000}
    for n in range(120)
]
LINES = [json.dumps(record) + "\n" for record in RECORDS]


@pytest.fixture(scope="module")
def unbroken(extractor):
    return "".join(to_line(document) + "\n" for document in extractor.pipe(RECORDS))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(LINES))
    return tmp_path / "in.jsonl"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


def journal_of(output):
    return output.with_name(output.name + ".partial")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def midway(output, *options):
    """A job that has saved some results, and waits for the last of its input."""
    with started(
        "eeqa", "run", "-o", output, *options, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as job:
        job.stdin.writelines(LINES[:80])
        job.stdin.flush()
        wait_until(lambda: journal_of(output).exists() and journal_of(output).read_bytes().count(b"\n") > 1)
        yield job


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_job_carries_on(cli, source, output, unbroken, stop, status):
    with midway(output, "--workers", 2) as job:
        children = psutil.Process(job.pid).children()
        (os.killpg if stop == signal.SIGINT else os.kill)(job.pid, stop)
        assert job.wait() == status and "Traceback" not in job.stderr.read()
    wait_until(lambda: all(map(is_gone, children)))
    assert not output.exists()
    done = cli("run", source, "-o", output)
    assert "Carrying on" in done.stderr and output.read_text() == unbroken
    assert sorted(output.parent.iterdir()) == [source, output]


def test_a_full_disk_is_one_line_and_the_job_carries_on(cli, source, output, unbroken):
    done = cli(
        "run",
        source,
        "-o",
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2),
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "carry on" in done.stderr
    assert not output.exists()
    done = cli("run", source, "-o", output, "--workers", 2)
    assert "Carrying on" in done.stderr and output.read_text() == unbroken


def test_a_dead_worker_process_is_one_line(output):
    with midway(output, "--workers", 2) as job:
        next(
            each for each in psutil.Process(job.pid).children() if "spawn_main" in str(each.cmdline())
        ).kill()
        _, errors = job.communicate("".join(LINES[80:]))
    assert job.returncode == 1 and "worker process died" in errors and "Traceback" not in errors


class Stopping:
    """An extractor that is interrupted after two documents."""

    def __init__(self, extractor):
        self.extractor = extractor

    def __getattr__(self, name):
        return getattr(self.extractor, name)

    def pipe(self, documents):
        results = self.extractor.pipe(documents)
        yield from (next(results), next(results))
        raise KeyboardInterrupt


@pytest.fixture
def run_here(extractor, source):
    """Run a small job in this process, and return its messages."""
    source.write_text("".join(LINES[:4]))

    def run(output, *, stop=False, format=None, **options):
        said = []
        documents = Source([source], ReadOptions(), said.append)
        job = Run(
            source=documents,
            output=output,
            format=format,
            options={"model": "builtin"} | options,
            say=said.append,
        )
        job.extractor = Stopping(replace(extractor, **options)) if stop else replace(extractor, **options)
        with suppress(KeyboardInterrupt):
            job.execute()
        return " ".join(said)

    return run


def contents(path):
    """What an output holds. Archives are opened, since they also record when they were made."""
    if path.is_dir():
        return {each.name: contents(each) for each in path.iterdir()}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            return {name: book.read(name) for name in book.namelist() if name != "docProps/core.xml"}
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


@pytest.mark.parametrize("format", [*able_to("write"), None])
def test_every_format_resumes_to_the_same_file(run_here, tmp_path, format):
    unbroken, resumed = (tmp_path / folder / (format or "out.jsonl.gz") for folder in ("unbroken", "resumed"))
    run_here(unbroken, format=format)
    run_here(resumed, format=format, stop=True)
    assert not resumed.exists()
    assert "after document 2" in run_here(resumed, format=format)
    assert contents(resumed) == contents(unbroken)


@pytest.mark.parametrize("numbers", [[0, 9, 2, 3], [0], [], [0, 1, 2, 3, 4]])
def test_changed_input_is_noticed(run_here, source, output, unbroken, numbers):
    run_here(output, stop=True)
    source.write_text("".join(LINES[n] for n in numbers))
    assert ("input differs" in run_here(output)) == (numbers[:2] != [0, 1])
    assert output.read_text().splitlines() == [unbroken.splitlines()[n] for n in numbers]


def test_changed_options_start_the_job_again(run_here, output, unbroken):
    run_here(output, stop=True, min_score=1.0)
    assert "the options changed" in run_here(output)
    assert unbroken.startswith(output.read_text())


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:9], lambda b: b.replace(b"Paris", b"Turin")]
)
def test_a_damaged_journal_is_not_trusted(run_here, output, unbroken, damage):
    run_here(output, stop=True)
    journal_of(output).write_bytes(damage(journal_of(output).read_bytes()))
    run_here(output)
    assert output.read_text().splitlines() == unbroken.splitlines()[:4]


def test_a_changed_model_or_question_is_noticed(extractor, tmp_path):
    def fingerprint(model, extractor=extractor):
        return Job.of(extractor, {"model": str(model)}).fingerprint

    copy, before = shutil.copytree(BUILT_IN, tmp_path / "model"), fingerprint("builtin")
    assert fingerprint(copy) == before
    (copy / TOKENIZER).write_bytes((copy / TOKENIZER).read_bytes().replace(b"paris", b"parsi"))
    assert differences(before, fingerprint(copy)) == "the model"
    reworded = replace(extractor, strategy=lambda kind, role: "Who?")
    assert differences(before, fingerprint("builtin", reworded)) == "the schema or questions"


def test_two_jobs_cannot_share_an_output(run_here, output):
    with open_journal(output, {}, print), pytest.raises(EeqaError, match="Another eeqa run"):
        run_here(output)


def test_someone_elses_partial_file_is_left_alone(run_here, output):
    journal_of(output).write_text("my notes")
    with pytest.raises(EeqaError, match="in the way"):
        run_here(output)
    assert journal_of(output).read_text() == "my notes"


def test_work_in_flight_is_bounded():
    submitted = []

    def submit(chunk):
        submitted.append(Future())
        submitted[-1].set_result(chunk)
        return submitted[-1]

    next(run_in_chunks(iter(lambda: Document("x" * 1000), None), submit, lambda: 2))
    assert len(submitted) == 2 * CHUNKS_PER_WORKER


def test_a_worker_with_another_model_refuses(extractor):
    job = Job.of(extractor, {"model": "builtin"})
    with pytest.raises(ModelError, match="differs from this machine in the model"):
        extract_chunk(replace(job, fingerprint=job.fingerprint | {"model": "another"}), LINES[0].encode())


def test_a_cluster_gives_the_same_file_though_a_worker_is_killed(output, unbroken, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")  # how long the dead one is tried
    contact = tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    local += ["--scheduler-file", contact]
    with ExitStack() as stack:
        scheduler = stack.enter_context(started("dask", "scheduler", "--port", 0, *local))
        command = ["dask", "worker", "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path, *local]
        workers = [stack.enter_context(started(*command)) for _ in range(2)]
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        job = stack.enter_context(midway(output, "--scheduler", address))

        sockets = [
            each for one in (scheduler, *workers, job) for each in psutil.Process(one.pid).net_connections()
        ]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        wait_until(lambda: any(client.has_what().values()))
        holder = next(worker for worker, results in client.has_what().items() if results)
        pid = client.run(os.getpid)[holder]
        next(worker for worker in workers if worker.pid == pid).kill()  # its results are lost with it
        _, errors = job.communicate("".join(LINES[80:]), timeout=120)
    assert job.returncode == 0, errors
    assert output.read_text() == unbroken

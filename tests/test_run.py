import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from eeqa.document import Document
from eeqa.jobs.progress import Progress
from eeqa.jobs.source import STORY

TEXT = "Police arrested two men in Paris on Monday."
RUN = [sys.executable, "-m", "eeqa", "run"]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def news(tmp_path):
    path = tmp_path / "news.jsonl"
    path.write_text(json.dumps({"id": "a", "text": TEXT, "source": "wire"}) + "\n")
    return path


def on_a_terminal(*arguments, feed=None):
    """What the terminal shows. `feed` is given the process and what has been shown so far."""
    screen, device = pty.openpty()
    stdin, shown = subprocess.PIPE if feed else device, b""
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*RUN, *arguments], stdin=stdin, stdout=device, stderr=device, env=environment
    ) as job:
        os.close(device)
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
                if feed:
                    feed(job, shown)
    os.close(screen)
    assert job.returncode == 0, shown
    return shown.decode()


def test_no_input_runs_the_story_and_says_so(cli):
    done = cli("run", "--strategy", "guideline", "--decoder", "rust")
    [story] = records(done.stdout)
    assert story["text"] == STORY.read_text() and story["events"]
    assert "bundled" in done.stderr and done.returncode == 0


def test_a_terminal_gets_the_table():
    shown = on_a_terminal()
    assert "Arrest-Jail" in shown and '"trigger"' not in shown


def test_a_slow_job_shows_a_bar(tmp_path):
    def close_once_shown(job, shown):
        if b"0 documents" in shown:
            job.stdin.close()

    assert "Wrote" in on_a_terminal("-o", tmp_path / "out.jsonl", feed=close_once_shown)


def test_time_left_goes_by_characters_and_leaves_out_an_earlier_run(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0)
    progress = Progress()
    progress.total = 2000
    progress.skip(Document("x" * 999))
    progress.begin(Document("x" * 99))
    progress.finish("")
    monkeypatch.setattr("time.monotonic", lambda: 10)
    assert progress.describe() == "2 documents, 0.1 a second, 0:01:30 left"


def test_files_folders_and_standard_input_come_out_in_order(cli, extractor, news, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "b.txt").write_text("Bolt hired Bob.")
    done = cli("run", news, tmp_path / "folder", "-", input="Ann resigned.")
    first, *others = records(done.stdout)
    assert first == extractor(json.loads(news.read_text())).to_record()
    assert [record["text"] for record in others] == ["Bolt hired Bob.", "Ann resigned."]
    assert (done.returncode, done.stderr) == (0, "")


def test_an_empty_pipe_is_not_the_story(cli):
    done = cli("run", input="")
    assert done.returncode == 0 and not any(record["events"] for record in records(done.stdout))


def test_a_bad_record_is_named_and_the_rest_finish(cli, news, tmp_path):
    news.write_text(news.read_text() + "{broken\n" + news.read_text())
    done = cli("run", news, "-o", tmp_path / "out.jsonl")
    assert done.returncode == 1 and f"{news}:2" in done.stderr
    assert len(records((tmp_path / "out.jsonl").read_text())) == 2
    assert not (tmp_path / "out.jsonl.partial").exists()


def test_unreadable_input_leaves_an_earlier_result_alone(cli, news, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"caf\xe9")
    before = news.read_bytes()
    assert cli("run", tmp_path / "bad.txt", "-o", news).returncode == 1
    assert news.read_bytes() == before


def test_output_never_overwrites_an_input(cli, news):
    before = news.read_bytes()
    assert "also an input" in cli("run", news.parent, "-o", news).stderr
    with news.open("ab") as appended:
        assert subprocess.run([*RUN, news], stdout=appended, stderr=subprocess.DEVNULL).returncode == 1
    assert news.read_bytes() == before


def test_a_closed_pipe_ends_quietly(news):
    with subprocess.Popen([*RUN, news], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gives_one_line(news):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*RUN, news], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--decoder", "fast"], "python, rust"),
        (["--scheduler", "", "-o", "out.jsonl"], "tcp://HOST:PORT"),
        (["-o", "out.xyz"], ".jsonl"),
        (["--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "not both"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(cli, news, options, message):
    done = cli("run", news, *options, cwd=news.parent)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr
    assert list(news.parent.iterdir()) == [news]


def test_output_never_replaces_the_text_of_a_brat_input(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Ann resigned.")
    (tmp_path / "a.ann").write_text("")
    result = cli("run", tmp_path / "a.ann", "-o", tmp_path / "a.txt", "--format", "jsonl")
    assert "also an input" in result.stderr
    assert (tmp_path / "a.txt").read_text() == "Ann resigned."

"""The command line, the Python API and the server, on input of every shape."""

import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import cycle

import psutil
import pytest
from corpus import count_words
from figures import seconds
from launching import EEQA, post, run_eeqa, serving

CLIENTS, MINUTE = 32, 60
SHAPES = {
    "one sentence": lambda corpus: [corpus.sentence],
    "one article": lambda corpus: [corpus.article],
    "many tiny documents": lambda corpus: corpus.short_documents(corpus.scaled(1000)),
    "one huge document": lambda corpus: ["\n\n".join(corpus.first_articles(60_000))],
}


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def test_help(once, figures):
    figures.add(
        "eeqa --help", once(lambda: min(run_eeqa("--help") for _ in range(5))).seconds, " s", at_most=0.2
    )


def test_bundled_story(once, figures):
    run = partial(run_eeqa, "run", "--strategy", "guideline", "--decoder", "rust", "--format", "table")
    figures.add(
        "The bundled story, start to exit",
        once(lambda: min(run() for _ in range(3))).seconds,
        " s",
        at_most=1.5,
    )


def test_first_result(once, figures, corpus):
    command = [*EEQA, "run", corpus.save("articles", corpus.articles)]

    def wait_for_one():
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            taken = time.perf_counter() - start
            process.kill()
        return taken

    figures.add(
        "First result of a long job", once(lambda: min(wait_for_one() for _ in range(3))), " s", at_most=1
    )


def test_warm_sentence(once, figures, extractor, corpus):
    sentences = corpus.short_documents(corpus.scaled(300))
    times = once(lambda: sorted(1e3 * seconds(partial(extractor, each), 2) for each in sentences))
    detail = f"the median of {len(times)}; 95% take under {times[int(0.95 * len(times))]:.1f} ms"
    figures.add("One warm sentence", statistics.median(times), " ms", at_most=15, detail=detail)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_surface(once, figures, extractor, server, corpus, shape):
    texts = SHAPES[shape](corpus)
    rounds = 5 if count_words(texts) < 2000 else 1
    output, answers, documents = corpus.folder / "shape.jsonl", [], []
    command = min(run_eeqa("run", corpus.save("source", texts), "-o", output) for _ in range(rounds)).seconds
    python = once(seconds, lambda: documents.append(list(extractor.pipe(texts))), rounds)
    body = {"texts": texts} if len(texts) > 1 else {"text": texts[0]}
    with closing(server.connect()) as connection:
        served = seconds(lambda: answers.append(post(connection, body)), rounds)

    for surface, taken in [("command line", command), ("server", served)]:
        detail = f"{count_words(texts):,} words: {taken * 1e3:,.0f} ms against {python * 1e3:,.0f} ms"
        figures.add(f"Time for {shape}, {surface} against Python", taken / python, detail=detail)
    found = sum(len(document.events) for document in documents[0])
    assert found == output.read_bytes().count(b'"arguments":') == answers[0].count(b'"arguments":')


def test_server_under_load(once, figures, corpus, whole_run, size):
    """Each client posts an article at a time. Any answer but 200 fails the test."""
    duration, articles = max(MINUTE * size, 2), cycle(corpus.articles)

    def client(server, deadline):
        words = 0
        with closing(server.connect()) as connection:
            while time.perf_counter() < deadline:
                text = next(articles)
                assert json.loads(post(connection, {"text": text}))["text"] == text
                words += count_words([text])
        return words

    def load(server):
        start, process = time.perf_counter(), psutil.Process(server.pid)
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(client, server, start + duration) for _ in range(CLIENTS)]
            memory = []
            for _ in range(30):
                time.sleep(duration / 30)
                memory.append(process.memory_info().rss / 1e6)
        rate = sum(each.result() for each in clients) / (time.perf_counter() - start)
        return rate, max(memory[:10]), max(memory[-10:])

    with serving() as fresh:
        rate, early, late = once(load, fresh)
    share, detail = 100 * rate * whole_run.seconds / corpus.words, f"{CLIENTS} clients for {duration:.0f} s"
    figures.add("Server's throughput against the command line", share, "%", at_least=70, detail=detail)
    detail = f"{late:.0f} MB against {early:.0f} MB"
    figures.add("Server's memory, last third against first", late / early, at_most=1.1, detail=detail)

"""What the benchmarks share: their text, the run that most figures are compared with, and the summary."""

import pytest
from corpus import Corpus
from figures import Figures
from launching import run_eeqa

import eeqa
from eeqa import _decode

FIGURES = Figures()


def pytest_addoption(parser):
    parser.addoption("--size", type=float, default=1.0, help="Scale the work. Marks are only held from 1 up.")


def pytest_configure(config):
    config.option.benchmark_quiet = True  # seconds mean little alone; --benchmark-json still has them


def pytest_terminal_summary(terminalreporter):
    for line in FIGURES.table():
        terminalreporter.write_line(line)


@pytest.fixture(scope="session", autouse=True)
def release_build():
    if _decode.DEBUG_BUILD:
        pytest.exit("The Rust extension is a debug build. Rebuild it: maturin develop --release", 1)


@pytest.fixture(scope="session")
def size(pytestconfig):
    return pytestconfig.getoption("size")


@pytest.fixture
def figures(size):
    """A test records all its figures first, so that one miss does not hide the others."""
    FIGURES.enforced = size >= 1
    return FIGURES


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    before = len(FIGURES.rows)
    result = yield
    if missed := [" ".join(row) for row in FIGURES.rows[before:] if row.verdict == "MISSED"]:
        pytest.fail("\n".join(missed), pytrace=False)
    return result


@pytest.fixture
def once(benchmark):
    """Run the test's subject under pytest-benchmark, and give back what it returns."""
    return lambda work, *arguments: benchmark.pedantic(work, arguments)


@pytest.fixture(scope="session")
def corpus(size, tmp_path_factory):
    corpus = Corpus(size, tmp_path_factory.mktemp("bench"))
    FIGURES.notes.append(f"Text: {corpus.name}; {len(corpus.articles):,} articles, {corpus.words:,} words.")
    return corpus


@pytest.fixture(scope="session")
def extractor():
    return eeqa.load()


@pytest.fixture(scope="session")
def whole_run(corpus):
    """Raw text in, file written, start-up included: the better of two."""
    source = corpus.save("articles", corpus.articles)
    return min(run_eeqa("run", source, "-o", corpus.folder / "events.jsonl") for _ in range(2))


@pytest.fixture(scope="session")
def one_sentence_run(corpus):
    source = corpus.save("sentence", [corpus.sentence])
    return min(run_eeqa("run", source) for _ in range(5))

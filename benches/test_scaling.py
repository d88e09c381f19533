"""How time and memory grow with the text, the schema and document-level inference."""

from dataclasses import replace
from functools import partial

import pytest
from figures import seconds
from launching import run_eeqa

import eeqa
from eeqa import registry
from eeqa.errors import ModelError
from eeqa.schema import Schema
from eeqa.schemas.files import load_schema

FIVE = ("Conflict.Attack", "Life.Die", "Movement.Transport", "Contact.Meet", "Justice.Arrest-Jail")


def run_tenfold(corpus, texts, tenfold):
    sources = corpus.save("small", texts), corpus.save("large", tenfold)
    return [run_eeqa("run", source, "-o", corpus.folder / "scaled.jsonl") for source in sources]


def add_growth(figures, name, small, large):
    detail = f"{large.seconds:.1f} s against {small.seconds:.1f} s"
    figures.add(f"Time for {name}", large.seconds / small.seconds, at_most=11, detail=detail)
    figures.add(f"Peak memory for {name}", large.megabytes, " MB", at_most=500)


def test_memory_of_a_whole_run(figures, whole_run):
    figures.add("Peak memory of a whole run", whole_run.megabytes, " MB", at_most=500)


def test_ten_times_the_documents(once, figures, corpus):
    texts = corpus.short_documents(corpus.scaled(1000), sentences=2)
    small, large = once(run_tenfold, corpus, texts, texts * 10)
    add_growth(figures, "ten times the documents", small, large)
    name = f"Memory for {10 * len(texts):,} documents against {len(texts):,}"
    figures.add(name, large.megabytes / small.megabytes, at_most=1.1)


def test_ten_times_one_document(once, figures, corpus):
    text = "\n\n".join(corpus.first_articles(18_000))
    add_growth(
        figures,
        "one document ten times as long",
        *once(run_tenfold, corpus, [text], ["\n\n".join([text] * 10)]),
    )


def race(one, other, texts):
    """The two extractors' best times, taken in turn so that both meet the same noise."""
    rounds = [[seconds(partial(list, each.pipe(texts))) for each in (one, other)] for _ in range(3)]
    return [min(times) for times in zip(*rounds, strict=True)]


class OnlyFive:
    """Keeps the same events whatever else the schema holds, so that only its size is timed."""

    def revise_triggers(self, draft):
        for candidate in draft.candidates:
            candidate.kept = candidate.event.type in FIVE and candidate.event.score >= 0.5

    def revise_arguments(self, draft):
        pass


def test_many_types(once, figures, extractor, corpus):
    five = {name: extractor.schema.types[name] for name in FIVE}
    known = five | {
        name: kind
        for each in ("ace2005", "casie", "geneva")
        for name, kind in load_schema(each).types.items()
    }
    few, many = (
        replace(extractor, schema=Schema("bench", types), inferencer=OnlyFive())
        for types in (five, dict(list(known.items())[:150]))
    )
    assert len(many.schema.types) == 150
    texts = corpus.first_articles(15_000)
    counts = [sum(len(document.events) for document in each.pipe(texts)) for each in (many, few)]
    slow, fast = once(race, many, few, texts)
    detail = f"{counts[0]} and {counts[1]} events found"
    figures.add("Time for 150 types against 5", slow / fast, at_most=1.3, detail=detail)


@pytest.mark.parametrize("name", sorted(registry.components("inferencers").keys() - {"none"}))
def test_inferencer(once, figures, corpus, name):
    texts = corpus.first_articles(15_000)
    try:
        inferring = eeqa.load(inferencer=name)
    except ModelError as error:
        pytest.skip(str(error))
    slow, fast = once(race, inferring, eeqa.load(inferencer="none"), texts)
    figures.add(f"Time with the {name} inferencer against none", slow / fast, at_most=1.1)

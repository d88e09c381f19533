"""A whole run against BERT-base, the paper's schedule and the processor's limit, and where its time goes."""

from contextlib import nullcontext
from dataclasses import replace
from itertools import cycle
from time import perf_counter

import pytest
from baselines import Bert, int8_operations_per_second
from figures import seconds
from launching import run_eeqa

from eeqa.encoders.onnx import usable_cores
from eeqa.formats import ReadOptions, read_labelled, to_line
from eeqa.jobs.running import Run
from eeqa.jobs.source import Source
from eeqa.text.sentences import split_sentences
from eeqa.text.words import split_words


class Stopwatch:
    """Stands in for a component, and adds up the time spent in its methods."""

    def __init__(self, component):
        self.component, self.seconds = component, 0.0

    def __getattr__(self, name):
        def timed(*arguments, **options):
            start = perf_counter()
            result = getattr(self.component, name)(*arguments, **options)
            self.seconds += perf_counter() - start
            return result

        return timed


@pytest.fixture(scope="module")
def bert():
    return Bert()


@pytest.fixture(scope="module")
def asked(corpus, extractor, whole_run):
    """For each event that the run found: its sentence, its trigger and its questions."""
    found = []
    for document in read_labelled(corpus.folder / "events.jsonl"):
        sentences = list(split_sentences(document.text))
        for event in document.events:
            start, end = next(each for each in sentences if event.trigger.start < each[1])
            kind = extractor.schema.types[event.type]
            questions = [extractor.strategy(kind, role) for role in kind.roles]
            found.append((document.text[start:end], event.trigger.text, questions))
    assert found, "the model found no events, so the run's time means nothing"
    return found


def compare(figures, name, estimate, run, at_least=None):
    taken, share = estimate
    detail = f"{taken:,.0f} s (timed on {share:.1%} of its tokens, and scaled) against {run.seconds:.1f} s"
    figures.add(name, taken / run.seconds, at_least=at_least, detail=detail)


def paper_passes(corpus, asked):
    """A trigger pass per sentence, and an argument pass per role. The two encoders have the same shape."""
    return [("verb", sentence) for sentence in corpus.sentences] + [
        (f"{question.rstrip('?')} in {trigger}?", sentence)
        for sentence, trigger, questions in asked
        for question in questions
    ]


def test_against_one_bare_pass(once, figures, bert, corpus, whole_run):
    estimate = once(lambda: bert.estimate(corpus.sentences, batch_size=32, sample=corpus.scaled(40_000)))
    compare(figures, "Speed against one bare BERT-base pass", estimate, whole_run, at_least=6)
    rate = len(corpus.articles) / whole_run.seconds
    figures.add(
        "Articles a second", rate, "", detail=f"{corpus.words / whole_run.seconds:,.0f} words a second"
    )


def test_against_the_paper_well_batched(once, figures, bert, corpus, asked, whole_run):
    passes = paper_passes(corpus, asked)
    estimate = once(lambda: bert.estimate(passes, batch_size=32, sample=corpus.scaled(30_000)))
    compare(figures, "Speed against the paper's schedule, well batched", estimate, whole_run, at_least=35)


def test_against_the_paper_as_its_authors_ran_it(once, figures, bert, corpus, asked, whole_run):
    passes = paper_passes(corpus, asked)
    estimate = once(lambda: bert.estimate(passes, batch_size=8, positions=180, sample=corpus.scaled(10_000)))
    compare(figures, "Speed against the paper's schedule, padded to 180", estimate, whole_run, at_least=35)


def test_against_the_int8_limit(once, figures, extractor, corpus, asked, whole_run):
    def pieces(sentence):
        return len(extractor.encoder.vocabulary.encode(split_words(sentence)).ids)

    shape = extractor.manifest.network
    rows = shape["trigger_layers"] * sum(map(pieces, corpus.sentences))
    upper_layers = shape["layers"] - shape["shared_layers"]
    rows += upper_layers * sum(pieces(sentence) + len(questions) for sentence, _, questions in asked)
    operations = rows * 2 * shape["width"] * (4 * shape["width"] + 2 * shape["inner"])
    peak = once(int8_operations_per_second)
    detail = f"the layers' weight products alone take {operations / peak:.1f} s at {peak / 1e9:,.0f} GOP/s"
    figures.add(
        "Share of the processor's int8 rate", 100 * operations / peak / whole_run.seconds, "%", detail=detail
    )


def in_process(kind, corpus, extractor):
    """The job of `eeqa run`, around the given extractor."""
    source = Source([corpus.save("articles", corpus.articles)], ReadOptions(), print)
    run = kind(source=source, output=corpus.folder / "here.jsonl", options={"model": "builtin"}, say=print)
    run.extractor = extractor
    return run


def test_where_the_time_goes(once, figures, extractor, corpus, one_sentence_run):
    encoder, decoder, inferencer = map(
        Stopwatch, [extractor.encoder, extractor.decoder, extractor.inferencer]
    )
    watched = replace(extractor, encoder=encoder, decoder=decoder, inferencer=inferencer)
    run = in_process(Run, corpus, watched)
    total = once(seconds, run.execute) + one_sentence_run.seconds
    detail = f"of {total:.1f} s, with {one_sentence_run.seconds:.2f} s of start-up"
    figures.add(
        "All that is not the encoder", 100 - 100 * encoder.seconds / total, "%", at_most=15, detail=detail
    )
    figures.add("The span decoder's part", 100 * decoder.seconds / total, "%", at_most=2)
    figures.add("The inferencer's part", 100 * inferencer.seconds / total, "%")


def test_two_workers(once, figures, corpus, whole_run):
    output = corpus.folder / "two-workers.jsonl"
    cost = once(run_eeqa, "run", corpus.save("articles", corpus.articles), "-o", output, "--workers", 2)
    figures.add("Speed of --workers 2 against one process", whole_run.seconds / cost.seconds)
    assert output.read_bytes() == (corpus.folder / "events.jsonl").read_bytes()


def test_ten_million_articles(once, figures, extractor, corpus, whole_run):
    """With the results known beforehand, all that is left is the work that no cluster can share."""
    finished = (corpus.folder / "events.jsonl").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    results = cycle(finished)

    class Coordinator(Run):
        def runner(self):
            return nullcontext(lambda documents: (next(results) for _ in map(to_line, documents)))

    run = in_process(Coordinator, corpus, extractor)
    assert run.job  # worked out once per command, so it has no part in a rate
    bound = len(finished) / once(seconds, run.execute)
    hours = 1e7 / len(finished) * whole_run.seconds * usable_cores() / 3600
    detail = f"one command can feed at most {bound:,.0f} articles a second"
    figures.add("Core-hours for 10 million articles", hours, "", detail=detail)

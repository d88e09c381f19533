import tracemalloc
from dataclasses import replace

import pytest

from eeqa import Document, Event, Span
from eeqa.draft import Candidate
from eeqa.formats import read_labelled
from eeqa.schemas.sampling import sample

ARREST = "Justice.Arrest-Jail"
NAMES = ["Ann", "Bob", "Carl", "Dana", "Emma", "Fred", "Gina", "Hugo"]
STORIES = [
    Document(f"😀 The sky over {name} was blue. Police arrested {name} in Paris. It was a mild day.", id=name)
    for name in NAMES
]


def texts(documents):
    return [document.text for document in documents]


def test_picks_have_guesses_and_the_test_sample_is_apart(extractor):
    found = sample(extractor, STORIES * 2, per_type=3, test_size=4)
    everything = texts(found.to_label + found.test)
    assert len(set(everything)) == len(everything)
    assert (found.counts[ARREST], len(found.test)) == (3, 4)
    assert not any(document.events for document in found.test)
    assert any(event.arguments for document in found.to_label for event in document.events)
    for document in found.to_label:
        assert document.events
        assert Document.from_record(document.to_record()) == document  # which checks every offset
        source = document.meta["sample"]
        assert STORIES[NAMES.index(source["document"])].text.startswith(document.text, source["start"])


def test_the_test_sample_depends_only_on_the_text_and_the_seed(extractor):
    first = sample(extractor, STORIES, test_size=3).test
    other = replace(extractor, types=frozenset({"Life.Die"}))
    assert texts(sample(other, STORIES[::-1], per_type=1, test_size=3).test) == texts(first)
    assert texts(sample(extractor, STORIES, test_size=3, seed=1).test) != texts(first)


def test_a_second_round_repeats_nothing_and_the_test_takes_half_at_most(extractor):
    first = sample(extractor, STORIES, per_type=1, test_size=3)
    done = first.to_label + first.test
    second = sample(extractor, STORIES, exclude=done)
    assert not {*texts(done)} & {*texts(second.to_label + second.test)}
    assert len(second.test) == (2 * len(NAMES) + 1 - len(done)) // 2


class FirstWord:
    """An inferencer that offers each document's first word as a trigger, with the score in its meta."""

    def revise_triggers(self, draft):
        word = draft.document.text.split()[0]
        event = Event(ARREST, Span(word, 0, len(word)), score=draft.document.meta["score"])
        draft.candidates = [Candidate(event, kept=False)]

    def revise_arguments(self, draft):
        pass


@pytest.fixture
def scripted(extractor):
    return replace(extractor, inferencer=FirstWord())


def test_doubtful_and_varied_triggers_come_first(scripted):
    scores = {"Held 1": 0.7, "Held 2": 0.68, "Held 3": 0.66, "Nabbed 4": 0.3, "Jailed 5": 1.0, "Blue 6": 0.03}
    documents = [Document(text, meta={"score": score}) for text, score in scores.items()]
    found = sample(scripted, documents, per_type=3, test_size=0)
    guesses = [(each.text, [event.score for event in each.events]) for each in found.to_label]
    assert guesses == [("Held 1", [0.7]), ("Jailed 5", [1.0]), ("Nabbed 4", [0.3])]


def test_memory_does_not_grow_with_the_text(scripted, monkeypatch):
    monkeypatch.setattr("eeqa.text.passages.GROUP_WORDS", 250)

    def peak(count):
        documents = (Document(f"Held {n}", meta={"score": 0.5, "pad": bytes(20_000)}) for n in range(count))
        tracemalloc.start()
        sample(scripted, documents, per_type=2, test_size=2)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(250) * 1.5 > peak(1000)


def test_the_command_writes_both_files_once(cli, tmp_path):
    source, output = tmp_path / "news.txt", tmp_path / "round.jsonl"
    source.write_text("\n\n".join(texts(STORIES)), encoding="utf-8")
    arguments = ("sample", source, "-o", output, "--types", ARREST, "--per-type", 2)
    result = cli(*arguments, "--test-size", 3)
    assert result.returncode == 0, result.stderr
    assert [len(read_labelled(path)) for path in (output, tmp_path / "round-test.jsonl")] == [2, 3]
    assert "may hold your labels" in cli(*arguments).stderr
    assert "kept apart" in cli(*arguments, "--test", output).stderr


def test_the_command_in_a_pipe_names_bad_records_and_short_types(cli):
    result = cli("sample", "-", "--types", ARREST, input='{"text": "Police arrested Ann."}\n{"text": 3}\n')
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 1)
    assert "stdin:2: " in result.stderr
    assert f"Fewer than 10 sentences for {ARREST} (1)" in result.stderr

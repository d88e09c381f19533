"""What the shipped model must get right. None of these sentences is in its training data."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import eeqa
from eeqa.evaluation.scores import score
from eeqa.formats import read_labelled
from eeqa.models.folder import BUILT_IN
from eeqa.protocols import Query
from eeqa.text.windows import split_windows

STORIES = [
    "Police arrested two men in Lyon on Monday.",
    "A car bomb killed at least 17 people in Mosul. The wounded were flown to Baghdad.",
    "Nordvik bought the mill for $40 million, and its founder resigned.",
    "The weather was mild.",
    "Troops shelled the town, and thousands of residents fled to the coast on Friday.",
]


def arguments(event):
    return {(argument.role, argument.text) for argument in event.arguments}


def test_twin_events_keep_their_own_arguments(extractor):
    first, second = extractor("Acme hired Ann in Paris, and Bolt hired Bob in Rome.").events
    assert arguments(first) == {("Entity", "Acme"), ("Person", "Ann"), ("Place", "Paris")}
    assert arguments(second) == {("Entity", "Bolt"), ("Person", "Bob"), ("Place", "Rome")}


def test_a_list_gives_an_argument_per_member(extractor):
    (event,) = extractor("Ann, Bob, Cy, Di and Ed were arrested.").events
    assert [argument.text for argument in event.arguments] == ["Ann", "Bob", "Cy", "Di", "Ed"]
    (event,) = extractor("Talks between Washington and Pyongyang began.").events
    assert arguments(event) == {("Entity", "Washington"), ("Entity", "Pyongyang")}


def test_a_trigger_may_have_two_words(extractor):
    assert [event.trigger.text for event in extractor("The CEO stepped down.").events] == ["stepped down"]


@pytest.mark.parametrize(
    ("text", "status"),
    [("He was arrested.", "actual"), ("He was not arrested.", "negated"), ("He may be arrested.", "other")],
)
def test_status(extractor, text, status):
    assert [event.status for event in extractor(text).events] == [status]


def test_a_head_comes_with_its_phrase(extractor):
    (event,) = extractor("The storm killed at least 17 people.").events
    (victim,) = [argument for argument in event.arguments if argument.role == "Victim"]
    assert (victim.text, victim.phrase.text) == ("people", "at least 17 people")


@pytest.mark.parametrize("strategy", ["role", "wh", "guideline"])
def test_swapping_two_questions_swaps_their_answers(strategy):
    extractor = eeqa.load(strategy=strategy)
    other = {"Attacker": "Target", "Target": "Attacker"}

    def swapped(event_type, role):
        roles = {each.name: each for each in event_type.roles}
        return extractor.strategy(event_type, roles[other.get(role.name, role.name)])

    text = "Rebels attacked the convoy."
    assert arguments(extractor(text).events[0]) == {("Attacker", "Rebels"), ("Target", "convoy")}
    (event,) = replace(extractor, strategy=swapped)(text).events
    assert arguments(event) == {("Target", "Rebels"), ("Attacker", "convoy")}


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("😀 Police 🚓arrested🚓 Maria👍🏽 in Lyon.", "Maria"),
        ("[SEP] Police arrested Maria in Lyon [SEP].", "Maria"),
        ("Police arrested Jose\u0301 in Lyon.", "Jose\u0301"),
        ("東京の報道。 Police arrested Maria in Lyon.", "Maria"),
        ("Police\u00a0arrested\u200bMaria\u00a0in Lyon.", "Maria"),
        ("News\r\n\r\nPolice arrested\r\nMaria in Lyon.\r\n", "Maria"),
    ],
)
def test_offsets_hold_beside_odd_characters(extractor, text, person):
    (event,) = extractor(text).events
    assert event.trigger.text == "arrested"
    assert arguments(event) == {("Agent", "Police"), ("Person", person), ("Place", "Lyon")}
    for span in (event.trigger, *event.arguments, *(argument.phrase for argument in event.arguments)):
        assert text[span.start : span.end] == span.text


@pytest.mark.parametrize("text", ["", " \n\t", "😀", "\u200b"])
def test_empty_input_gives_no_events(extractor, text):
    assert extractor(text).events == []


@pytest.mark.parametrize("position", [0, 44, 45, 46, 47, 48, 1486, 2993])
def test_a_text_with_no_full_stop_gives_each_event_once(extractor, position):
    words = ["the", "sky", "over", "the", "green", "valley", "was", "calm", "that", "spring"] * 300
    words[position : position + 7] = ["and", "police", "arrested", "Maria", "Lopez", "in", "Lyon"]
    (event,) = extractor(" ".join(words)).events
    assert event.trigger.text == "arrested"
    assert ("Person", "Maria Lopez") in arguments(event)


def test_events_do_not_depend_on_the_rest_of_the_batch(extractor):
    alone = [extractor(text) for text in STORIES]
    assert list(extractor.pipe(STORIES * 20)) == alone * 20


def test_pipe_is_lazy(extractor):
    def endless():
        while True:
            yield STORIES[0]

    assert next(extractor.pipe(endless())).events


def test_both_decoders_give_the_same_events(extractor):
    assert list(eeqa.load(decoder="python").pipe(STORIES)) == list(extractor.pipe(STORIES))


def test_torch_and_onnx_agree(extractor):
    windows = [window for text in STORIES for window in split_windows(eeqa.Document(text))]
    types = list(extractor.schema.types.values())
    queries = [Query(window, 1, 1, ("Who acted?", "Where?"), "head") for window in windows]
    encoders = extractor.encoder, eeqa.load(encoder="torch").encoder
    for ours, theirs in zip(*(encoder.score_triggers(windows, types) for encoder in encoders), strict=True):
        np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=0.12)
    for ours, theirs in zip(*(encoder.score_arguments(queries) for encoder in encoders), strict=True):
        assert np.abs(ours.start - theirs.start).mean() < 0.3
        assert np.abs(ours.pair - theirs.pair).mean() < 0.1 * np.abs(theirs.pair).mean()


def test_labels_in_the_input_change_no_prediction(extractor):
    labelled = extractor(STORIES[1])
    labelled.events = labelled.events[:1]
    assert extractor(labelled).events == extractor(STORIES[1]).events


def test_types_narrow_the_result_and_change_nothing_else(extractor):
    deaths = [event for event in extractor(STORIES[1]).events if event.type == "Life.Die"]
    assert deaths
    assert eeqa.load(types=["Life.Die"])(STORIES[1]).events == deaths


@pytest.mark.parametrize(
    ("option", "known"),
    [
        ("strategy", "guideline"),
        ("decoder", "rust"),
        ("encoder", "onnx"),
        ("inferencer", "none"),
        ("schema", "ace2005"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(option, known):
    with pytest.raises(eeqa.EeqaError, match=known):
        eeqa.load(**{option: "nonesuch"})


@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors", "tokenizer.json", "read.onnx"])
@pytest.mark.parametrize("damage", ["missing", "cut off"])
def test_a_damaged_model_gives_one_line(cli, tmp_path, name, damage):
    folder = shutil.copytree(BUILT_IN, tmp_path / "model")
    if damage == "missing":
        (folder / name).unlink()
    else:
        (folder / name).write_bytes((BUILT_IN / name).read_bytes()[:1000])
    result = cli("run", "--model", folder, input="Ann resigned.")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert name in line


def test_the_model_is_small_and_extraction_needs_no_torch():
    assert sum(path.stat().st_size for path in BUILT_IN.iterdir()) <= 40_000_000
    code = "import eeqa, json, sys; eeqa.load()('Ann resigned.'); print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"torch", "transformers", "sklearn"} & set(modules)


@pytest.mark.parametrize(("name", "triggers", "arguments"), [("dev", 0.84, 0.70), ("balanced", 0.93, 0.85)])
def test_accuracy_from_raw_text(extractor, shared_data, name, triggers, arguments):
    gold = read_labelled(shared_data / "news" / f"{name}.jsonl")
    counts = score(zip(gold, extractor.pipe(document.text for document in gold), strict=True))
    assert counts["TC"].f1 >= triggers
    assert counts["AC+"].f1 >= arguments

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

import eeqa
from eeqa.document import Argument, Document, Event, Span
from eeqa.draft import Answer, Candidate, Draft
from eeqa.errors import ModelError
from eeqa.evaluation.scores import score
from eeqa.inference.choice import load_inferencer
from eeqa.inference.consistency import Consistency
from eeqa.inference.cross_event import CrossEvent, PaperCrossEvent
from eeqa.inference.examples import Examples
from eeqa.inference.fitting import fit_inferencers, winner
from eeqa.inference.linking import Linker
from eeqa.inference.tables import Settings, event_table
from eeqa.models.folder import Manifest
from eeqa.schema import EventType, Role, Schema

ROLES = {
    "Travel": (),
    "Quit": (),
    "Hire": (),
    "Shop": (),
    "Attack": ("Attacker", "Target"),
    "Die": ("Victim",),
    "Arrest": ("Person",),
}
SCHEMA = Schema("toy", {name: EventType(name, roles=tuple(map(Role, each))) for name, each in ROLES.items()})
OTHER = Schema("other", {"Recall": EventType("Recall")})


def draft_of(*sentences, min_score=None):
    """Each sentence is (text, trigger, {type: score}, {(role, words): score}, gold type, gold role)."""
    text, ranges, candidates, gold = "", [], [], []
    for words, trigger, types, roles, *labels in sentences:
        start = len(text)
        text += words + " "
        ranges.append((start, len(text) - 1))

        def span(part, start=start, text=text):
            return part, text.index(part, start), text.index(part, start) + len(part)

        for kind, odds in types.items():
            answers = [Answer(Argument(role, *span(part), p), p >= 0.5) for (role, part), p in roles.items()]
            candidates.append(Candidate(Event(kind, Span(*span(trigger)), score=odds), odds >= 0.5, answers))
        if labels:
            arguments = [Argument(role, *span(part)) for role, part in roles if role in labels[1:]]
            gold.append(Event(labels[0], Span(*span(trigger)), arguments))
    return Draft(Document(text, events=gold, sentences=ranges), SCHEMA, ranges, candidates, min_score)


def run(inferencer, draft):
    inferencer.revise_triggers(draft)
    Linker().link(draft)
    inferencer.revise_arguments(draft)
    draft.drop_below_min_score()
    return draft.events()


def story(leaving, fate, **options):
    """Whether "left" is a trip, and whether Ann attacks, shows only in the other sentences."""
    clue = {"Travel": ("He shopped.", "shopped", "Shop"), "Quit": ("They hired a boss.", "hired", "Hire")}[
        leaving
    ]
    word, kind, role, part = {
        "Target": ("died", "Die", "Victim", "Target"),
        "Attacker": ("surrendered", "Arrest", "Person", "Attacker"),
    }[fate]
    return draft_of(
        ("He left the company.", "left", {"Travel": 0.4, "Quit": 0.4}, {}, leaving),
        (*clue[:2], {clue[2]: 0.99}, {}, clue[2]),
        ("A bomb exploded near Ann Lee.", "exploded", {"Attack": 0.99},
         {("Attacker", "Ann Lee"): 0.4, ("Target", "Ann Lee"): 0.4}, "Attack", part),
        (f"Then Lee {word}.", word, {kind: 0.99}, {(role, "Lee"): 0.99}, kind, role),
        **options,
    )  # fmt: skip


@pytest.fixture(scope="module")
def states():
    generator = random.Random(0)

    def stories(count):
        drafts = [
            story(generator.choice(["Travel", "Quit"]), generator.choice(["Target", "Attacker"]))
            for _ in range(count)
        ]
        for draft in drafts:
            Linker().link(draft)
        return drafts

    examples = Examples(stories(30), stories(10), [draft.document for draft in stories(60)])
    return {kind: json.loads(json.dumps(kind().fit(examples))) for kind in (CrossEvent, PaperCrossEvent)}


@pytest.mark.parametrize("kind", [CrossEvent, PaperCrossEvent])
@pytest.mark.parametrize(("leaving", "clue"), [("Travel", "shopped"), ("Quit", "hired")])
@pytest.mark.parametrize(("fate", "there"), [("Target", "Victim"), ("Attacker", "Person")])
def test_other_events_settle_the_same_ambiguous_sentences(states, kind, leaving, clue, fate, there):
    left, sure, attack, _ = run(kind(states[kind]), story(leaving, fate))
    assert left.type == leaving and 0.5 < left.score < 1
    assert left.evidence | {"support": None} == {
        "inferencer": kind.name, "change": "added", "sentence_score": 0.4, "support": None,
    }  # fmt: skip
    assert left.evidence["support"][0]["trigger"]["text"] == clue
    assert (sure.score, sure.evidence) == (0.99, None)
    [argument] = attack.arguments
    assert argument.role == fate
    assert argument.evidence["support"][0]["argument"]["role"] == there


def test_the_papers_form_tags_a_word_that_was_no_candidate(states):
    draft = draft_of(("He left the company. They hired a boss.", "hired", {"Hire": 0.99}, {}))
    left, _ = run(PaperCrossEvent(states[PaperCrossEvent]), draft)
    assert (left.trigger.text, left.type) == ("left", "Quit")
    assert "sentence_score" not in left.evidence


def test_the_minimum_score_takes_the_place_of_the_tuned_cut(states):
    inferencer = CrossEvent(states[CrossEvent])
    left = run(inferencer, story("Quit", "Target"))[0]
    assert run(inferencer, story("Quit", "Target", min_score=left.score))[0].trigger.text == "left"
    assert run(inferencer, story("Quit", "Target", min_score=left.score + 0.001))[0].trigger.text != "left"


def test_nothing_leaks_between_documents(states):
    inferencer = CrossEvent(states[CrossEvent])
    first = run(inferencer, story("Quit", "Target"))
    run(inferencer, story("Travel", "Attacker"))
    assert run(inferencer, story("Quit", "Target")) == first


def test_a_conflict_stays_in_the_output_but_is_no_evidence():
    def fired(second):
        return draft_of(
            ("She fired him.", "fired", {"Quit": 0.98}, {}),
            ("She fires a gun.", "fires", {"Attack": second}, {}),
            ("She was firing.", "firing", {"Attack": 0.45, "Quit": 0.35}, {}),
        )

    table = event_table(fired(0.95), Settings())
    assert (list(table.conflicts), table.confident) == (["fire"], {})
    assert [event.type for event in run(Consistency(), fired(0.95))] == ["Quit", "Attack"]
    # With a clear margin there is one winner, and the word keeps its type.
    sure, added = run(Consistency(), fired(0.85))
    assert (sure.evidence, added.type, added.score, added.evidence["change"]) == (None, "Quit", 0.35, "added")


def test_an_entity_keeps_one_role_for_a_type():
    draft = draft_of(
        ("Ann Lee attacked.", "attacked", {"Attack": 0.99}, {("Attacker", "Ann Lee"): 0.99}),
        ("A raid by Lee.", "raid", {"Attack": 0.99}, {("Attacker", "Lee"): 0.4, ("Target", "Lee"): 0.55}),
    )
    [argument] = run(Consistency(), draft)[1].arguments
    assert (argument.role, argument.evidence["change"]) == ("Attacker", "relabelled")
    assert argument.evidence["support"][0]["argument"]["text"] == "Ann Lee"


def test_a_model_says_when_it_cannot_do_cross_event_inference(states):
    with pytest.raises(ModelError, match="no weights for the cross-event inferencer"):
        load_inferencer("cross-event", Manifest(SCHEMA), SCHEMA)
    fitted = Manifest(SCHEMA, inferencer_states={"cross-event": states[CrossEvent]})
    with pytest.raises(ModelError, match="none of the schema's event types"):
        load_inferencer("cross-event", fitted, OTHER)


def test_the_default_leaves_another_schema_alone(states):
    manifest = Manifest(
        SCHEMA, inferencer="cross-event", inferencer_states={"cross-event": states[CrossEvent]}
    )
    default = load_inferencer(None, manifest, OTHER)
    wider = replace(story("Quit", "Target"), schema=Schema("wider", SCHEMA.types | OTHER.types))
    assert not any(event.evidence for event in run(default, wider))
    assert run(default, story("Quit", "Target"))[0].type == "Quit"


def test_the_winner_loses_to_none_on_no_measure():
    none = {"TC": 0.8, "AC": 0.6, "AC+": 0.5}
    assert winner({"same": none, "none": none, "mixed": none | {"TC": 0.9, "AC": 0.59}}) == "none"
    assert winner({"none": none, "good": none | {"TC": 0.81}, "better": none | {"TC": 0.82}}) == "better"


def labelled(name):
    text = f"Police arrested {name} on Monday. A bomb killed two people in Paris. {name} left the company."
    triggers = {"arrested": "Justice.Arrest-Jail", "killed": "Life.Die", "left": "Personnel.End-Position"}
    events = [
        Event(kind, Span.of(text, text.index(word), text.index(word) + len(word)))
        for word, kind in triggers.items()
    ]
    events[0].arguments = [Argument("Person", name, 16, 16 + len(name))]
    return Document(text, events=events)


class Counting:
    def __init__(self, encoder):
        self.encoder, self.score_arguments, self.windows = encoder, encoder.score_arguments, 0

    def score_triggers(self, windows, types):
        self.windows += len(windows)
        return self.encoder.score_triggers(windows, types)


@pytest.mark.parametrize("kept_out", [0, 2])
def test_fitting_reads_each_sentence_once_and_reports_what_a_run_gets(extractor, kept_out):
    documents = [labelled(name) for name in ("Ann Lee", "Bob Ray", "Tom Fox", "Eva Kim")]
    held_out, dev = documents[:kept_out], documents[kept_out:]
    encoder = Counting(extractor.encoder)
    found, best, scores = fit_inferencers(replace(extractor, encoder=encoder), held_out, dev)
    assert encoder.windows <= 3 * len(documents)
    assert found.keys() >= {"consistency", "cross-event", "cross-event-paper"}
    assert all(scores[best][measure] >= scores["none"][measure] for measure in ("TC", "AC", "AC+"))
    manifest = replace(extractor.manifest, inferencer_states=json.loads(json.dumps(found)))
    for name in found:
        revising = replace(extractor, inferencer=load_inferencer(name, manifest, extractor.schema))
        assert score(zip(dev, revising.pipe(dev), strict=True))["AC"].f1 == pytest.approx(scores[name]["AC"])


def test_a_run_honours_the_minimum_score_and_needs_no_scikit_learn():
    document = eeqa.load(inferencer="consistency", min_score=0.6)(labelled("Ann Lee").text)
    assert document.events
    assert all(each.score >= 0.6 for event in document.events for each in (event, *event.arguments))
    code = "import sys, eeqa.inference.cross_event; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_stats(cli, tmp_path):
    fired = draft_of(
        ("She fired him.", "fired", {}, {}, "Quit"),
        ("Ann Lee fires.", "fires", {}, {("Attacker", "Ann Lee"): 1}, "Attack", "Attacker"),
        ("Lee attacked.", "attacked", {}, {("Attacker", "Lee"): 1}, "Attack", "Attacker"),
    )
    documents = [story("Quit", "Target").document, story("Travel", "Target").document, fired.document]
    path = tmp_path / "gold.jsonl"
    path.write_text("".join(json.dumps(document.to_record()) + "\n" for document in documents))
    found = json.loads(cli("stats", path, "--json").stdout)
    assert (found["documents"], found["events"], found["arguments"]) == (3, 11, 6)
    assert found["trigger_consistency"] == {"repeated": 1, "consistent": 0, "share": 0}
    assert found["role_consistency"] == {"repeated": 1, "consistent": 1, "share": 1}
    assert found["types"]["Attack"]["with"]["Die"] == pytest.approx(2 / 3)
    assert found["roles"]["Attack/Target"] == {"count": 2, "with": {"Die/Victim": 1}}
    assert "Die/Victim 100%" in cli("stats", path).stdout

    path.write_text('{"text": "No labels."}\n')
    refused = cli("stats", path)
    assert refused.returncode == 1 and "no events" in refused.stderr

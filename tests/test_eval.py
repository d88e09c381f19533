import itertools
import json
import random

import pytest
from click.testing import CliRunner

from eeqa.cli.eval import command
from eeqa.document import Argument, Document, Event, Span
from eeqa.errors import InputError
from eeqa.evaluation.curve import calibration, curve
from eeqa.evaluation.matching import head_word, tolerant_score
from eeqa.evaluation.mistakes import analyse
from eeqa.evaluation.pairing import pair_documents, select
from eeqa.evaluation.scores import MEASURES, Counts, score
from eeqa.evaluation.significance import intervals, paired_test
from eeqa.formats import write_documents

TEXT = "Acme hired the young chemist Ann in Paris, and Bolt recruited Bob. She was later arrested."


def span(words):
    return Span.of(TEXT, TEXT.index(words), TEXT.index(words) + len(words))


def event(kind, trigger, score=None, **roles):
    arguments = [
        Argument(role.rstrip("_"), words, span(words).start, span(words).end, score)
        for role, words in roles.items()
    ]
    return Event(kind, span(trigger), arguments, score=score)


def document(*events, id="a", **fields):
    return Document(TEXT, id=id, events=list(events), **fields)


GOLD = document(
    event("Hire", "hired", Employer="Acme", Person="Ann", Place="Paris"),
    event("Hire", "recruited", Employer="Bolt", Person="Bob"),
    event("Arrest", "arrested", Person="She"),
)


@pytest.fixture
def run(tmp_path):
    def run(gold, predicted, *options):
        paths = [tmp_path / "gold.jsonl", tmp_path / "predicted.jsonl"]
        write_documents(gold, paths[0])
        write_documents(predicted, paths[1])
        return CliRunner().invoke(command, [*map(str, paths), *map(str, options)])

    return run


def test_gold_against_itself_prints_exactly_the_six_measures(cli, tmp_path):
    write_documents([GOLD], tmp_path / "gold.jsonl")
    write_documents([GOLD], tmp_path / "brat", "brat")
    result = cli("eval", tmp_path / "gold.jsonl", tmp_path / "brat", "--json")
    assert json.loads(result.stdout) == {name: {"precision": 1, "recall": 1, "f1": 1} for name in MEASURES}


@pytest.mark.parametrize("match", [(), ("head", "phrase", "coreference")])
def test_a_duplicate_gets_nothing(match):
    once, twice = document(GOLD.events[0]), document(GOLD.events[0], GOLD.events[0])
    assert tolerant_score([(GOLD, twice)], match) == score([(GOLD, once)])


def test_each_measure_asks_for_what_it_says():
    predicted = document(
        event("Hire", "hired", Employer="Acme", Place="Ann", Person="Bob", Place_="Bolt"),
        event("Fire", "arrested", Person="She"),
    )
    found = score([(GOLD, predicted)])
    assert [found[name].correct for name in MEASURES] == [2, 1, 4, 2, 2, 1]
    assert (found["AC"].precision, found["AC"].recall) == (2 / 5, 2 / 6)


def test_documents_pair_in_any_order_and_without_ids():
    gold = [Document("One.", id=1), Document("Two.", id="b"), Document("Two.", id="c")]
    predicted = [Document("Two.", id="c"), Document("Two.", id="b"), Document("One.")]
    assert [other.id for _, other in pair_documents(gold, predicted)] == [None, "b", "c"]


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([], "1 of gold's 1 have no prediction"),
        ([Document(TEXT.replace("Ann", "Eve"), id="a")], "differ at character 29"),
        ([GOLD, Document("More.", id="b")], "'b'. Add --subset"),
        ([GOLD, GOLD], "repeated"),
    ],
)
def test_documents_that_do_not_match_are_named(predicted, message):
    with pytest.raises(InputError, match=message):
        pair_documents([GOLD], predicted)


def test_subset_ignores_other_predictions_but_not_missing_ones(run):
    other = Document("More.", id="b")
    assert json.loads(run([GOLD], [other, GOLD], "--subset", "--json").stdout)["AC+"]["f1"] == 1
    assert "no prediction" in str(run([GOLD, other], [GOLD], "--subset").exception)


def test_types_and_roles_narrow_both_sides(run):
    predicted = document(event("Hire", "hired", Person="Ann", Place="Bolt"), event("Fire", "arrested"))
    found = json.loads(run([GOLD], [predicted], "--json", "--types", "Hire", "--roles", "Person").stdout)
    assert found["TC"] == found["AC"] == {"precision": 1, "recall": 0.5, "f1": 2 / 3}
    assert "Arrest, Fire, Hire" in str(run([GOLD], [predicted], "--types", "Hrie").exception)
    assert "'Agent'" in run([GOLD], [predicted], "--roles", "Person,Agent").stderr


def test_gold_roles_are_pairs_of_type_and_role():
    predicted = document(event("Arrest", "arrested", Person="She", Place="Paris"), event("Fire", "hired"))
    found = score(select([(GOLD, predicted)], gold_roles=True))
    assert (found["TC"], found["AC"]) == (Counts(1, 1, 3), Counts(1, 1, 6))


def test_scores_by_type(run):
    found = json.loads(run([GOLD], [document(GOLD.events[2])], "--json", "--per-type").stdout)["types"]
    assert {name: (row["AC+"]["f1"], row["gold"]) for name, row in found.items()} == {
        "Arrest": (1, 1),
        "Hire": (0, 2),
    }


def test_another_spelling_is_pointed_out(run):
    assert "though gold has 'Hire'" in run([GOLD], [document(event("hire", "hired"))]).stderr


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("two men from Rome", "men"),
        ("Ann, who left", "Ann"),
        ("1,000 troops.", "troops"),
        ("the city's", "city"),
        ("his brother-in-law", "law"),
        ("in Paris", "Paris"),
        ("?!", "?!"),
    ],
)
def test_head_words(phrase, head):
    assert phrase[slice(*head_word(phrase, 0, len(phrase)))] == head


@pytest.mark.parametrize(
    ("guess", "rules"),
    [
        ("Ann", {"exact", "head", "phrase", "coreference"}),
        ("chemist Ann in Paris", {"head", "phrase"}),
        ("hired the young chemist Ann in Paris, and Bolt", {"head", "phrase"}),
        ("young chemist", {"phrase"}),
        ("hired the young", set()),
        ("She", {"coreference"}),
        ("Bob", set()),
    ],
)
def test_what_each_rule_forgives(guess, rules):
    chain = [(each.start, each.end) for each in map(span, ["Ann", "She"])]
    gold = document(event("Hire", "hired", Person="Ann"), coreference=[chain])
    gold.events[0].arguments[0].phrase = span("the young chemist Ann")
    pairs = [(gold, document(event("Hire", "hired", Person=guess)))]
    tried = ("exact", "head", "phrase", "coreference")
    assert {rule for rule in tried if tolerant_score(pairs, [rule])["AC+"].correct} == rules


def test_tolerant_credit_is_the_largest_one_to_one_matching():
    chance = random.Random(0)
    ranges = list(itertools.combinations(range(7), 2))
    for _ in range(200):
        right, guessed = chance.sample(ranges, 4), chance.sample(ranges, 4)
        gold, predicted = (
            document(Event("T", span("hired"), [Argument("R", TEXT[a:b], a, b) for a, b in side]))
            for side in (right, guessed)
        )
        best = max(
            sum((a - c) * (b - d) <= 0 for (a, b), (c, d) in zip(right, order, strict=True))
            for order in itertools.permutations(guessed)
        )
        assert tolerant_score([(gold, predicted)], ["phrase"])["AC"] == Counts(best, 4, 4)


def test_errors_are_sorted_by_kind():
    predicted = document(
        event("Hire", "hired", Person="chemist Ann", Place="Acme", Employer="Bob"),
        event("Fire", "recruited"),
        event("Arrest", "later arrested", Person="She"),
        event("Hire", "young"),
    )
    found = analyse([(GOLD, predicted)])
    shown = {
        level: {kind: [(case.gold, case.predicted) for case in cases] for kind, cases in kinds.items()}
        for level, kinds in found.items()
    }
    assert shown["triggers"] == {
        "missing": [],
        "spurious": [("", "Hire: young")],
        "wrong type": [("Hire: recruited", "Fire: recruited")],
        "boundary": [("Arrest: arrested", "Arrest: later arrested")],
    }
    assert shown["arguments"] == {
        "missing": [("Place: Paris", "")],
        "spurious": [("", "Employer: Bob")],
        "wrong role": [("Employer: Acme", "Place: Acme")],
        "boundary": [("Person: Ann", "Person: chemist Ann")],
    }
    assert [kind for kind, cases in found["sentences"].items() if cases] == ["exact", "fewer"]
    assert "Bolt [recruited] Bob" in found["triggers"]["wrong type"][0].context


def system(right, size=100):
    """Pairs in which the first `right` documents are found, and the others get the wrong type."""
    gold = document(event("Hire", "hired"))
    return [(gold, document(event("Hire" if n < right else "Fire", "hired"))) for n in range(size)]


def test_the_interval_is_the_binomial_one_and_repeats():
    found = intervals(system(50))
    assert found["TC"] == pytest.approx((0.402, 0.598), abs=0.015)
    assert found["TI"] == (1, 1)
    assert found == intervals(system(50))


def test_the_paired_test_is_the_sign_test_for_one_event_a_document():
    clear, slight = (paired_test(system(right), system(50))["TC"] for right in (70, 53))
    assert clear.p_value < 0.001 < clear.low < clear.difference == pytest.approx(0.2)
    assert slight.p_value == pytest.approx(2 / 2**3, abs=0.04)
    assert paired_test(system(50), system(50))["TC"] == (0, 0, 0, 1)
    with pytest.raises(ValueError, match="same gold"):
        paired_test(system(1, 2), system(1, 3))


def test_the_curve_trades_recall_for_precision():
    predicted = document(event("Hire", "hired", 0.9, Person="Ann"), event("Hire", "young", 0.3, Person="Bob"))
    found = curve([(GOLD, predicted)])
    assert [found[at]["TC"] for at in (0.3, 0.9, 0.95)] == [Counts(1, 2, 3), Counts(1, 1, 3), Counts(0, 0, 3)]
    with pytest.raises(InputError, match="needs a score"):
        curve([(GOLD, GOLD)])


def test_an_argument_is_judged_only_if_its_event_is_right():
    def pairs(trigger_score):
        for n in range(200):
            guess = event("Hire" if n % 2 else "Fire", "hired", 0.8, Person="Ann" if n % 5 else "Bob")
            guess.score = trigger_score
            yield GOLD, document(guess)

    honest, boastful = calibration([*pairs(0.5)]), calibration([*pairs(0.95)])
    assert honest["arguments"].bins == [(0.8, 0.9, 100, pytest.approx(0.8), 0.8)]
    assert honest["arguments"].calibrated and honest["triggers"].calibrated
    assert boastful["triggers"].error == pytest.approx(0.45)
    assert boastful["triggers"].calibrated is False
    assert calibration([*pairs(0.5)][:3])["triggers"].calibrated is None


def test_every_section_prints_and_escape_codes_stay_text(run, tmp_path):
    predicted = document(event("Hire", "hired", 0.9, Person="Ann"), event("\x1b[2J[bold]", "recruited", 0.4))
    options = ["--errors", "--curve", "--intervals", "--against", tmp_path / "gold.jsonl"]
    text = run([GOLD], [predicted], *options).stdout
    for heading in (
        "F1 by type",
        "95% interval",
        "Gain over",
        "Threshold",
        "Scores of arguments",
        "wrong type",
    ):
        assert heading in text
    assert "\\x1b[2J[bold]" in text and "\x1b" not in text
    found = json.loads(run([GOLD], [predicted], *options, "--json").stdout)
    assert [*found] == [*MEASURES, "intervals", "comparison", "curve", "calibration", "errors"]
    assert found["comparison"]["TC"]["difference"] == pytest.approx(-0.6)


def test_files_without_events_score_zero_with_a_warning(run):
    result = run([document()], [document()], "--errors", "--curve", "--intervals")
    assert result.exit_code == 0
    assert "Gold has no events" in result.stderr

import json
import subprocess
import sys

import lxml.html
from hypothesis import given, settings
from hypothesis import strategies as st

from eeqa.document import Argument, Document, Event, Span
from eeqa.evaluation.scores import score
from eeqa.web.findings import findings
from eeqa.web.marks import MAX_LAYERS, Mark, highlight

TEXT = '😀 Ann <b>&amp; 𝒳 left. Bob é\u0301 came. Then "Cy" ran.'
ranges = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2).map(sorted)
arguments = st.builds(
    lambda role, at: Argument(role, TEXT[at[0] : at[1]], *at), st.sampled_from("AB"), ranges
)
events = st.lists(
    st.builds(
        Event,
        st.sampled_from("XY"),
        (ranges | st.just([2, 5])).map(lambda at: Span.of(TEXT, *at)),
        st.lists(arguments | st.just(Argument("A", "Ann", 2, 5)), max_size=3),
    ),
    max_size=5,
)
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@seeded
@given(st.lists(ranges, max_size=MAX_LAYERS), st.sets(st.integers(1, len(TEXT) - 1), max_size=3))
def test_each_mark_covers_exactly_its_span_however_they_overlap(spans, cuts):
    marks = [Mark(start, end, f'data-n="{n}"') for n, (start, end) in enumerate(spans)]
    stretches = highlight(TEXT, marks, [*sorted(cuts), len(TEXT)])
    tree = lxml.etree.fromstring(f"<div><p>{'</p><p>'.join(stretches)}</p></div>")  # as XML: well nested
    assert "".join(tree.itertext()) == TEXT
    for n, (start, end) in enumerate(spans):
        assert "".join(tree.xpath(f'//mark[@data-n="{n}"]//text()')) == TEXT[start:end]


def test_the_page_grows_in_step_with_spans_that_all_cross():
    count = 1_000
    (html,) = highlight("a" * 2 * count, [Mark(n, count + n, "") for n in range(count)], [2 * count])
    assert html.count("<mark") <= MAX_LAYERS * count


@seeded
@given(events)
def test_a_notebook_shows_the_whole_text_and_every_event(events):
    tree = lxml.html.fromstring(Document(TEXT, events=events)._repr_html_())
    assert "".join(tree.xpath('//*[@class="eeqa-text"]//text()')) == TEXT
    assert len(tree.find_class("eeqa-card")) == len(events)
    assert not tree.xpath("//script")


@seeded
@given(events, events)
def test_outcomes_agree_with_the_scorer(right, guessed):
    gold, predicted = Document(TEXT, events=right), Document(TEXT, events=guessed)
    found, counts = findings(predicted, gold), score([(gold, predicted)])
    for measure, outcomes in (
        ("TC", [each.outcome for each in found]),
        ("AC+", [outcome for each in found for _, outcome in each.arguments]),
    ):
        correct, spurious, missed = map(outcomes.count, ("correct", "spurious", "missed"))
        assert type(counts[measure])(correct, correct + spurious, correct + missed) == counts[measure]


def test_roles_that_start_together_share_one_label():
    roles = [Argument("A", "Ann", 0, 3), Argument("B", "Ann", 0, 3), Argument("C", "Ann Lee", 0, 7)]
    document = Document("Ann Lee left.", events=[Event("Go", Span("left", 8, 12), roles)])
    assert sorted(lxml.html.fromstring(document._repr_html_()).xpath("//@data-label")) == ["", "A, B, C"]


def test_a_notebook_needs_no_extra():
    check = (
        "import sys, eeqa; eeqa.Document('a')._repr_html_(); print({'fastapi', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


GOOD = json.dumps({"text": "Ann left \ud800.", "events": [{"type": "Go", "trigger": {"start": 4, "end": 8}}]})


def test_a_bad_record_is_named_and_the_rest_are_shown(cli, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(f"{GOOD}\n{{oops\n{GOOD}\n")
    done = cli("view", source, "-o", tmp_path / "new" / "page.html")
    assert (done.returncode, f"{source}:2" in done.stderr) == (1, True)
    data = lxml.html.parse(tmp_path / "new" / "page.html").find('.//*[@id="data"]').text
    assert len(json.loads(data)) == 2


def test_the_page_never_overwrites_an_input(cli, tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text(GOOD)
    done = cli("view", "-", "--gold", gold, "-o", gold, input=GOOD)
    assert (done.returncode, "also an input" in done.stderr, gold.read_text()) == (1, True, GOOD)


def test_a_pipe_gets_the_page_and_gold_adds_scores(cli, tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text(GOOD)
    done = cli("view", "-", "--gold", gold, input=GOOD)
    assert (done.returncode, done.stderr) == (0, "")
    assert "TC F1 <b>100.0</b>" in done.stdout

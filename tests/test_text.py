import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eeqa import Document
from eeqa.models.folder import Model
from eeqa.text.passages import PASSAGE_WORDS, split_passages
from eeqa.text.pieces import POSITIONS
from eeqa.text.sentences import split_sentences
from eeqa.text.windows import split_windows
from eeqa.text.words import split_words, word_ranges

FRAGMENTS = [
    "Ann",
    " ",
    ". ",
    "\n",
    "\r\n",
    "\n\n",
    '"',
    "😀",
    "\u200b",
    "e\u0301",
    "東京",
    "\ud800",
    "\x1c",
    "x " * 70,
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=40).map("".join)


def sentences(text):
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("U.S.-led, $2.5", ["U", ".", "S", ".", "-", "led", ",", "$", "2", ".", "5"]),
        ("😀fired👍🏽Ann❤️", ["fired", "Ann"]),
        ("one\u200btwo\u00a0three", ["one", "two", "three"]),
        ("Jose\u0301 Zoë's", ["Jose\u0301", "Zoë", "'", "s"]),
        ("ar\u00adrested", ["ar\u00adrested"]),
        ("in東京now", ["in", "東", "京", "now"]),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


def test_a_headline_is_its_own_sentence():
    text = "Bank fined\nThe regulator fined the bank on Monday, and it will not appeal. Shares fell."
    assert sentences(text)[0] == "Bank fined"


@pytest.mark.parametrize("width", [30, 50, 72])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapping_changes_no_sentence(width, newline):
    text = (
        "Police in New York arrested John Smith and Mary Jones on Friday. They were freed in Albany later. "
        * 3
    )
    assert sentences(newline.join(textwrap.wrap(text, width))) == sentences(text)


def test_a_long_quotation_is_split():
    found = sentences('He said: "' + "We marched to the square and waited there. " * 30 + '"')
    assert len(found) >= 30


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts, st.sampled_from([0, 8]))
def test_every_word_is_owned_by_exactly_one_window(text, context):
    windows = split_windows(Document(text), context)
    owned = [(window.starts[n], window.ends[n]) for window in windows for n in window.core]
    assert owned == word_ranges(text)


def test_context_reaches_into_both_neighbours():
    windows = list(split_windows(Document("One went up. Two came down. Three stayed put."), context=2))
    assert windows[1].words == ["up", ".", "Two", "came", "down", ".", "Three", "stayed"]
    assert windows[1].core == range(2, 6)


def test_a_long_document_is_cut_into_passages_that_share_out_its_text():
    document = Document("They met in town today. " * (PASSAGE_WORDS // 2))
    passages = list(split_passages(document, 0))
    assert [passage.is_last for passage in passages] == [False, False, True]
    assert [passage.start for passage in passages] == [0, passages[0].end, passages[1].end]


def test_pieces_fit_the_encoder_and_hold_no_control_token():
    vocabulary = Model.open("builtin").vocabulary()
    pieces = vocabulary.encode(split_words("[SEP] [CLS] " + "xqzjvkwxqzjvkwxqzjvkw " * 150))
    assert len(pieces.ids) <= POSITIONS
    assert len(pieces.first) == 156
    assert not {pieces.ids[0], pieces.ids[-1]} & set(pieces.ids[1:-1])

"""Sentence breaks, the same whether or not the text is hard-wrapped."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from eeqa.document import Range

WIDEST_WRAP = 132  # lines longer than this were not wrapped by an editor
BLOCK = 4000  # sentencex is quadratic, so it gets this many characters at a time
LONG_SENTENCE = 400  # one this long is split again, inside its quotes too

_PARAGRAPH = re.compile(r"\S[^\r\n]*(?:(?:\r\n?|\n)[^\S\r\n]*+[^\r\n]+)*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
# These are swapped for as many spaces, so that offsets hold. Surrogates would make sentencex raise.
_BLANK = re.compile("[^\\S ]|[\u200b\ufeff\ud800-\udfff]")
_QUOTE = re.compile("[\"“”«»()\\[\\]]|(?<!\\w)['‘]|['’](?!\\w)")


def split_sentences(text: str) -> Iterator[Range]:
    for paragraph in _PARAGRAPH.finditer(text):
        for start, end in _unwrap(text, *paragraph.span()):
            passage = _BLANK.sub(" ", text[start:end])
            for first, last in _split(passage, start):
                if last - first > LONG_SENTENCE:
                    yield from _split_in_quotes(passage[first - start : last - start], first)
                else:
                    yield first, last


def _unwrap(text: str, start: int, end: int) -> Iterator[Range]:
    """Join a paragraph's wrapped lines. A line that stops early, such as a headline, stands alone."""
    lines = [line.span() for line in _LINE.finditer(text, start, end)]
    width = max(last - first for first, last in lines)
    for (first, last), (following, _) in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        next_word = text[following : following + 40].split()[0]
        # Wrappers that balance their lines may leave a little room.
        filled = width <= WIDEST_WRAP and last - first + 1 + len(next_word) > 0.85 * width
        if not (filled or next_word[0].islower()):
            yield start, last
            start = following
    yield start, lines[-1][1]


def _split(passage: str, offset: int) -> Iterator[Range]:
    """The passage's sentences, trimmed. They cover all of its words."""
    start = 0
    for cut in _cuts(passage):
        if line := _LINE.search(passage, start, cut):
            yield offset + line.start(), offset + line.end()
        start = cut


def _cuts(passage: str) -> Iterator[int]:
    position = 0
    while position < len(passage):
        block = passage[position : position + BLOCK]
        cuts = [position + found["start_index"] for found in get_sentence_boundaries("en", block)[1:]]
        yield from cuts
        # A block's last sentence may be cut short, so the next block reads it again.
        position = cuts[-1] if cuts and len(block) == BLOCK else position + BLOCK
    yield len(passage)


def _split_in_quotes(sentence: str, offset: int) -> Iterator[Range]:
    start = 0
    for cut in _cuts(_QUOTE.sub(" ", sentence)):
        # An opening quote belongs with the words after it.
        cut = cut if cut == len(sentence) else sentence.rfind(" ", start, cut) + 1 or cut
        if line := _LINE.search(sentence, start, cut):
            yield offset + line.start(), offset + line.end()
        start = cut

"""Windows: the runs of words that a model reads at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eeqa.document import Document, Range, Span
from eeqa.text.sentences import split_sentences
from eeqa.text.words import word_ranges

WHOLE_SENTENCE = 112  # words; a longer sentence is read in overlapping windows
CORE, MARGIN = 48, 24  # the words that such a window owns, and those it also sees on each side


@dataclass(slots=True)
class Window:
    """Triggers start in the `core`, which no other window shares. Arguments may be any of the words."""

    text: str  # the whole document
    words: list[str]
    starts: Sequence[int]
    ends: Sequence[int]
    core: range
    sentence: Range

    def span(self, first: int, last: int) -> Span:
        return Span.of(self.text, self.starts[first], self.ends[last])

    def locate(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last of the words that these characters touch."""
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end) - 1
        return (first, last) if first <= last else None

    @property
    def core_end(self) -> int:
        return self.ends[self.core.stop - 1]


def split_windows(document: Document, context: int = 0) -> Iterator[Window]:
    """A window per sentence, with up to `context` words of its neighbours on each side."""
    text = document.text
    sentences = document.sentences or split_sentences(text)
    before: list[Range] = []
    for sentence in sentences:
        ranges = word_ranges(text, *sentence)
        after = word_ranges(text, sentence[1], sentence[1] + 40 * context)[:context] if context else []
        seen = before + ranges + after
        size, margin = (WHOLE_SENTENCE, context) if len(ranges) <= WHOLE_SENTENCE else (CORE, MARGIN)
        stop = len(before) + len(ranges)
        for first in range(len(before), stop, size):
            last = min(first + size, stop)
            left = max(first - margin, 0)
            part = seen[left : last + margin]
            starts, ends = zip(*part, strict=True)
            words = [text[start:end] for start, end in part]
            yield Window(text, words, starts, ends, range(first - left, last - left), sentence)
        before = seen[max(stop - context, 0) : stop]


def find_trigger(windows: Sequence[Window], trigger: Span) -> tuple[int, int, int] | None:
    """The index of the window that owns a trigger, and the trigger's first and last word there."""
    index = bisect_right(windows, trigger.start, key=lambda window: window.core_end)
    words = windows[index].locate(trigger.start, trigger.end) if index < len(windows) else None
    return (index, *words) if words else None

"""Between offsets in a text and positions in a list of tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from eeqa.document import Argument, Document, Event, Range, Record
from eeqa.errors import InputError
from eeqa.formats.labels.extras import Losses, entities, relations

_SPACE = re.compile(r"\s*")
_CHUNK = re.compile(r"\S+")
_WORDLIKE = re.compile(r"\w")
_OPENERS, _CLOSERS = '([{"“‘«', ')]}"”’»,;:!?'


@dataclass
class Tokens:
    text: str
    ranges: list[Range]
    sentence_starts: list[int]  # positions among the tokens

    @classmethod
    def align(cls, words: Any, sentence_starts: list[int], text: Any = None) -> "Tokens":
        """Place the words in the text. If it is missing or says something else, join them by spaces."""
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise InputError("the tokens must be a list of strings")
        if not isinstance(text, str) or (ranges := _find(words, text)) is None:
            text = " ".join(words)
            ranges = _find(words, text) or []
        return cls(text, ranges, sentence_starts)

    @classmethod
    def of(cls, document: Document, losses: Losses, *, whole_events: bool = False) -> "Tokens":
        """Tokens that break at every label's edge. With `whole_events`, no event crosses a sentence's."""
        from eeqa.text.sentences import split_sentences

        text, labels = document.text, list(_labels(document))
        starts = {start for start, _ in document.sentences or split_sentences(text)}
        cuts = sorted({0, len(text)} | starts)
        edges = {edge for label in labels for edge in label}
        edges.update(edge for first, last in pairwise(cuts) for edge in _word_edges(text, first, last))
        ranges = [pair for pair in pairwise(sorted(edges.union(cuts))) if text[pair[0] : pair[1]].strip()]
        if whole_events:
            labels += [_reach(_event_ranges(event)) for event in document.events]
            labels += [_reach(ends) for _, *ends in relations(document)]
        crossed = {cut for a, b in labels for cut in cuts[bisect_right(cuts, a) : bisect_left(cuts, b)]}
        if crossed and document.sentences:
            losses["joins sentences where a label reaches across them"] += len(crossed)
        firsts = {bisect_left(ranges, (cut,)) for cut in cuts if cut not in crossed}
        return cls(text, ranges, sorted(firsts - {len(ranges)}))

    def words(self, first: int = 0, end: int | None = None) -> list[str]:
        return [self.text[a:b] for a, b in self.ranges[first:end]]

    def sentences(self) -> list[Range]:
        """Each sentence's first token, and the one after its last."""
        return [pair for pair in pairwise([*self.sentence_starts, len(self.ranges)]) if pair[0] != pair[1]]

    def sentence_of(self, position: int) -> int:
        return bisect_right(self.sentence_starts, position) - 1

    def offsets(self, first: Any, end: Any) -> list[int]:
        """The offsets of the tokens from `first` up to `end`."""
        if not (type(first) is type(end) is int):
            raise InputError(f"token positions must be whole numbers, not {first!r:.20} and {end!r:.20}")
        if not 0 <= first < end <= len(self.ranges):
            raise InputError(f"a label from token {first} up to {end} does not fit {len(self.ranges)} tokens")
        return [self.ranges[first][0], self.ranges[end - 1][1]]

    def span(self, first: Any, end: Any) -> Record:
        return dict(zip(("start", "end"), self.offsets(first, end), strict=True))

    def record(self) -> Record:
        return {"text": self.text, "sentences": [self.offsets(*each) for each in self.sentences()]}

    def place(self, start: int, end: int, losses: Losses) -> Range | None:
        """The first token of a label, and the one after its last."""
        first, after = bisect_left(self.ranges, (start,)), bisect_left(self.ranges, (end,))
        if first == after:
            losses["has no place for empty labels"] += 1
            return None
        if self.offsets(first, after) != [start, end]:
            losses["trims the spaces around labels"] += 1
        return first, after

    def place_events(
        self, document: Document, losses: Losses
    ) -> Iterator[tuple[Event, Range, list[tuple[Argument, Range]]]]:
        for event in document.events:
            if trigger := self.place(event.trigger.start, event.trigger.end, losses):
                places = ((each, self.place(each.start, each.end, losses)) for each in event.arguments)
                yield event, trigger, [(each, place) for each, place in places if place]


def _find(words: list[str], text: str) -> list[Range] | None:
    ranges, position = [], 0
    for word in map(str.strip, words):
        position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
        if not text.startswith(word, position):
            return None
        ranges.append((position, position := position + len(word)))
    return ranges


def _word_edges(text: str, start: int, end: int) -> Iterator[int]:
    """Split a sentence at spaces, and peel off punctuation. Text that is already tokenised stays as it is."""
    chunks = list(_CHUNK.finditer(text, start, end))
    for chunk in chunks:
        first, last = chunk.span()
        yield from (first, last)
        if _WORDLIKE.search(chunk[0]):
            closers = _CLOSERS + "." if chunk is chunks[-1] else _CLOSERS
            yield from range(first, last - len(chunk[0].lstrip(_OPENERS)) + 1)
            yield from range(first + len(chunk[0].rstrip(closers)), last)


def _event_ranges(event: Event) -> list[Range]:
    return [(event.trigger.start, event.trigger.end), *((each.start, each.end) for each in event.arguments)]


def _reach(ranges: Iterable[Range]) -> Range:
    edges = [edge for each in ranges for edge in each]
    return min(edges), max(edges)


def _labels(document: Document) -> Iterator[Range]:
    for event in document.events:
        yield from _event_ranges(event)
    for chain in document.coreference or ():
        yield from chain
    yield from ((each["start"], each["end"]) for each in entities(document))
    for _, *ends in relations(document):
        yield from ends

"""Cut a stream of documents into bounded pieces of work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from eeqa.document import Document
from eeqa.text.windows import Window, split_windows

# A longer document is read, and reasoned about, in passages of this many words, so memory stays flat.
PASSAGE_WORDS = 10_000
# Groups start small, for an early first result, and grow until batches of equal length are full.
FIRST_GROUP_WORDS, GROUP_WORDS = 250, 20_000


@dataclass(slots=True)
class Passage:
    document: Document
    windows: list[Window]
    words: int
    start: int  # the passages of a document share out all of its characters
    end: int
    is_last: bool


def split_passages(document: Document, context: int) -> Iterator[Passage]:
    windows: list[Window] = []
    words = start = 0
    for window in split_windows(document, context):
        if words >= PASSAGE_WORDS:
            end = windows[-1].core_end
            yield Passage(document, windows, words, start, end, is_last=False)
            windows, words, start = [], 0, end
        windows.append(window)
        words += len(window.words)
    yield Passage(document, windows, words, start, len(document.text) + 1, is_last=True)


def group_passages(documents: Iterable[Document], context: int) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    words, limit = 0, FIRST_GROUP_WORDS
    for document in documents:
        for passage in split_passages(document, context):
            group.append(passage)
            words += passage.words + 1
            if words >= limit:
                yield group
                group, words, limit = [], 0, min(4 * limit, GROUP_WORDS)
    if group:
        yield group

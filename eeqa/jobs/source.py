"""A job's input."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from eeqa.document import Document
from eeqa.formats import BadRecord, ReadOptions, read_documents
from eeqa.formats.streams import STDIO

STORY = Path(__file__).with_name("story.txt")


class Source:
    """The inputs' documents, with bad records reported as they are met. No inputs means the bundled story."""

    def __init__(self, inputs: Sequence[Path], options: ReadOptions, say: Callable[[str], None]) -> None:
        self.paths = list(inputs) or ([STDIO] if _is_piped() else [])
        self.bad_records = 0
        self._options, self._say = options, say
        self._items: Iterable[Document | BadRecord] = read_documents(self.paths, options)

    def __iter__(self) -> Iterator[Document]:
        if not self.paths:
            self._say("No input given, so this is a bundled, invented story. For your own: eeqa run FILE")
            yield Document(STORY.read_text(encoding="utf-8"), id="story")
        for item in self._items:
            if isinstance(item, BadRecord):
                self.bad_records += 1
                self._say(str(item))
            else:
                yield item

    def read_again(self) -> Iterator[Document]:
        """The same documents, or none if some input can be read only once."""
        if all(path != STDIO and (path.is_file() or path.is_dir()) for path in self.paths):
            yield from (
                each for each in read_documents(self.paths, self._options) if isinstance(each, Document)
            )


def _is_piped() -> bool:
    """A terminal and /dev/null are both character devices."""
    return sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)

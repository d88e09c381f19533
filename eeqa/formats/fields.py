"""Which of a record's fields, or a table's columns, hold the text."""

import re
from collections.abc import Iterable, Sequence

from eeqa.errors import InputError

# The first group with a match decides. Two matches within a group are for the user to choose between.
_USUAL_NAMES = (
    {"text"},
    {"body", "content", "contents", "article", "story", "fulltext", "maintext", "bodytext", "articletext",
     "articlebody", "narrative"},
    {"sentence", "paragraph", "passage", "abstract", "message", "tweet"},
)  # fmt: skip
_SEPARATORS = re.compile(r"[\s_-]+")


def plain_name(name: str) -> str:
    """The same for "Full Text", "full_text" and " FULL-TEXT "."""
    return _SEPARATORS.sub("", name).casefold()


def find_field(names: Iterable[str], wanted: str) -> str | None:
    alike = [name for name in names if plain_name(name) == plain_name(wanted)]
    return wanted if wanted in alike else next(iter(alike), None)


def usual_fields(names: Sequence[str]) -> list[str]:
    for group in _USUAL_NAMES:
        if found := [name for name in names if plain_name(name) in group]:
            return found
    return []


def text_fields(names: Sequence[str], wanted: Sequence[str], noun: str = "field") -> list[str]:
    """The wanted names as they are spelt in `names`; if none is wanted, the one obvious name."""
    found = []
    for each in wanted:
        if (name := find_field(names, each)) is None:
            raise InputError(f"there is no {noun} {each!r}; give --text-field one of: {_listed(names)}")
        found.append(name)
    if not wanted and len(found := usual_fields(names)) != 1:
        raise InputError(
            f"no {noun} is clearly the text; name it with --text-field, from: {_listed(found or names)}"
        )
    return list(dict.fromkeys(found))


def join_text(parts: Iterable[str]) -> str:
    """A blank line between fields keeps a headline out of the body's first sentence."""
    return "\n\n".join(part for part in parts if part)


def _listed(names: Sequence[str]) -> str:
    return (", ".join(repr(name[:40]) for name in names[:30]) or "(none)") + ", ..." * (len(names) > 30)

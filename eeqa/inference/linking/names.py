"""Find names: runs of capitalised words, less the titles and ordinary words at their edges."""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from eeqa.inference.linking.words import (
    COMPANY_ENDINGS,
    COUNTRIES,
    FIRST_NAMES,
    GENDERS,
    KINDS,
    PEOPLES,
    PLACE_STARTS,
    STOP,
    TITLES,
)

LONGEST = 8  # words; a longer run is a heading
_SHORT = r"(?:\p{Lu}|Mr|Mrs|Ms|Dr|St|Gen|Sen|Rep|Gov|Lt|Col|Sgt|Capt|Maj|Prof|Rev|Pfc) ?\."
_HYPHENED = r"-(?!led|run|born|held|made|area|era|wide)(?:\p{Lu}[\p{L}\p{M}]*+|\p{Ll}{2,4}\b)"
_PART = rf"(?:{_SHORT}(?= ?\p{{Lu}})(?:\p{{Lu}}\.)*+|\p{{Lu}}[\p{{L}}\p{{M}}\d]*+(?:['’]\p{{Lu}}\p{{L}}++|{_HYPHENED})*+)"
_JOINT = r"\s{1,2}(?:(?:&|de|del|da|van|von|der|bin|al|el)\s|[ae]l ?- ?)?"
_OF = r"(?<=Bank|University|Department|Ministry|Bureau|Republic|Institute|Council|Court|Society|Church|Army) of "
_RUN = regex.compile(rf"\b(?:[ae]l-)?{_PART}(?:(?:{_OF}|{_JOINT}){_PART})*+")
_TOKEN = regex.compile(r"[^\s.]\S*")


class Name(NamedTuple):
    start: int  # within its run
    end: int
    text: str
    words: tuple[str, ...]  # in lower case, with no full stops
    kind: str | None = None  # as in words.KINDS, or "people" for a word such as "French"
    title: str | None = None
    gender: str | None = None


def find_names(text: str, start: int, end: int, common: Container[str]) -> Iterator[tuple[int, Name]]:
    """A sentence's names, each with the offset of its run. `common` has the document's words as written."""
    runs = list(_RUN.finditer(text, start, end))
    if len(runs) > 1 and _is_heading(text[start:end]):
        return
    for run in runs:
        words, offset = run.group(), run.start()
        opens = offset - start < 3 or text[offset - 1] in '"“‘'
        for name in parse_run(words, opens and _is_ordinary(words.split(None, 1)[0].lower(), common)):
            yield offset, name


def _is_heading(sentence: str) -> bool:
    if sentence[-1] in '."”':
        return False
    words = [word for word in sentence.split() if len(word) > 3]
    return len(words) > 3 and not any(word.islower() for word in words)


def _is_ordinary(word: str, common: Container[str]) -> bool:
    """Whether a sentence's first word has a capital for that reason alone."""
    if word in FIRST_NAMES or word in COUNTRIES or word in PLACE_STARTS or word in TITLES:
        return False
    return (
        word in common
        or word.removesuffix("s") in KINDS
        or (len(word) > 6 and word.endswith(("ly", "ing", "ed")))
    )


@lru_cache(maxsize=2**14)
def parse_run(run: str, skip_first: bool = False) -> tuple[Name, ...]:
    """ "Boston Police Chief Ed Davis" gives "Boston Police" and, with a title, "Ed Davis"."""
    tokens = list(_TOKEN.finditer(run))[skip_first:]
    if len(tokens) > LONGEST:
        return ()
    words = [token.group().lower().rstrip(".") for token in tokens]
    first, stop = 0, len(tokens)
    while (
        first < stop and words[first] in STOP and not (len(words[first]) > 1 and tokens[first][0].isupper())
    ):
        first += 1
    while first < stop and words[stop - 1] in STOP and not tokens[stop - 1][0].isupper():
        stop -= 1

    def name(left: int, right: int, title: str | None = None) -> tuple[Name, ...]:
        own = tuple(words[left:right])
        if not own or (own[-1] in TITLES - FIRST_NAMES and not title and own[0] not in FIRST_NAMES):
            return ()
        if len(own) == 1 and (len(own[0]) == 1 or (own[0] in KINDS and not title)):
            return ()
        start, end = tokens[left].start(), tokens[right - 1].end()
        kind = "person" if title else _kind(own)
        gender = (GENDERS.get(title or "") or GENDERS.get(own[0])) if kind == "person" else None
        return (Name(start, end, " ".join(run[start:end].split()), own, kind, title, gender),)

    if first == stop or _kind(tuple(words[first:stop])) in ("company", "body", "thing"):
        return name(first, stop)
    for index in range(stop - 2, first - 1, -1):
        if KINDS.get(words[index]) == "person" and words[stop - 1] not in TITLES:
            return name(index + 1, stop, words[index])
        if (
            index > first
            and words[index] in FIRST_NAMES
            and _kind((words[index - 1],)) not in (None, "person")
        ):
            return name(first, index) + name(index, stop)
    return name(first, stop)


def _kind(words: tuple[str, ...]) -> str | None:
    head = words[words.index("of") - 1] if "of" in words else words[-1]
    if head in COMPANY_ENDINGS:
        return "company"
    if head.removesuffix("s") in PEOPLES or head in PEOPLES:
        return "people"
    if words[0] in FIRST_NAMES and (len(words) == 2 or head not in KINDS):
        return "person"
    if head in COUNTRIES:
        return "country"
    if head in KINDS and KINDS[head] != "person":
        return KINDS[head]
    return "place" if words[0] in PLACE_STARTS and len(words) > 1 else None

"""Find names: runs of capitalised words, less the titles and ordinary words at their edges."""

from collections.abc import Iterator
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
_RUN = regex.compile(
    r"""(?x) (?=[\p{Lu}ae]) \b (?:[ae]l-)? (?P<part>
        (?:\p{Lu}|Mrs?|Ms|Dr|St|Gen|Sen|Rep|Gov|Lt|Col|Sgt|Capt|Maj|Prof|Rev|Pfc) [ ]?\. (?=[ ]?\p{Lu})
        (?:\p{Lu}\.)*+                                                   # St. or J. or U.S.
      | \p{Lu} [\p{L}\p{M}\d]*+
        (?: ['’]\p{Lu}\p{L}++ | [ ]?-[ ]?(?:e|al|ul)[ ]?-[ ]?\p{Lu}\p{L}++   # O'Neil, Lashkar-e-Taiba
          | -(?!led|run|born|held|made|area|era|wide) (?:\p{Lu}[\p{L}\p{M}]*+|\p{Ll}{2,4}\b) )*+
    ) (?:
        (?: (?<=Bank|University|Department|Ministry|Bureau|Republic|Institute|Council|Court|Society|Church)
            [ ]of[ ]
          | \s{1,2} (?: (?:&|de|del|da|van|von|der|bin|al|el)\s | [ae]l[ ]?-[ ]? )?
          | (?<=\.) )
        (?&part)
    )*+"""
)
_TOKEN = regex.compile(r"[^\s.]\S*")
# Five words or more in title case, where a headline runs on into the text.
_HEADLINE = regex.compile(
    r"(?:\p{Lu}\S*\s+(?:(?:\p{Ll}{1,4}|\p{P})\s+)?){5,40}(?=\p{Lu}{3}|\p{Lu}\S*\s+\p{Lu})"
)


class Name(NamedTuple):
    start: int  # within its run
    end: int
    text: str
    words: tuple[str, ...]  # in lower case, with no full stops
    kind: str | None = None  # as in words.KINDS, or "people" for a word such as "French"
    title: str | None = None
    gender: str | None = None


def find_names(text: str, start: int, end: int, common: set[str]) -> Iterator[tuple[int, Name]]:
    """A sentence's names, each with the offset of its run. `common` has the document's words as written."""
    if _is_heading(text, start, end):
        return
    headline = _HEADLINE.match(text, 0, end) if start == 0 else None
    for run in _RUN.finditer(text, headline.end() if headline else start, end):
        words, offset = run.group(), run.start()
        opens = offset - start < 3 or text[offset - 1] in '"“‘'
        for name in _parse(words, opens and _is_ordinary(words.split(None, 1)[0].lower(), common)):
            if name.kind or common.isdisjoint(name.words[-1:]) or name.text.isupper():
                yield offset, name


def _is_heading(text: str, start: int, end: int) -> bool:
    if text[end - 1 : end] in '."”':
        return False
    words = [word for word in text[start:end].split() if len(word) > 3]
    return len(words) > 4 and not any(word.islower() for word in words)


def _is_ordinary(word: str, common: set[str]) -> bool:
    """Whether a sentence's first word has a capital for that reason alone."""
    if word in FIRST_NAMES or word in COUNTRIES or word in PLACE_STARTS or word in TITLES:
        return False
    if word in common or word.removesuffix("s") in KINDS:
        return True
    return len(word) > 6 and word.endswith(("ly", "ing", "ed", "ers", "ors", "ists", "ials", "ies", "sses"))


@lru_cache(maxsize=2**14)
def _parse(run: str, skip_first: bool) -> tuple[Name, ...]:
    """The run "Boston Police Chief Ed Davis" gives "Ed Davis", with the title "chief"."""
    tokens = list(_TOKEN.finditer(run))[skip_first:]
    if len(tokens) > LONGEST:
        return ()
    words = tuple(token.group().lower().rstrip(".") for token in tokens)
    capitals = [len(word) > 1 and token.group().isupper() for word, token in zip(words, tokens, strict=True)]
    first, stop = 0, len(tokens)
    while first < stop and words[first] in STOP and not capitals[first]:
        first += 1
    while first < stop and words[stop - 1] in STOP and not tokens[stop - 1].group().isupper():
        stop -= 1

    def name(left: int, right: int, title: str | None = None) -> tuple[Name, ...]:
        own = words[left:right]
        if not own or (own[-1] in TITLES and not title and own[0] not in FIRST_NAMES):
            return ()
        if len(own) == 1 and (
            len(own[0]) == 1 or ((own[0] in KINDS or own[0] in ("april", "may")) and not title)
        ):
            return ()
        start, end = tokens[left].start(), tokens[right - 1].end()
        kind = "person" if title else _kind(own)
        gender = (GENDERS.get(title or "") or GENDERS.get(own[0])) if kind == "person" else None
        return (Name(start, end, " ".join(run[start:end].split()), own, kind, title, gender),)

    if first == stop or _kind(words[first:stop]) not in (None, "person"):
        return name(first, stop)
    for index in range(stop - 2, first - 1, -1):
        if KINDS.get(words[index]) == "person" and words[stop - 1] not in TITLES:
            return name(index + 1, stop, words[index])
        before = words[index - 1]
        if index > first and words[index] in FIRST_NAMES and (_kind((before,)) or "person") != "person":
            return name(first, index) + name(index, stop)
    return name(first, stop)


def _kind(words: tuple[str, ...]) -> str | None:
    head = words[words.index("of") - 1] if "of" in words else words[-1]
    if head in COMPANY_ENDINGS:
        return "company"
    if head.removesuffix("s") in PEOPLES or head in PEOPLES:
        return "people"
    if words[0] in FIRST_NAMES and (head not in KINDS or (len(words) == 2 and KINDS[head] != "body")):
        return "person"
    if head in COUNTRIES:
        return "country"
    if head in KINDS and KINDS[head] != "person":
        return KINDS[head]
    return "place" if words[0] in PLACE_STARTS and len(words) == 2 else None

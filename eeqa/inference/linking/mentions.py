"""A text's names in order, and what the words around each one say about its referent."""

import re
from collections import defaultdict
from dataclasses import dataclass

from eeqa.document import Range
from eeqa.inference.linking.names import Name, find_names
from eeqa.inference.linking.referents import Referent, Words, group_names
from eeqa.inference.linking.words import GENDERS, KINDS, PLACE_WORDS, PRONOUNS

PREPOSITIONS = frozenset(("of", "in", "at", "for", "from", "with", "to", "on", "by", "against"))
SAYS = re.compile(r"(?: ?,[^,]{1,70},)? (?:also |had |has )?(?:said|says|told|added|wrote)\b")
_PRONOUN = re.compile(r" ([Hh](?:e|is|im|er)|[Ss]he)\b")
_PERSONAL = re.compile(r" ?, (?:\d\d ?[,.]|who\b)| who\b")
_APPOSITION = re.compile(r" ?(?:,| is| was) (?:an?|the|his|her|its|their) ((?:[\w'’-]+ ){0,7}[\w-]+)")
_ENDS_PHRASE = PREPOSITIONS | {"who", "that", "which", "and", "said"}
_DEFINES = re.compile(r" \( ?| ?, (?:or|(?:also )?known as)(?: the)? ")


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    sentence: int
    referent: Referent
    before: str  # the word before it
    noun: Range | None = None  # a common noun in apposition


def find_mentions(text: str, sentences: list[Range]) -> list[Mention]:
    common = set(text[sentences[0][0] : sentences[-1][1]].split())
    found = [
        (number, offset + name.start, offset + name.end, name)
        for number, (start, end) in enumerate(sentences)
        for offset, name in find_names(text, start, end, common)
    ]
    names = [name for *_, name in found]
    befores = [_last_word(text[max(start - 24, sentences[number][0]) : start]) for number, start, *_ in found]
    referents = group_names(names, befores, _defined_acronyms(text, found), common)
    mentions = []
    for (number, start, end, name), before in zip(found, befores, strict=True):
        referent = referents[name.words]
        if _is_another(name, before, referent):
            referent = Referent(name.text, name.kind, name.gender)
        referent.count += 1
        mentions.append(mention := Mention(start, end, number, referent, before))
        if referent.kind != "people":
            _describe(mention, name, text, sentences[number][1])
    _guess_genders(text, mentions)
    return mentions


def _last_word(text: str) -> str:
    words = text.rsplit(None, 1)
    return words[-1].lower() if words else ""


def _guess_genders(text: str, mentions: list[Mention]) -> None:
    """By the pronouns that follow a person's name before anyone else's does."""
    people = [
        each
        for each in mentions
        if each.referent.kind == "person"
        or (each.referent.kind is None and not each.before and " " in each.referent.name)
    ]
    stops = [each.start for each in people[1:]] + [len(text)]
    votes: dict[Referent, int] = defaultdict(int)
    for mention, stop in zip(people, stops, strict=False):
        if mention.referent.gender is None and mention.before not in PREPOSITIONS:
            for pronoun in _PRONOUN.findall(text, mention.end, min(stop, mention.end + 200)):
                votes[mention.referent] += 1 if PRONOUNS[pronoun.lower()] == "male" else -1
    for referent, vote in votes.items():
        referent.likely_gender = "male" if vote > 0 else "female" if vote < 0 else None


def _defined_acronyms(text: str, found: list[tuple[int, int, int, Name]]) -> dict[Words, Words]:
    """As in "National Liberation Army (ELN)", whose letters are another language's."""
    return {
        short.words: full.words
        for (_, _, end, full), (_, start, _, short) in zip(found, found[1:], strict=False)  # noqa: RUF007
        if short.text.isupper()
        and len(full.words) > 1
        and full.kind in (None, "body", "company")
        and short.kind is None
        and len(set(short.words[0]) & {word[0] for word in full.words}) > 1
        and _DEFINES.fullmatch(text, end, start)
    }


def _is_another(name: Name, before: str, referent: Referent) -> bool:
    """Mrs Lee is not John Lee, and "in Washington" is not George Washington."""
    if name.gender and referent.gender and name.gender != referent.gender:
        return True
    differs = before in PLACE_WORDS or before in ("the", "elder", "older", "younger")
    return differs and len(name.words) == 1 and referent.kind == "person" and not name.title


def _describe(mention: Mention, name: Name, text: str, limit: int) -> None:
    referent, before = mention.referent, mention.before
    nouns = [name.title or before]
    if before not in PREPOSITIONS:
        referent.speaks = referent.speaks or before == "said" or bool(SAYS.match(text, mention.end, limit))
        if (apposition := _APPOSITION.match(text, mention.end, limit)) and (noun := _head(apposition)):
            mention.noun = noun
            nouns.append(text[slice(*noun)])
    for word in nouns:
        if (kind := KINDS.get(word)) and referent.kind in (None, kind):
            referent.kind, referent.gender = kind, referent.gender or GENDERS.get(word)
            referent.nouns.add(word)
    if referent.kind is None:
        if before in PLACE_WORDS:
            referent.kind = "place"
        elif before != "the" and _PERSONAL.match(text, mention.end, limit):
            referent.kind = "person"
    elif referent.kind == "person":
        referent.gender = referent.gender or name.gender
    elif len(name.words) > 1:
        referent.nouns.update(word for word in (name.words[0], name.words[-1]) if word in KINDS)


def _head(apposition: re.Match[str]) -> Range | None:
    """The last known noun before the phrase ends: "officer" in "a former police officer from Leeds"."""
    head, position = None, apposition.start(1)
    for word in apposition.group(1).split(" "):
        if word in _ENDS_PHRASE:
            break
        if word in KINDS:
            head = (position, position + len(word))
        position += len(word) + 1
    return head

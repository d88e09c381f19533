"""Group a text's names into referents: the same name, its short forms and its acronym."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from eeqa.document import Range
from eeqa.inference.linking.names import Name, find_names
from eeqa.inference.linking.words import COMPANY_ENDINGS, GENDERS, KINDS, STOP

PLACE_WORDS = frozenset(("in", "near", "across", "outside", "northern", "southern", "eastern", "western"))
# After a name: ", 34," or ", who", or an apposition such as ", a former police officer".
_PERSONAL = re.compile(r" ?, (?:\d\d ?[,.]|who\b)| (?:said|says|told)\b| who\b")
_APPOSITION = re.compile(r" ?(?:,| is| was) (?:an?|the|his|her|its|their) ((?:[\w'’-]+ ){0,7}[\w-]+)")
_ENDS_PHRASE = frozenset(
    ("who", "that", "which", "of", "in", "at", "for", "from", "with", "and", "said", "to", "on")
)


@dataclass(slots=True, eq=False)
class Referent:
    name: str
    kind: str | None
    gender: str | None = None
    nouns: set[str] = field(default_factory=set)  # what the text calls it
    mentions: list["Mention"] = field(default_factory=list)


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    sentence: int
    referent: Referent
    before: str  # the word before it
    leads: bool  # no other name comes before it in the sentence, and no preposition: it may be the subject
    noun: Range | None = None  # a common noun in apposition


def find_mentions(text: str, sentences: list[Range]) -> list[Mention]:
    """The names in these sentences, in order."""
    common = set(text[sentences[0][0] : sentences[-1][1]].split())
    found = [
        (number, offset, name)
        for number, (start, end) in enumerate(sentences)
        for offset, name in find_names(text, start, end, common)
    ]
    referents = _group([name for *_, name in found], common)
    mentions: list[Mention] = []
    led = -1
    for number, offset, name in found:
        start, end = offset + name.start, offset + name.end
        words = text[max(start - 24, sentences[number][0]) : start].rsplit(None, 1)
        before = words[-1].lower() if words else ""
        referent = referents[name.words]
        if _is_another(name, before, referent):
            referent = Referent(name.text, name.kind, name.gender)
        leads = led < number and before not in _ENDS_PHRASE - {"that", "said"} and referent.kind != "people"
        led = number if leads else led
        mention = Mention(start, end, number, referent, before, leads)
        _describe(mention, name, text, sentences[number][1])
        referent.mentions.append(mention)
        mentions.append(mention)
    return mentions


def _is_another(name: Name, before: str, referent: Referent) -> bool:
    """ "Mrs Lee" is not John Lee, and "in Washington" is not George Washington."""
    if name.gender and referent.gender and name.gender != referent.gender:
        return True
    return before in PLACE_WORDS and len(name.words) == 1 and referent.kind == "person"


def _group(names: list[Name], common: set[str]) -> dict[tuple[str, ...], Referent]:
    """Longest first, so that a short form finds the full ones. If it fits several, it stays by itself."""
    distinct: dict[tuple[str, ...], Name] = {}
    for name in names:
        if name.words not in distinct or (name.title and not distinct[name.words].title):
            distinct[name.words] = name
    referents: dict[tuple[str, ...], Referent] = {}
    owners: dict[tuple[str, ...], list[Referent]] = defaultdict(list)
    for words, name in sorted(distinct.items(), key=lambda item: -len(item[0])):
        fitting = owners.get((name.text.replace(".", ""),)) or owners.get(words, [])
        if len(fitting) == 1 and (name.kind in (None, "person") or name.text.isupper()):
            referent = fitting[0]
            if referent.kind is None and not name.text.isupper():
                referent.kind = "person"  # few others go by one word of their name
        else:
            referent = Referent(name.text, name.kind, name.gender)
            if len(fitting) > 1 and all(each.kind == "person" for each in fitting):
                referent.kind = "person"
            for short in _short_forms(name, common):
                owners[short].append(referent)
        referents[words] = referent
    return referents


def _short_forms(name: Name, common: set[str]) -> set[tuple[str, ...]]:
    words = name.words
    if len(words) < 2:
        return set()
    forms: set[tuple[str, ...]] = set()
    if name.kind != "person":
        forms.add(("".join(word[0] for word in words if word not in STOP).upper(),))
    if words[-1] in COMPANY_ENDINGS:
        forms |= {words[:-1], words[:1]}
    elif name.kind == "person" or (name.kind is None and common.isdisjoint(words)):
        words = words[:-1] if words[-1] in ("jr", "sr") else words
        forms |= {words, words[-1:], words[-2:], (words[0], words[-1])}
        if name.kind == "person":
            forms.add(words[:1])
    return forms


def _describe(mention: Mention, name: Name, text: str, limit: int) -> None:
    """Learn what the referent is from the words around this mention."""
    referent = mention.referent
    nouns = [name.title or mention.before]
    if (
        apposition := _APPOSITION.match(text, mention.end, limit)
        if mention.before not in _ENDS_PHRASE
        else None
    ):
        position = apposition.start(1)
        for word in apposition.group(1).split(" "):
            if word in _ENDS_PHRASE:
                break
            if word in KINDS:
                mention.noun = (position, position + len(word))
            position += len(word) + 1
        if mention.noun:
            nouns.append(text[slice(*mention.noun)])
    for noun in nouns:
        if (kind := KINDS.get(noun)) and referent.kind in (None, kind):
            referent.kind, referent.gender = kind, referent.gender or GENDERS.get(noun)
            referent.nouns.add(noun)
    if referent.kind is None:
        if mention.before in PLACE_WORDS:
            referent.kind = "place"
        elif len(name.words) > 1 and mention.before != "the" and _PERSONAL.match(text, mention.end, limit):
            referent.kind = "person"
    elif referent.kind != "person" and len(name.words) > 1:
        referent.nouns.update(word for word in (name.words[0], name.words[-1]) if word in KINDS)

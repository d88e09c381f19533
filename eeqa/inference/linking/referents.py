"""Group a text's names into referents: the same name, its short forms and its acronym."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from eeqa.inference.linking.names import Name
from eeqa.inference.linking.words import COMPANY_ENDINGS, COUNTRIES, PEOPLES, PLACE_WORDS, STOP

Words = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Referent:
    name: str
    kind: str | None
    gender: str | None = None
    likely_gender: str | None = None  # a guess, which rules nothing out
    nouns: set[str] = field(default_factory=set)  # what the text calls it
    count: int = 0  # of its mentions by name
    speaks: bool = False


def group_names(
    names: list[Name], befores: list[str], acronyms: dict[Words, Words], common: set[str]
) -> dict[Words, Referent]:
    """Longest first, so that a short form finds the full ones. If it fits several, it stays by itself.

    `befores` has the word before each name, or "" at a sentence's start.
    """
    places = {name.words for name, before in zip(names, befores, strict=True) if before in PLACE_WORDS}
    inside = {name.words for name, before in zip(names, befores, strict=True) if before}
    counts = Counter(name.words for name in names)
    distinct = {name.words: name for name in reversed(names)}
    distinct |= {name.words: name for name in reversed(names) if not name.text.isupper()}
    distinct |= {name.words: name for name in reversed(names) if name.title}
    families = Counter(words[-1] for words in counts if len(words) == 2)
    referents: dict[Words, Referent] = {}
    owners: dict[Words, list[Referent]] = defaultdict(list)
    most: dict[Referent, int] = {}
    order = {words: number for number, words in enumerate(counts)}
    introduced: dict[Referent, int] = {}
    for words, name in sorted(distinct.items(), key=lambda item: -len(item[0])):
        is_acronym = name.text.isupper() and len(name.text) < 7
        fitting = owners.get((name.text.replace(".", "").replace(" ", ""),) if is_acronym else words, [])
        if len(fitting) > 1:  # it stays with the one who went by it before the others came up
            earlier = [each for each in fitting if introduced[each] < order[words]]
            fitting = earlier if len(earlier) == 1 else fitting
        if words in acronyms and acronyms[words] in referents:
            referent = referents[acronyms[words]]
        elif len(fitting) == 1 and (is_acronym or name.kind in (None, "person")):
            referent = fitting[0]
            if not is_acronym and referent.kind in (None, "person"):
                referent.kind = "person"  # few others go by a part of their name
                # A longer form that is rarer may have taken in a word that stood beside it.
                if len(words) > 1 and counts[words] >= most[referent]:
                    referent.name, most[referent] = name.text, counts[words]
        else:
            referent = Referent(name.text, name.kind, name.gender)
            most[referent] = counts[words]
            if len(fitting) > 1 and len(words) == 1 and not is_acronym and name.kind in (None, "person"):
                referent.kind = "person"  # a family's name
            for short in _short_forms(name, families, common):
                # As in "Securing Acme", where the first word has a capital only as a sentence's first.
                is_chance = words not in inside and order.get(short, len(order)) < order[words]
                if name.kind or not (short in places or is_chance):
                    owners[short].append(referent)
        referents[words] = referent
        introduced[referent] = min(order[words], introduced.get(referent, len(order)))
    return referents


def _short_forms(name: Name, families: Counter[str], common: set[str]) -> set[Words]:
    words = name.words
    forms: set[Words] = set()
    if len(words) < 2:
        return forms
    if name.kind != "person" and (name.kind or len(words) > 2):
        forms.add(("".join(word[0] for word in words if word not in STOP).upper(),))
    if words[-1] in COMPANY_ENDINGS:
        forms |= {words[:-1], words[:1]}
    elif name.kind == "person" or (name.kind is None and _looks_personal(name, common)):
        words = words[:-1] if words[-1] in ("jr", "sr") else words
        forms |= {words, words[-1:], words[-2:], (words[0], words[-1])}
        if name.kind == "person" or families[words[-1]] > 1:  # but "Apple" is not "Apple Watch"
            forms.add(words[:1])
        if len(words) > 2 and name.kind:  # the first of two family names
            forms |= {words[-2:-1], words[:-1]}
    return forms


def _looks_personal(name: Name, common: set[str]) -> bool:
    if len(name.words) > 4 or name.words[0] in PEOPLES or name.words[0] in COUNTRIES:
        return False
    has_acronym = any(word[:2].isalpha() and word[1:2].isupper() for word in name.text.split())
    return not has_acronym and common.isdisjoint(word for word in name.words if len(word) > 3)

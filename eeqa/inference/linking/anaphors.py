"""Which name a pronoun or a common noun stands for, by a small learnt scorer (see recipes/linking.py)."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eeqa.document import Range
from eeqa.inference.linking.companies import speaker_of_it, the_company
from eeqa.inference.linking.mentions import PREPOSITIONS, SAYS, Mention, find_mentions
from eeqa.inference.linking.referents import Referent
from eeqa.inference.linking.words import GENDERS, KINDS, PRONOUNS, STOP
from eeqa.inference.maxent import Weights

WEIGHTS = Path(__file__).with_name("weights.json")
SURE = 0.7  # a wrong name is worse than none
LOOK_BACK, RIVALS = 40, 4  # mentions, and referents among them

_DEFINITE = frozenset(("the", "this", "that"))
_OWN_WEIGHT = frozenset(("suspect", "bomber", "attacker", "defendant", "man", "capital", "city", "group"))
_WORD = re.compile(r"\w+")
_UNNAMED = re.compile(r"\b(?:[Aa]n?|[Tt]he|[Oo]ne|[Hh]is|[Hh]er) ((?:[\w-]+ ){0,2}[a-z]+)\b(?! ?,? [A-Z])")
_INTRODUCES = re.compile(r" ?(?:,|of|as|(?:,| was| has been) (?:identified|named) as|named|called)? ")
_NAMED_NEXT = re.compile(r",? [A-Z]")
_RESTRICTED = re.compile(r" (?:that|which|behind|of)\b")
_RELATIVE = re.compile(r" ?(?:, (?:\d\d ?, )?)?")
_RELATIVES = {"who": "person", "whom": "person", "whose": "person", "where": "place", "which": "body"}

Option = tuple[Referent, list[str]]


class Anaphor(NamedTuple):
    start: int
    word: str
    kind: str
    gender: str | None
    group: str  # anaphors of one group share weights
    features: list[str]


class Resolver:
    """Answers questions about one stretch of text. Each looks a bounded way back, so time stays linear."""

    def __init__(self, text: str, sentences: list[Range]) -> None:
        self.text = text
        self.sentence_starts = [start for start, _ in sentences]
        self.mentions = find_mentions(text, sentences)
        self.starts = [mention.start for mention in self.mentions]
        self.in_apposition = {each.noun[1]: each.referent for each in self.mentions if each.noun}
        by_count = sorted(self.mentions, key=lambda each: (each.referent.count, -each.start))
        self.foremost = {each.referent.kind: each for each in by_count}  # whom the text is about

    def resolve(self, head: Range, weights: Weights) -> Referent | None:
        word = self.text[slice(*head)].lower()
        if word == "it":
            return speaker_of_it(self.text, head[0], self._earlier(head[0]))
        if word in ("company", "firm") and self._determiner(head[0]) == ("the", 0):
            if _RESTRICTED.match(self.text, head[1]):
                return None
            if not _NAMED_NEXT.match(self.text, head[1]) and head[1] not in self.in_apposition:
                return the_company(self.text, self._sentence(head[0]), self._earlier(head[0]))
        return self._by_score(head, weights)

    def _earlier(self, position: int) -> list[Mention]:
        index = bisect_left(self.starts, position)
        return self.mentions[max(index - LOOK_BACK, 0) : index]

    def _sentence(self, position: int) -> int:
        return bisect_right(self.sentence_starts, position) - 1

    def _by_score(self, head: Range, weights: Weights) -> Referent | None:
        odds = {
            referent: math.exp(sum([weights.get(feature, 0.0) for feature in features]))
            for referent, features in self.options(head)
        }
        total = 1 + sum(odds.values())  # the 1 stands for no name at all
        return next((referent for referent, each in odds.items() if each >= SURE * total), None)

    def options(self, head: Range) -> Iterator[Option]:
        """The referents that this word may stand for, each with the features that hold."""
        start, end = head
        word = self.text[start:end].lower()
        if word in PRONOUNS:
            features = ["says"] if SAYS.match(self.text, end, end + 12) else []
            yield from self._antecedents(Anaphor(start, word, "person", PRONOUNS[word], "pronoun", features))
        elif word in _RELATIVES:
            last = self.mentions[max(bisect_left(self.starts, start) - 1, 0)] if self.mentions else None
            if last and last.end <= start and _RELATIVE.fullmatch(self.text, last.end, start):
                fits = "unknown" if last.referent.kind is None else last.referent.kind == _RELATIVES[word]
                yield last.referent, ["beside", f"{_RELATIVES[word]} relative {fits}"]
        elif word in KINDS and self.text[start].islower():
            yield from self._nominal(head, word)

    def _nominal(self, head: Range, word: str) -> Iterator[Option]:
        kind, gender = KINDS[word], GENDERS.get(word)
        if (referent := self.in_apposition.get(head[1])) and _agrees(referent, kind, gender):
            yield referent, ["beside", "apposition"]
            return
        index = bisect_left(self.starts, head[1])
        if index < len(self.mentions) and (following := self.mentions[index]).start - head[1] < 30:
            joint = _INTRODUCES.fullmatch(self.text, head[1], following.start)
            is_possessive = self.text[following.end : following.end + 2].strip()[:1] in ("'", "’")
            if joint and not is_possessive and _agrees(following.referent, kind, gender):
                how = (joint.group().split() or [""])[-1]
                features = ["beside", f"before [{how}]", f"before [{how}] {kind}"]
                yield following.referent, features + ["before unknown"] * (following.referent.kind is None)
                return
        determiner, modifiers = self._determiner(head[0])
        if determiner in _DEFINITE or (determiner in PRONOUNS and kind == "person"):
            after = self.text[head[1] : head[1] + 6].split()[:1]
            facts = {"modified": modifiers, "restricted": after in (["of"], ["who"], ["in"], ["for"])}
            features = [
                kind,
                word if word in _OWN_WEIGHT else "other",
                *(fact for fact, holds in facts.items() if holds),
            ]
            features += ["owned"] * (determiner in PRONOUNS)
            group = "person noun" if kind == "person" else "noun"
            yield from self._antecedents(Anaphor(head[0], word, kind, gender, group, features))

    def _determiner(self, position: int) -> tuple[str, int]:
        """The function word before a noun, and how many words stand between them."""
        words = _WORD.findall(self.text[max(position - 40, 0) : position].lower())[:-6:-1]
        return next(((word, between) for between, word in enumerate(words) if word in STOP), ("", 0))

    def _antecedents(self, anaphor: Anaphor) -> Iterator[Option]:
        kind, word = anaphor.kind, anaphor.word
        nearest: dict[Referent, Mention] = {}
        for mention in reversed(self._earlier(anaphor.start)):
            referent = mention.referent
            if referent in nearest or not _agrees(referent, kind, anaphor.gender):
                continue
            if word in referent.nouns or (
                len(nearest) < RIVALS and (referent.kind or _may_be(mention, kind))
            ):
                nearest[referent] = mention
        if (foremost := self.foremost.get(kind)) and _agrees(foremost.referent, kind, anaphor.gender):
            nearest.setdefault(foremost.referent, foremost)
        sentence = self._sentence(anaphor.start)
        near = [each for each in nearest.values() if each.referent.kind and 0 <= sentence - each.sentence < 2]
        rank = 0
        for referent, mention in nearest.items():
            distance = sentence - mention.sentence if mention.start < anaphor.start else -1
            facts = {
                "foremost": foremost is not None and referent is foremost.referent,
                "called so": word in referent.nouns,
                "called otherwise": bool(referent.nouns) and word not in referent.nouns,
                "alone nearby": near == [mention],
                "other gender": bool(anaphor.gender) and referent.likely_gender not in (None, anaphor.gender),
                f"gender unknown {anaphor.gender}": not (referent.gender or referent.likely_gender),
                "after preposition": mention.before in PREPOSITIONS,
                "opens sentence": mention.start - self.sentence_starts[mention.sentence] < 20,
                "someone between": kind == "person" and self._someone(mention.end, anaphor.start),
                "both speak": referent.speaks and "says" in anaphor.features,
            }
            features = [
                "",
                f"rank {min(rank, 2)}",
                f"distance {distance if distance < 3 else 3 if distance < 7 else 7}",
                f"mentions {min(referent.count.bit_length(), 4)}",
                "kind known" if referent.kind else f"kind unknown {' ' in referent.name}",
                *anaphor.features,
                *(fact for fact, holds in facts.items() if holds),
            ]
            rank += referent.kind == kind
            yield referent, [f"{anaphor.group}: {feature}" for feature in features]

    def _someone(self, start: int, end: int) -> bool:
        """Whether a person with no name is mentioned in between, not far back."""
        phrases = _UNNAMED.findall(self.text, max(start, end - 200), max(start, end))
        return any(KINDS.get(word) == "person" for phrase in phrases for word in phrase.split())


def _agrees(referent: Referent, kind: str, gender: str | None) -> bool:
    if gender and referent.gender and gender != referent.gender:
        return False
    return referent.kind in (None, kind)


def _may_be(mention: Mention, kind: str) -> bool:
    """Whether a name of unknown kind is worth a look."""
    if kind == "person":
        return mention.before != "the" and not mention.referent.name.isupper()
    return kind in ("company", "body")


def load_weights() -> Weights:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))

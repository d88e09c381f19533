"""Which name a pronoun or a common noun stands for, by a small learnt scorer (see recipes/linking.py)."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

from eeqa.document import Range
from eeqa.inference.linking.referents import Mention, Referent, find_mentions
from eeqa.inference.linking.words import GENDERS, KINDS, PRONOUNS, STOP
from eeqa.inference.maxent import Weights

WEIGHTS = Path(__file__).with_name("weights.json")
SURE = 0.7  # a wrong name is worse than none
LOOK_BACK, RIVALS = 40, 4  # mentions, and referents among them

_DEFINITE = frozenset(("the", "this", "that"))
_DETERMINERS = _DEFINITE | {
    "a",
    "an",
    "his",
    "her",
    "their",
    "its",
    "one",
    "another",
    "s",
    "each",
    "no",
    "any",
}
_WORD = re.compile(r"\w+")
_SOMEONE = re.compile(
    rf"\b(?:[Aa]n?|[Tt]he|[Oo]ne|[Hh]is|[Hh]er) (?:[\w-]+ ){{0,2}}?"
    rf"(?:{'|'.join(sorted(word for word, kind in KINDS.items() if kind == 'person'))})\b(?! ?,? [A-Z])"
)
_INTRODUCES = re.compile(
    r" ?(?:,|of|, (?:identified|named) as|(?:was|has been) (?:identified|named) as|named|called)? "
)
_RELATIVE = re.compile(r" ?(?:, (?:\d\d ?, )?)?")

Option = tuple[Referent, list[str]]


class Resolver:
    """Answers questions about one stretch of text. Each looks a bounded way back, so time stays linear."""

    def __init__(self, text: str, sentences: list[Range]) -> None:
        self.text, self.sentences = text, sentences
        self.sentence_starts = [start for start, _ in sentences]
        self.mentions = find_mentions(text, sentences)
        self.starts = [mention.start for mention in self.mentions]
        self.in_apposition = {each.noun[1]: each.referent for each in self.mentions if each.noun}

    def resolve(self, head: Range, weights: Weights) -> Referent | None:
        scored = [
            (sum([weights.get(feature, 0.0) for feature in features]), referent)
            for referent, features in self.options(head)
        ]
        if not scored:
            return None
        best, referent = max(scored, key=lambda each: each[0])
        # The 1 stands for no name at all.
        return referent if math.exp(best) / (1 + sum(math.exp(each) for each, _ in scored)) >= SURE else None

    def options(self, head: Range) -> Iterator[Option]:
        """The referents that this word may stand for, each with the features that hold."""
        word = self.text[slice(*head)].lower()
        index = bisect_left(self.starts, head[0])
        if word in PRONOUNS:
            return self._antecedents(head, index, "pronoun", "person", PRONOUNS[word], word, [])
        if word in ("who", "whom", "whose", "which"):
            return self._relative(head, index, word)
        return self._nominal(head, index, word) if word in KINDS else iter(())

    def _relative(self, head: Range, index: int, word: str) -> Iterator[Option]:
        if index and _RELATIVE.fullmatch(self.text, (last := self.mentions[index - 1]).end, head[0]):
            if (last.referent.kind == "person") == (word != "which"):
                yield last.referent, ["beside"]

    def _nominal(self, head: Range, index: int, word: str) -> Iterator[Option]:
        kind = KINDS[word]
        if referent := self.in_apposition.get(head[1]):
            if _agrees(referent, kind, GENDERS.get(word)):
                yield referent, ["beside", "apposition"]
                return
        if index < len(self.mentions) and (following := self.mentions[index]).start - head[1] < 30:
            joint = _INTRODUCES.fullmatch(self.text, head[1], following.start)
            if joint and _agrees(following.referent, kind, GENDERS.get(word)):
                yield following.referent, ["beside", f"before {joint.group().strip()[:2]} {kind}"]
                return
        determiner, modifiers = self._determiner(head[0])
        if determiner in _DEFINITE:
            after = self.text[head[1] : head[1] + 6].split()[:1]
            shared = ["noun modified"] * bool(modifiers) + ["noun restricted"] * (
                after in (["of"], ["who"], ["in"])
            )
            group = "noun" if kind in ("person", "country") else "other noun"
            yield from self._antecedents(head, index, group, kind, GENDERS.get(word), word, shared)

    def _determiner(self, position: int) -> tuple[str, int]:
        """A noun's determiner, and how many words stand between them."""
        words = _WORD.findall(self.text[max(position - 40, 0) : position].lower())[:-5:-1]
        for between, word in enumerate(words):
            if word in _DETERMINERS or word in STOP:
                return word, between
        return "", 0

    def _antecedents(
        self, head: Range, index: int, group: str, kind: str, gender: str | None, word: str, shared: list[str]
    ) -> Iterator[Option]:
        nearest: dict[Referent, Mention] = {}
        for mention in reversed(self.mentions[max(index - LOOK_BACK, 0) : index]):
            referent = mention.referent
            if referent not in nearest and _agrees(referent, kind, gender):
                if word in referent.nouns or (
                    len(nearest) < RIVALS and (referent.kind or _may_be(mention, kind))
                ):
                    nearest[referent] = mention
        sentence = bisect_right(self.sentence_starts, head[0]) - 1
        known = sum(referent.kind == kind for referent in nearest)
        most = max((len(referent.mentions) for referent in nearest), default=0)
        rank = 0
        for referent, mention in nearest.items():
            distance = sentence - mention.sentence
            features = [
                "",
                f"rank {min(rank, 2)}",
                f"distance {distance if distance < 3 else 3 if distance < 7 else 7}",
                f"mentions {min(len(referent.mentions).bit_length(), 4)}",
                f"rivals {min(known - (referent.kind == kind), 2)}",
                "kind known" if referent.kind else f"kind unknown {' ' in referent.name}",
            ]
            rank += referent.kind == kind
            facts = {
                "leads": mention.leads,
                "most mentioned": len(referent.mentions) == most,
                "called so": word in referent.nouns,
                "called otherwise": bool(referent.nouns) and word not in referent.nouns,
                "same gender": gender is not None and referent.gender == gender,
                "after preposition": mention.before in ("of", "to", "with", "by", "for", "from", "in", "at"),
                "someone between": kind == "person" and self._someone(mention.end, head[0]),
                kind: True,
            }
            features += [fact for fact, holds in facts.items() if holds]
            yield referent, [f"{group} {feature}" for feature in features] + shared

    def _someone(self, start: int, end: int) -> bool:
        """Whether a person with no name is mentioned in between, not far back."""
        return _SOMEONE.search(self.text, max(start, end - 200), end) is not None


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

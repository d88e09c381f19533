"""Entity linking: which arguments stand for the same thing, and under what name."""

import re
from bisect import bisect_left

from eeqa.document import Document, Range
from eeqa.draft import Candidate, Draft, Entity
from eeqa.inference.linking.anaphors import Resolver, load_weights
from eeqa.inference.linking.names import find_names
from eeqa.inference.linking.referents import Referent
from eeqa.inference.linking.words import PRONOUNS, STOP

_WEIGHTS = load_weights()
# A phrase with one of these is more than its last word: "a friend of Ann", "Ann and Bob".
_COMPOUND = re.compile(r"[,;]|\s(?:of|and|or|in|at|on|to|for|from|with|by|that|who|which)\s")
_LAST_WORD = re.compile(r"\w+$")
LONGEST_MENTION = 80  # characters


class Linker:
    """Fills a draft's `entities` and its arguments' `entity`. One serves one stream of drafts."""

    def __init__(self) -> None:
        # A long document comes in many drafts, and its own chains are read once.
        self._document: Document | None = None
        self._chains: dict[int, list[tuple[int, Entity]]] = {}

    def link(self, draft: Draft) -> None:
        spans = {(a.argument.start, a.argument.end) for each in draft.candidates for a in each.answers}
        if not spans:
            return
        document = draft.document
        if document.coreference:
            if document is not self._document:
                self._document, self._chains = document, _given_chains(document)
            draft.entities = {span: self._given(document.text, span) for span in spans}
        else:
            resolver = Resolver(document.text, draft.sentences)
            draft.entities = {(each.start, each.end): _entity(each.referent) for each in resolver.mentions}
            draft.entities |= {span: _find(resolver, span) for span in spans - draft.entities.keys()}
        for candidate in draft.candidates:
            _name_arguments(candidate, draft.entities)

    def _given(self, text: str, span: Range) -> Entity:
        """A chain's mention is this one if they end together and differ only by words such as "the"."""
        for start, entity in sorted(self._chains.get(span[1], ()), key=lambda each: abs(each[0] - span[0])):
            first, last = sorted((start, span[0]))
            if not _COMPOUND.search(text, first, last):
                return entity
        return _nameless(text, span)


def _name_arguments(candidate: Candidate, entities: dict[Range, Entity]) -> None:
    for answer in candidate.answers:
        argument = answer.argument
        entity = entities[argument.start, argument.end]
        argument.entity = entity.name_for(argument.text)
        # In "Ann, the former mayor", the post that she left is not Ann.
        if argument.entity and argument.text.lower() not in PRONOUNS and argument.text.islower():
            others = (each.argument for each in candidate.answers if each.kept)
            if any(
                o.role != argument.role and not o.text.islower() and entities[o.start, o.end] == entity
                for o in others
            ):
                argument.entity = None


def _find(resolver: Resolver, span: Range) -> Entity:
    text, (start, end) = resolver.text, span
    if end - start > LONGEST_MENTION or _COMPOUND.search(text, start, end):
        return _nameless(text, span)
    index = bisect_left(resolver.starts, end) - 1
    if index >= 0 and (mention := resolver.mentions[index]).end > start:
        if mention.end == end and (start <= mention.start or mention.referent.kind == "person"):
            return _entity(mention.referent)
        if mention.end >= end:  # a part of a name, as "Boston" is of "Boston Marathon"
            return _nameless(text, span)
    head = _LAST_WORD.search(text, start, end)
    referent = resolver.resolve(head.span(), _WEIGHTS) if head else None
    return _entity(referent) if referent else _nameless(text, span)


def _entity(referent: Referent) -> Entity:
    return Entity(referent.name.casefold(), referent.name)


def _nameless(text: str, span: Range) -> Entity:
    """The same words count as the same thing, unless they are a pronoun."""
    words = " ".join(text[slice(*span)].casefold().split()).removeprefix("the ")
    return Entity(f"{words} at {span[0]}" if words in STOP or words in PRONOUNS else words)


def _given_chains(document: Document) -> dict[int, list[tuple[int, Entity]]]:
    """The start and the entity of each mention, by its end. A chain goes by its fullest name."""
    text, common = document.text, set(document.text.split())
    chains: dict[int, list[tuple[int, Entity]]] = {}
    for number, chain in enumerate(document.coreference or ()):
        names = [
            name
            for start, end in chain
            if 0 < end - start <= LONGEST_MENTION
            for offset, name in find_names(text, start, end, common)
            if offset + name.end >= end - 1 and not _COMPOUND.search(text, start, offset)
        ]
        best = max(
            names, key=lambda name: (name.kind != "people", len(name.words), len(name.text)), default=None
        )
        entity = Entity(f"chain {number}", best.text if best else None)
        for start, end in chain:
            chains.setdefault(end, []).append((start, entity))
    return chains

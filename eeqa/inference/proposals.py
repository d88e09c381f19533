"""Candidates that the sentence model did not propose. The paper's form tags these too."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping

from eeqa.document import Argument, Event, Range, Span
from eeqa.draft import Answer, Candidate, Draft
from eeqa.inference.tables import base_form

_WORD = re.compile(r"\w+")
REACH = 20  # how many mentions on each side of a trigger, so that an endless sentence stays linear


def trigger_lexicon(subjects: Iterable[str]) -> dict[str, list[str]]:
    """The types that each base form has triggered, from subjects of the form "base|type"."""
    lexicon: dict[str, list[str]] = {}
    for subject in subjects:
        base, _, kind = subject.partition("|")
        lexicon.setdefault(base, []).append(kind)
    return lexicon


def propose_triggers(draft: Draft, lexicon: Mapping[str, list[str]]) -> None:
    """Add, unscored, each type that a word's base form has triggered in training."""
    text = draft.document.text
    spans = {(each.event.trigger.start, each.event.trigger.end) for each in draft.candidates}
    covered = {position for start, end in spans for position in range(start, end)}
    words = (word.span() for sentence in draft.sentences for word in _WORD.finditer(text, *sentence))
    known = {(each.event.trigger.start, each.event.type) for each in draft.candidates}
    for start, end in [*sorted(spans), *(word for word in words if covered.isdisjoint(range(*word)))]:
        for kind in lexicon.get(base_form(text[start:end]), ()):
            if (start, kind) not in known and kind in draft.schema.types:
                draft.candidates.append(Candidate(Event(kind, Span.of(text, start, end)), kept=False))


def propose_arguments(draft: Draft, subjects: Container[str]) -> None:
    """Add, unscored, each mention in a trigger's sentence in each role that was seen in training."""
    mentions = sorted(draft.entities)
    likest = {(a.argument.start, a.argument.end): a.argument for c in draft.candidates for a in c.answers}
    for candidate in draft.candidates:
        kind = draft.schema.types.get(candidate.event.type)
        if not (kind and candidate.kept):
            continue
        roles = [role.name for role in kind.roles if f"{kind.name}|{role.name}" in subjects]
        known = {(each.argument.start, each.argument.end, each.argument.role) for each in candidate.answers}
        for start, end in _near(candidate, mentions, draft.sentences):
            like, text = likest.get((start, end)), draft.document.text[start:end]
            phrase = like.phrase if like else None
            entity = draft.entities[start, end].name_for(text)
            candidate.answers += [
                Answer(Argument(role, text, start, end, phrase=phrase, entity=entity), kept=False)
                for role in roles
                if (start, end, role) not in known
            ]


def _near(candidate: Candidate, mentions: list[Range], sentences: list[Range]) -> Iterator[Range]:
    """The mentions in the trigger's sentence, but for those that cut across its answers or each other."""
    position = candidate.event.trigger.start
    first, last = sentences[max(bisect_right(sentences, position, key=lambda each: each[0]) - 1, 0)]
    middle = bisect_left(mentions, (position, position))
    taken = {(answer.argument.start, answer.argument.end) for answer in candidate.answers}
    for start, end in mentions[max(middle - REACH, 0) : middle + REACH]:
        fits = (start, end) in taken or not any(a < end and start < b for a, b in taken)
        if fits and first <= start and end <= last:
            taken.add((start, end))
            yield start, end

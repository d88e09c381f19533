"""The confident-information collector (Liao and Grishman, section 5.2): what a document is sure of."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import Stemmer

from eeqa.document import Argument, Event, Record
from eeqa.draft import Answer, Candidate, Draft


@dataclass(frozen=True)
class Settings:
    """For triggers, or for roles. Tuned in training."""

    confident: float = 0.8  # the paper's t_threshold or r_threshold
    margin: float = 0.1  # its m_threshold: by how much a label must lead, not to be in conflict
    cut: float = 0.3  # the least score at which something doubtful is kept


class Claim(NamedTuple):
    """That a word triggers a type, or that an entity has a role in a type."""

    key: Any  # the trigger's base form, or (entity, event type)
    label: str  # the event type, or the role
    score: float
    candidate: Candidate
    answer: Answer | None = None

    @property
    def choice(self) -> Candidate | Answer:
        return self.answer or self.candidate

    @property
    def item(self) -> Event | Argument:
        return self.answer.argument if self.answer else self.candidate.event

    @property
    def place(self) -> Hashable:
        """Claims in one place are rivals: the types of a trigger, or the roles of a span in one event."""
        if self.answer:
            return id(self.candidate), self.answer.argument.start, self.answer.argument.end
        return self.candidate.event.trigger.start

    def to_record(self) -> Record:
        record: Record = {
            "type": self.candidate.event.type,
            "trigger": self.candidate.event.trigger.to_record(),
        }
        if self.answer:
            argument = self.answer.argument
            span = {"text": argument.text, "start": argument.start, "end": argument.end}
            record["argument"] = {"role": argument.role} | span
        return record


class Table:
    """Sorts claims into the confident, the conflicting and the doubtful.

    Conflicting claims stay in the output as they are, but are never evidence.
    """

    def __init__(self, claims: list[Claim], settings: Settings) -> None:
        self.claims = claims
        self.ranked = sorted(claims, key=lambda claim: -claim.score)
        self.confident: dict[Any, list[Claim]] = {}  # of one label for each key, best first
        self.conflicts: dict[Any, list[Claim]] = {}
        sure = defaultdict(list)
        for claim in self.ranked:
            if claim.score >= settings.confident:
                sure[claim.key].append(claim)
        for key, group in sure.items():
            best = group[0]
            rival = next((claim for claim in group if claim.label != best.label), None)
            if rival and best.score - rival.score <= settings.margin:
                self.conflicts[key] = group
            else:
                self.confident[key] = [claim for claim in group if claim.label == best.label]
        groups = (*self.confident.values(), *self.conflicts.values())
        self.settled = {claim.place for group in groups for claim in group}

    def doubtful(self) -> list[list[Claim]]:
        """The rivals in each place that has no confident claim."""
        places = defaultdict(list)
        for claim in self.claims:
            if (place := claim.place) not in self.settled:
                places[place].append(claim)
        return list(places.values())


def event_table(draft: Draft, settings: Settings) -> Table:
    return Table([trigger_claim(candidate) for candidate in draft.candidates], settings)


def role_table(draft: Draft, settings: Settings) -> Table:
    kept = (candidate for candidate in draft.candidates if candidate.kept)
    return Table([role_claim(draft, each, answer) for each in kept for answer in each.answers], settings)


def trigger_claim(candidate: Candidate) -> Claim:
    event = candidate.event
    return Claim(base_form(event.trigger.text), event.type, event.score or 0.0, candidate)


def role_claim(draft: Draft, candidate: Candidate, answer: Answer) -> Claim:
    argument = answer.argument
    key = (draft.entities[argument.start, argument.end].key, candidate.event.type)
    return Claim(key, argument.role, argument.score or 0.0, candidate, answer)


_STEMMER = Stemmer.Stemmer("english", 0)


@lru_cache(maxsize=2**15)
def base_form(words: str) -> str:
    return " ".join(_STEMMER.stemWords(words.casefold().split()))


def explain(
    claim: Claim, inferencer: str, change: str, before: float | None, support: Iterable[Claim]
) -> None:
    """Say in the record what an inferencer did, and what elsewhere in the document it leaned on."""
    evidence: Record = {"inferencer": inferencer, "change": change}
    if before is not None:
        evidence["sentence_score"] = before
    claim.item.evidence = evidence | {"support": [each.to_record() for each in support]}


def change_of(winner: Claim, rivals: list[Claim]) -> str:
    """What it means to keep this claim, and none of the others in its place."""
    if winner.choice.kept:
        return "rescored"
    return "relabelled" if any(claim.choice.kept for claim in rivals) else "added"

"""What an inferencer is fitted on, and how its settings are tuned without reading the text again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

from eeqa.document import Document, Event
from eeqa.draft import Answer, Candidate, Draft
from eeqa.evaluation.scores import Counts, items
from eeqa.inference.linking import Linker
from eeqa.inference.tables import Claim, Settings, Table
from eeqa.schema import Schema
from eeqa.text.sentences import split_sentences


@dataclass(frozen=True)
class Examples:
    """Drafts have answers for every candidate, kept or not. Their documents hold the gold events."""

    held_out: list[Draft]  # to fit weights on: the sentence model did not train on them
    dev: list[Draft]  # to tune a few settings on, at most: inferencers are compared on them
    gold: list[Document]  # other labelled documents, on which the sentence model's scores mean nothing


def gold_events(draft: Draft) -> list[Event]:
    """Those in the draft's stretch of its document."""
    start, end = (draft.sentences[0][0], draft.sentences[-1][1]) if draft.sentences else (0, 0)
    return [event for event in draft.document.events if start <= event.trigger.start < end]


def gold_draft(document: Document, schema: Schema | None = None) -> Draft:
    """A document's labels, of the schema's types if given, as the draft of a model that is sure."""
    sentences = document.sentences or list(split_sentences(document.text)) or [(0, len(document.text))]
    draft = Draft(document, schema or Schema("", {}), sentences)
    for event in document.events:
        if schema is None or event.type in schema.types:
            answers = [Answer(replace(argument, score=1.0), kept=True) for argument in event.arguments]
            draft.candidates.append(Candidate(replace(event, score=1.0), True, answers))
    Linker().link(draft)
    return draft


def revised(drafts: Iterable[Draft], revise: Callable[[Draft], None]) -> list[Draft]:
    """Revised copies."""
    copies = [replace(draft, candidates=[_copy(each) for each in draft.candidates]) for draft in drafts]
    for draft in copies:
        revise(draft)
    return copies


def _copy(candidate: Candidate) -> Candidate:
    answers = [Answer(copy(answer.argument), answer.kept) for answer in candidate.answers]
    return Candidate(copy(candidate.event), candidate.kept, answers)


class Marker:
    """Scores decisions about one draft's claims without applying them: by TC for triggers, AC+ for roles."""

    def __init__(self, draft: Draft, table: Table, measure: str) -> None:
        self.measure, self.gold = measure, items(gold_events(draft), measure)
        self.settled = self.count(
            each for each in table.claims if each.choice.kept and each.place in table.settled
        )

    def is_right(self, claim: Claim) -> bool:
        event = claim.candidate.event
        alone = Event(event.type, event.trigger, [claim.answer.argument] if claim.answer else [])
        return items([alone], self.measure) <= self.gold

    def count(self, kept: Iterable[Claim]) -> Counts:
        marks = [self.is_right(claim) for claim in kept]
        return Counts(sum(marks), len(marks))

    def total(self, kept: Iterable[Claim]) -> Counts:
        """The draft's counts if, of its doubtful claims, these are kept."""
        return self.settled + self.count(kept) + Counts(gold=len(self.gold))


def tune(
    start: Settings, grid: Mapping[str, Sequence[float]], merit: Callable[[Settings], float]
) -> Settings:
    """Try each setting's values in turn, and keep a change only if it is better."""
    best, best_merit = start, merit(start)
    for name, values in grid.items():
        for value in values:
            trial = replace(best, **{name: value})
            if trial != best and (found := merit(trial)) > best_merit:
                best, best_merit = trial, found
    return best

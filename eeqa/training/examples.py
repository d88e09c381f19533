"""Lay gold events over the windows that inference reads, and count what cannot be laid."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from eeqa.document import Argument, Event
from eeqa.text.windows import Window, find_trigger, split_windows
from eeqa.text.words import split_words
from eeqa.training.corpora import Corpus

Words = tuple[int, int]  # first and last

CONTEXTS = (0, 8, 16, 24, 32)
TOLERATED = 0.03  # the share of arguments that may lie out of a window's sight
MAX_SPAN_RANGE = (12, 100)


@dataclass(slots=True)
class GoldAnswer:
    words: Words
    phrase: Words | None


@dataclass(slots=True)
class GoldEvent:
    type: str
    words: Words
    status: str | None
    answers: dict[str, list[GoldAnswer]]  # the roles to ask, unanswered ones too


@dataclass(slots=True)
class Example:
    corpus: Corpus
    window: Window
    types: list[str]  # those that this text was labelled for
    events: list[GoldEvent] = field(default_factory=list)


class Coverage:
    """How much of the gold a model can represent."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self.problems: dict[tuple[str, str], list[str]] = defaultdict(list)

    def report(self) -> Iterator[str]:
        yield f"Training on {self.totals['triggers']} triggers and {self.totals['arguments']} arguments."
        for (kind, why), cases in self.problems.items():
            names = ", ".join(list(dict.fromkeys(cases))[:5])
            yield f"  {len(cases)} {kind} ({len(cases) / self.totals[kind]:.1%}) {why}: {names}"


def build_examples(corpus: Corpus, context: int, max_span: int, coverage: Coverage) -> list[Example]:
    examples = []
    all_types = [] if corpus.source.natural_questions else list(corpus.schema.types)
    for document in corpus.documents:
        windows = list(split_windows(document, context))
        types = document.extra.get("labelled_types", all_types)
        own = [Example(corpus, window, types) for window in windows]
        merged: dict[tuple, GoldEvent] = {}
        for event in document.events:
            coverage.totals.update(triggers=1, arguments=len(event.arguments))
            place = find_trigger(windows, event.trigger)
            if event.type not in corpus.schema.types and not corpus.source.natural_questions:
                coverage.problems["triggers", "are left out, as the schema lacks their type"].append(
                    event.type
                )
            elif place is None:
                why = "are left out, as they hold no word of a sentence"
                coverage.problems["triggers", why].append(repr(event.trigger.text))
            else:
                example = own[place[0]]
                if example.window.span(*place[1:]) != event.trigger:
                    coverage.problems["triggers", "are moved to word edges"].append(repr(event.trigger.text))
                if (key := (event.type, *place)) not in merged:
                    merged[key] = GoldEvent(event.type, place[1:], event.status, {})
                    example.events.append(merged[key])
                for role in _labelled_roles(event, corpus):
                    merged[key].answers.setdefault(role, [])
                for argument in event.arguments:
                    _add_answer(merged[key], argument, example, max_span, coverage)
        examples += own
    return examples


def _labelled_roles(event: Event, corpus: Corpus) -> list[str]:
    if "labelled_roles" in event.extra:
        return event.extra["labelled_roles"]
    return [role.name for role in corpus.schema.types[event.type].roles]


def _add_answer(
    event: GoldEvent, argument: Argument, example: Example, max_span: int, coverage: Coverage
) -> None:
    window, text = example.window, repr(argument.text[:40])
    words = window.locate(argument.start, argument.end)
    if argument.role not in event.answers:
        why, text = "are left out, as the schema lacks their role", f"{event.type}/{argument.role}"
    elif words is None:
        why = "are left out, as they lie too far from their trigger's sentence"
    elif words[1] - words[0] >= max_span:
        why = f"are left out, as they are longer than {max_span} words"
    else:
        phrase = window.locate(argument.phrase.start, argument.phrase.end) if argument.phrase else None
        holds_head = phrase and phrase[0] <= words[0] and words[1] <= phrase[1]
        answer = GoldAnswer(words, phrase if holds_head else None)
        event.answers[argument.role].append(answer)
        if (window.starts[words[0]], window.ends[words[1]]) == (argument.start, argument.end):
            return
        why = "are moved to word or window edges"
    coverage.problems["arguments", why].append(text)


def choose_max_span(corpora: list[Corpus]) -> int:
    """Long enough for all but the rarest arguments."""
    lengths = [
        len(split_words(argument.text))
        for corpus in corpora
        for document in corpus.documents
        for event in document.events
        for argument in event.arguments
    ]
    return int(np.clip(np.quantile(lengths or [0], 0.999) + 2, *MAX_SPAN_RANGE))


def choose_context(corpora: list[Corpus]) -> int:
    """The fewest words of neighbouring sentences that bring nearly all arguments into sight."""
    for context in CONTEXTS:
        seen = []
        for document in (document for corpus in corpora for document in corpus.documents):
            windows = list(split_windows(document, context))
            for event in document.events:
                if place := find_trigger(windows, event.trigger):
                    seen += [bool(windows[place[0]].locate(a.start, a.end)) for a in event.arguments]
        if not seen or np.mean(seen) >= 1 - TOLERATED:
            break
    return context

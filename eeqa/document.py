"""The record: a document and its events, for input, gold and output alike.

Offsets count code points of the document's text, end exclusive.
"""

from dataclasses import dataclass, field
from typing import Any

from eeqa.errors import InputError

Record = dict[str, Any]
Range = tuple[int, int]

STATUSES = ("actual", "negated", "other")


@dataclass(slots=True)
class Span:
    text: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Span":
        return cls(text[start:end], start, end)

    def to_record(self) -> Record:
        return {"text": self.text, "start": self.start, "end": self.end}


@dataclass(slots=True)
class Argument:
    role: str
    text: str
    start: int
    end: int
    score: float | None = None
    phrase: Span | None = None
    entity: str | None = None
    evidence: Record | None = None
    extra: Record = field(default_factory=dict)

    def to_record(self) -> Record:
        return _present(
            role=self.role,
            text=self.text,
            start=self.start,
            end=self.end,
            score=self.score,
            phrase=self.phrase and self.phrase.to_record(),
            entity=self.entity,
            evidence=self.evidence,
        ) | self.extra  # fmt: skip


@dataclass(slots=True)
class Event:
    type: str
    trigger: Span
    arguments: list[Argument] = field(default_factory=list)
    status: str | None = None
    score: float | None = None
    evidence: Record | None = None
    extra: Record = field(default_factory=dict)

    def to_record(self) -> Record:
        return _present(
            type=self.type,
            status=self.status,
            score=self.score,
            trigger=self.trigger.to_record(),
            arguments=[argument.to_record() for argument in self.arguments],
            evidence=self.evidence,
        ) | self.extra  # fmt: skip


@dataclass(slots=True)
class Document:
    text: str
    id: str | int | None = None
    meta: Record | None = None
    sentences: list[Range] | None = None
    coreference: list[list[Range]] | None = None
    events: list[Event] = field(default_factory=list)
    extra: Record = field(default_factory=dict)  # unknown fields, which pass through

    def to_record(self) -> Record:
        return _present(
            id=self.id,
            text=self.text,
            meta=self.meta,
            sentences=self.sentences and [list(sentence) for sentence in self.sentences],
            coreference=self.coreference and [[list(span) for span in chain] for chain in self.coreference],
            events=[event.to_record() for event in self.events],
        ) | self.extra  # fmt: skip

    def _repr_html_(self) -> str:
        """How Jupyter shows it."""
        from eeqa.web.pages import notebook_html

        return notebook_html(self)

    @classmethod
    def from_record(cls, record: Any) -> "Document":
        """Check a record and build its document. An InputError names the field at fault."""
        fields = _Fields(record, "")
        text = fields.take("text", str, required=True)
        sentences = fields.take("sentences", list)
        chains = fields.take("coreference", list)
        return cls(
            text=text,
            id=fields.take("id", str, int),
            meta=fields.take("meta", dict),
            sentences=sentences and _sentences(sentences, text),
            coreference=chains and [_ranges(c, text, f"coreference[{n}]") for n, c in enumerate(chains)],
            events=[_event(event, text) for event in fields.children("events")],
            extra=fields.rest,
        )


def _present(**fields: Any) -> Record:
    return {name: value for name, value in fields.items() if value is not None}


_JSON_NAMES = {str: "a string", int: "a whole number", float: "a number", list: "a list", dict: "an object"}


class _Fields:
    """Takes checked fields out of a JSON object, leaving the unknown ones in `rest`."""

    def __init__(self, record: Any, place: str) -> None:
        if not isinstance(record, dict):
            raise InputError(f"{place.rstrip('.') or 'a record'} must be a JSON object")
        self.rest: Record = dict(record)
        self.place = place

    def take(self, name: str, *kinds: type, required: bool = False) -> Any:
        value = self.rest.pop(name, None)
        if value is None and required:
            raise InputError(f"the field {self.place}{name} is missing")
        if value is not None and (not isinstance(value, kinds) or isinstance(value, bool)):
            raise InputError(f"the field {self.place}{name} must be {_JSON_NAMES[kinds[0]]}")
        return value

    def children(self, name: str) -> list["_Fields"]:
        items = self.take(name, list) or []
        return [_Fields(item, f"{self.place}{name}[{n}].") for n, item in enumerate(items)]

    def child_span(self, name: str, text: str, *, required: bool = False) -> Any:
        child = self.take(name, dict, required=required)
        return None if child is None else _Fields(child, f"{self.place}{name}.").span(text)

    def span(self, text: str) -> Span:
        offsets = [self.take("start", int, required=True), self.take("end", int, required=True)]
        span = Span.of(text, *_range(offsets, text, self.place.rstrip(".")))
        if (claimed := self.take("text", str)) not in (None, span.text):
            raise InputError(
                f"{self.place}text is {claimed[:60]!r}, but the text at {offsets} is {span.text[:60]!r}; "
                "offsets count code points, end exclusive"
            )
        return span


def _range(pair: Any, text: str, place: str) -> Range:
    match pair:
        case [int(start), int(end)] if 0 <= start <= end <= len(text):
            return start, end
    raise InputError(f"{place} must have a start and an end within the text's {len(text)} characters")


def _ranges(pairs: Any, text: str, place: str) -> list[Range]:
    if not isinstance(pairs, list):
        raise InputError(f"{place} must be a list of [start, end] pairs")
    return [_range(pair, text, f"{place}[{n}]") for n, pair in enumerate(pairs)]


def _sentences(pairs: list[Any], text: str) -> list[Range]:
    sentences = _ranges(pairs, text, "sentences")
    for n in range(1, len(sentences)):
        if sentences[n][0] < sentences[n - 1][1]:
            raise InputError(f"sentences[{n}] starts before the previous one ends; give them in order")
    return sentences


def _event(fields: _Fields, text: str) -> Event:
    status = fields.take("status", str)
    if status is not None and status not in STATUSES:
        raise InputError(f"{fields.place}status is {status[:60]!r}; use one of {', '.join(STATUSES)}")
    return Event(
        type=fields.take("type", str, required=True),
        trigger=fields.child_span("trigger", text, required=True),
        arguments=[_argument(argument, text) for argument in fields.children("arguments")],
        status=status,
        score=fields.take("score", float, int),
        evidence=fields.take("evidence", dict),
        extra=fields.rest,
    )


def _argument(fields: _Fields, text: str) -> Argument:
    span = fields.span(text)
    return Argument(
        role=fields.take("role", str, required=True),
        text=span.text,
        start=span.start,
        end=span.end,
        score=fields.take("score", float, int),
        phrase=fields.child_span("phrase", text),
        entity=fields.take("entity", str),
        evidence=fields.take("evidence", dict),
        extra=fields.rest,
    )

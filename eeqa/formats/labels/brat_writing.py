"""From a document to the lines of brat's label files."""

import re
from collections import Counter
from typing import Any

from eeqa.document import Argument, Document, Event, Range
from eeqa.formats.labels.brat_conf import Conf
from eeqa.formats.labels.extras import UNTYPED, Losses, entities, is_range, relations

_FLAGS = {"negated": "Negation", "other": "Speculation"}
_WITHIN_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_HELD = {"coreference", "status", "fragments", "attributes", "event"}


def annotation_lines(
    document: Document, conf: Conf, losses: Losses, attribute_prefix: str
) -> tuple[list[str], list[str]]:
    """The lines for entities, and all the others. What they use is added to `conf`."""
    losses.count_fields(document, _HELD)
    writer = _Writer(document, conf, losses, attribute_prefix)
    for each in entities(document):
        writer.entity(each["start"], each["end"], each.get("fragments"), each["type"])
    for number, event in enumerate(document.events):
        writer.event(number, event)
    for chain in document.coreference or ():
        if len(ids := [found for mention in chain if (found := writer.entity(*mention))]) > 1:
            writer.lines.append(f"*\tEquiv {' '.join(ids)}\n")
        else:
            losses["has no place for chains of one mention"] += 1
    for kind, *ends in relations(document):
        source, target = (writer.events_at.get(end) or writer.entity(*end) for end in ends)
        if source and target:
            conf.relations[conf.store(kind)] = None
            writer.add("R", f"{conf.store(kind)} Arg1:{source} Arg2:{target}")
    return writer.entity_lines, writer.lines


class _Writer:
    def __init__(self, document: Document, conf: Conf, losses: Losses, attribute_prefix: str) -> None:
        self.document, self.conf, self.losses, self.attribute_prefix = (
            document,
            conf,
            losses,
            attribute_prefix,
        )
        self.entity_lines: list[str] = []
        self.lines: list[str] = []
        self.counts: Counter[str] = Counter()
        self.entities_at: dict[Range, str] = {}
        self.triggers: dict[tuple[str, int, int], str | None] = {}
        self.events_at: dict[Range, str] = {}  # where there is no entity

    def add(self, prefix: str, content: str, lines: list[str] | None = None) -> str:
        self.counts[prefix] += 1
        key = f"{prefix}{self.counts[prefix]}"
        (self.lines if lines is None else lines).append(f"{key}\t{content}\n")
        return key

    def mark(self, kind: str, start: int, end: int, fragments: Any, lines: list[str]) -> str | None:
        """Add a span. brat wants one that crosses a line's end as a fragment per line."""
        text = self.document.text
        if not (
            isinstance(fragments, list) and fragments and all(is_range(f, self.document) for f in fragments)
        ):
            fragments = [(start, end)]
        parts = [
            line.span() for first, last in fragments for line in _WITHIN_LINE.finditer(text, first, last)
        ]
        if not parts:
            self.losses["has no place for empty labels"] += 1
            return None
        if (min(parts)[0], max(parts)[1]) != (start, end):
            self.losses["trims the line ends around labels"] += 1
        offsets = ";".join(f"{first} {last}" for first, last in parts)
        return self.add("T", f"{kind} {offsets}\t{' '.join(text[a:b] for a, b in parts)}", lines)

    def entity(self, start: int, end: int, fragments: Any = None, kind: str | None = None) -> str | None:
        """A new entity of this type; with no type, any that has these offsets."""
        if kind is not None or (start, end) not in self.entities_at:
            stored = self.conf.store(kind or UNTYPED)
            self.conf.entities[stored] = None
            if key := self.mark(stored, start, end, fragments, self.entity_lines):
                self.entities_at.setdefault((start, end), key)
        return self.entities_at.get((start, end))

    def event(self, number: int, event: Event) -> None:
        kind, span = self.conf.store(event.type), (event.trigger.start, event.trigger.end)
        if (kind, *span) not in self.triggers:
            self.triggers[kind, *span] = self.mark(kind, *span, event.extra.get("fragments"), self.lines)
        if not (trigger := self.triggers[kind, *span]):
            return
        parts, roles, seen = [f"{kind}:{trigger}"], self.conf.events[kind], Counter[str]()
        for argument in event.arguments:
            if target := self._target(argument):
                role = self.conf.store(argument.role, role=True)
                roles[role] = None
                seen[role] += 1
                parts.append(f"{role}{seen[role] if seen[role] > 1 else ''}:{target}")
        key = f"E{number + 1}"
        self.lines.append(f"{key}\t{' '.join(parts)}\n")
        if span not in self.entities_at:
            self.events_at.setdefault(span, key)
        self._attributes(key, event)

    def _target(self, argument: Argument) -> str | None:
        number, events = argument.extra.get("event"), self.document.events
        if isinstance(number, int) and 0 <= number < len(events) and argument.text.strip():
            trigger = events[number].trigger
            if (trigger.start, trigger.end) == (argument.start, argument.end):
                return f"E{number + 1}"
        return self.entity(argument.start, argument.end, argument.extra.get("fragments"))

    def _attributes(self, key: str, event: Event) -> None:
        given = event.extra.get("attributes")
        attributes = dict(given) if isinstance(given, dict) else {}
        if event.status:
            attributes |= {flag: event.status == status for status, flag in _FLAGS.items()}
        for name, value in attributes.items():
            values = self.conf.attributes[self.conf.store(name)]
            if value is True:
                self.add(self.attribute_prefix, f"{self.conf.store(name)} {key}")
            elif value is not False:
                values[stored := self.conf.store(str(value))] = None
                self.add(self.attribute_prefix, f"{self.conf.store(name)} {key} {stored}")

"""What lies outside the events: entities and relations that pass through, and what a format must leave out.

Readers put {"type", "start", "end"} objects in a document's `entities` field, and
{"type", "from": [start, end], "to": [start, end]} objects in its `relations` field.
"""

from collections import Counter
from collections.abc import Collection
from typing import Any

from eeqa.document import Argument, Document, Range, Record

UNTYPED = "Entity"  # the type of a span that is only there as an argument or a mention


class Losses(Counter[str]):
    """Counts what a writer leaves out or changes, by its description."""

    def count_fields(self, document: Document, held: Collection[str]) -> None:
        """Count the optional fields that are in use, other than those `held`."""
        own = {"meta": document.meta, "sentences": document.sentences, "coreference": document.coreference}
        carried = {"entities": entities(document), "relations": relations(document)}
        unknown = {name: value for name, value in document.extra.items() if not carried.get(name)}
        self._count("documents", own | unknown, held)
        for each in entities(document):
            self._count("entities", each, {"type", "start", "end", *held})
        for event in document.events:
            self._count("events", _optional(event, "status", "score", "evidence"), held)
            for argument in event.arguments:
                self._count("arguments", _optional(argument, "score", "phrase", "entity", "evidence"), held)

    def _count(self, owners: str, fields: Record, held: Collection[str]) -> None:
        for name, value in fields.items():
            if value not in (None, [], {}) and name not in held:
                self[f"has no place for the {name[:40]!r} of {owners}"] += 1

    def notes(self, format_name: str) -> list[str]:
        return [f"{format_name} {what} ({count:,})." for what, count in self.items()]


def _optional(owner: Any, *names: str) -> Record:
    return {name: getattr(owner, name) for name in names} | owner.extra


def is_range(value: Any, document: Document) -> bool:
    match value:
        case [int(start), int(end)]:
            return 0 <= start <= end <= len(document.text)
    return False


def _typed(document: Document, field: str) -> list[Record]:
    found = document.extra.get(field)
    if isinstance(found, list) and all(isinstance(e, dict) and isinstance(e.get("type"), str) for e in found):
        return found
    return []


def entities(document: Document) -> list[Record]:
    """Empty if the field is a user's own, of another shape."""
    found = _typed(document, "entities")
    return found if all(is_range([each.get("start"), each.get("end")], document) for each in found) else []


def relations(document: Document) -> list[tuple[str, Range, Range]]:
    found = _typed(document, "relations")
    if not all(is_range(each.get(side), document) for each in found for side in ("from", "to")):
        return []
    return [(each["type"], tuple(each["from"]), tuple(each["to"])) for each in found]


def with_extras(record: Record, spans: list[Record], links: list[Record]) -> Record:
    """The record with these entities and relations, less the entities that writing it would make anyway."""
    used = {(each["start"], each["end"]) for event in record["events"] for each in event["arguments"]}
    used.update(tuple(mention) for chain in record.get("coreference") or () for mention in chain)
    spans = [each for each in spans if each["type"] != UNTYPED or (each["start"], each["end"]) not in used]
    return record | {name: value for name, value in (("entities", spans), ("relations", links)) if value}


def link_spans(document: Document) -> None:
    """If the document has just one event, make every entity its argument, with its type as the role."""
    if len(document.events) == 1:
        arguments = document.events[0].arguments
        named = {(each.start, each.end) for each in arguments}
        arguments += [
            Argument(each["type"], document.text[each["start"] : each["end"]], each["start"], each["end"])
            for each in entities(document)
            if (each["start"], each["end"]) not in named
        ]

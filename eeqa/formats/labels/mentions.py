"""TextEE, OneIE and WikiEvents: tokens, with lists of entity and event mentions. Ends are exclusive."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from eeqa.document import Document, Range, Record
from eeqa.errors import InputError
from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.labels.extras import UNTYPED, Losses, entities, relations, with_extras
from eeqa.formats.labels.token_files import TokenFile
from eeqa.formats.labels.tokens import Tokens

_NESTED_SENTENCES = r'"sentences"\s*:\s*\[\s*\[\s*\['
# These are read, or describe the tokens, which the record does not keep. Other fields pass through.
_OWN_FIELDS = frozenset(
    "tokens pieces token_lens text sentence sentences sentence_starts wnd_id sent_id doc_id clusters "  # noqa: SIM905
    "entity_mentions relation_mentions event_mentions".split()
)


class TextEe(TokenFile):
    title = "TextEE"
    signs: tuple[str, ...] = (
        r'"tokens"\s*:\s*\[',
        r'"event_mentions"\s*:',
        rf"(?s)\A(?!.*{_NESTED_SENTENCES})",
    )
    id_field, text_field = "wnd_id", "text"

    def tokens(self, record: Record) -> Tokens:
        text = record.get("text", record.get("sentence"))
        return Tokens.align(record["tokens"], sorted({0, *record.get("sentence_starts", ())}), text)

    def to_ours(self, record: Record) -> Record:
        tokens = self.tokens(record)
        listed = record.get("entity_mentions") or []
        mentions = {each["id"]: each for each in listed}

        def span(label: Record) -> Record:
            if "start" not in label:
                if label["entity_id"] not in mentions:
                    raise InputError(f"entity_mentions has no {label['entity_id']!r:.60}")
                label = mentions[label["entity_id"]]
            return tokens.span(label["start"], label["end"])

        ours = {name: value for name, value in record.items() if name not in _OWN_FIELDS} | tokens.record()
        ours["id"] = record.get("wnd_id", record.get("sent_id", record.get("doc_id", record.get("id"))))
        if record.get("doc_id") not in (None, ours["id"]):
            ours["doc_id"] = record["doc_id"]
        ours["events"] = [
            {
                "type": event["event_type"],
                "trigger": span(event["trigger"]),
                "arguments": [{"role": each["role"]} | span(each) for each in event.get("arguments", ())],
            }
            for event in record["event_mentions"]
        ]
        chains = record.get("clusters", ())
        ours["coreference"] = [
            [[*span({"entity_id": m}).values()] for m in chain] for chain in chains
        ] or None
        links = [
            {"type": each["relation_type"]}
            | dict(zip(("from", "to"), ([*span(end).values()] for end in each["arguments"]), strict=True))
            for each in record.get("relation_mentions") or ()
        ]
        return with_extras(ours, [{"type": e.get("entity_type", UNTYPED)} | span(e) for e in listed], links)

    def to_theirs(self, document: Document, name: str, losses: Losses) -> Iterator[Record]:
        tokens = Tokens.of(document, losses)
        mentions = _Mentions(name, tokens, losses)
        for each in entities(document):
            mentions.add(each["start"], each["end"], each["type"])
        events = [
            {
                "id": f"{name}-E{number}",
                "event_type": event.type,
                "trigger": mentions.describe(trigger),
                "arguments": [mentions.argument(each.role, place) for each, place in arguments],
            }
            for number, (event, trigger, arguments) in enumerate(tokens.place_events(document, losses), 1)
        ]
        links = [
            {
                "id": f"{name}-R{number}",
                "relation_type": kind,
                "arguments": [mentions.argument("Arg-1", first), mentions.argument("Arg-2", second)],
            }
            for number, (kind, source, target) in enumerate(relations(document), 1)
            if (first := tokens.place(*source, losses)) and (second := tokens.place(*target, losses))
        ]
        chains = [
            [mentions.id_at(place) for span in chain if (place := tokens.place(*span, losses))]
            for chain in document.coreference or ()
        ]
        carried = {"entities": entities(document), "relations": links}
        rest = {k: v for k, v in document.extra.items() if k not in _OWN_FIELDS and not carried.get(k)}
        held = {"meta", "sentences", "coreference", *rest} | ({"doc_id"} - {self.id_field})
        losses.count_fields(document, held)
        yield {
            "doc_id": document.extra.get("doc_id", name),
            **self.frame(name, tokens),
            "tokens": tokens.words(),
            "entity_mentions": mentions.listed,
            "relation_mentions": links,
            "event_mentions": events,
            **{key: value for key, value in (("clusters", chains), ("meta", document.meta)) if value},
            **rest,
        }

    def frame(self, name: str, tokens: Tokens) -> Record:
        """The fields in which the formats differ."""
        return {self.id_field: name, self.text_field: tokens.text, "sentence_starts": tokens.sentence_starts}


class OneIe(TextEe):
    title = "OneIE"
    id_field, text_field = "sent_id", "sentence"


class WikiEvents(TextEe):
    title = "WikiEvents"
    signs = (r'"event_mentions"\s*:', _NESTED_SENTENCES)
    id_field = "doc_id"

    def companions(self, path: Path) -> list[Path]:
        """The corpus keeps the chains of dev.jsonl in coref/dev.jsonlines."""
        return [path.parent / "coref" / f"{path.name.partition('.')[0]}.jsonlines"]

    def records(self, path: Path, options: ReadOptions) -> Iterator[tuple[str, Any] | BadRecord]:
        chains = {}
        for source in filter(Path.is_file, self.companions(path)):
            for item in super().records(source, options):
                match item:
                    case (_, {"doc_key": str(name), "clusters": clusters}):
                        chains[name] = clusters
                    case (place, _):
                        yield BadRecord(place, "a record of chains needs a doc_key and clusters")
                    case _:
                        yield item
        for item in super().records(path, options):
            match item:
                case (_, {"doc_id": str(name)} as record) if name in chains:
                    record.setdefault("clusters", chains[name])
            yield item

    def tokens(self, record: Record) -> Tokens:
        sentences, text = record["sentences"], record.get("text", "")
        # The corpus's own `text` runs sentences together, though its offsets leave a space between them.
        if any(text[start:end] != word for words, _ in sentences for word, start, end in words):
            text = "\n".join(sentence for _, sentence in sentences)
        starts = [0, *accumulate(len(words) for words, _ in sentences)][:-1]
        return Tokens.align(record["tokens"], starts, text)

    def frame(self, name: str, tokens: Tokens) -> Record:
        text = tokens.text
        sentences = [
            [
                [[text[a:b], a, b] for a, b in tokens.ranges[first:end]],
                text[slice(*tokens.offsets(first, end))],
            ]
            for first, end in tokens.sentences()
        ]
        return {"doc_id": name, "text": text, "sentences": sentences}


class _Mentions:
    """The entity mentions of a record that is being written."""

    def __init__(self, name: str, tokens: Tokens, losses: Losses) -> None:
        self.name, self.tokens, self.losses = name, tokens, losses
        self.listed: list[Record] = []
        self.ids: dict[Range, str] = {}

    def add(self, start: int, end: int, kind: str) -> None:
        if place := self.tokens.place(start, end, self.losses):
            self.listed.append({"id": f"{self.name}-T{len(self.listed) + 1}", "entity_type": kind})
            self.listed[-1] |= self.describe(place)
            self.ids.setdefault(place, self.listed[-1]["id"])

    def id_at(self, place: Range) -> str:
        if place not in self.ids:
            start, end = self.tokens.offsets(*place)
            self.add(start, end, UNTYPED)
        return self.ids[place]

    def argument(self, role: str, place: Range) -> Record:
        return {"entity_id": self.id_at(place), "role": role} | self.describe(place)

    def describe(self, place: Range) -> Record:
        text = " ".join(self.tokens.words(*place))
        return {
            "text": text,
            "start": place[0],
            "end": place[1],
            "sent_idx": self.tokens.sentence_of(place[0]),
        }

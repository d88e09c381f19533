"""DyGIE++, and Du and Cardie's variant with a sentence a line. Positions count through the whole document,
and ends are inclusive.
"""

import logging
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from eeqa.document import Document, Range, Record
from eeqa.errors import InputError
from eeqa.formats.base import BadRecord, ReadOptions
from eeqa.formats.labels.extras import Losses, entities, relations, with_extras
from eeqa.formats.labels.token_files import TokenFile
from eeqa.formats.labels.tokens import Tokens

log = logging.getLogger("eeqa")
_LAYERS = ("ner", "relations", "events")


class Dygie(TokenFile):
    title = "DyGIE++"
    signs: tuple[str, ...] = (r'"doc_key"\s*:', r'"sentences"\s*:\s*\[\s*\[\s*"')
    warned = False

    def to_ours(self, record: Record) -> Record:
        if "predicted_events" in record and "events" in record and not self.warned:
            log.warning("This DyGIE++ file has both events and predicted_events. Reading predicted_events.")
            self.warned = True
        if not all(isinstance(sentence, list) for sentence in record["sentences"]):
            raise InputError("each sentence must be a list of tokens")
        words = [word for sentence in record["sentences"] for word in sentence]
        starts = [0, *accumulate(map(len, record["sentences"]))][:-1]
        tokens = Tokens.align(words, starts, "".join(record.get("_text", ())))
        shift = record.get("s_start", 0)

        def offsets(first: int, last: int) -> list[int]:
            return tokens.offsets(first - shift, last - shift + 1)

        def label(entry: Any, key: str) -> Record:
            match entry:
                case [int(first), int(last), str(name), *scores] | [int(first as last), str(name), *scores]:
                    start, end = offsets(first, last)
                    return {key: name, "start": start, "end": end} | ({"score": scores[-1]} if scores else {})
            raise InputError(f"the label {entry!r:.60} must be [first token, last token, name]")

        def layer(name: str) -> list[Any]:
            return [each for part in _latest(record, name) for each in part]

        events = []
        for trigger, *arguments in layer("events"):
            span = label(trigger, "type")
            event = {"type": span.pop("type"), "score": span.pop("score", None), "trigger": span}
            events.append(event | {"arguments": [label(each, "role") for each in arguments]})
        chains = _latest(record, "clusters")
        ours = tokens.record() | {"id": record.get("doc_key"), "events": events}
        ours["coreference"] = [[offsets(*mention) for mention in chain] for chain in chains] or None
        links = [
            {"type": kind, "from": offsets(a, b), "to": offsets(c, d)}
            for a, b, c, d, kind, *_ in layer("relations")
        ]
        rest = {name: record[name] for name in ("dataset", "weight") if name in record}
        return with_extras(ours | rest, [label(each, "type") for each in layer("ner")], links)

    def to_theirs(self, document: Document, name: str, losses: Losses) -> Iterator[Record]:
        losses.count_fields(document, {"sentences", "coreference", "dataset", "weight"})
        tokens = Tokens.of(document, losses, whole_events=True)
        chains = [
            [_ends(place) for span in chain if (place := tokens.place(*span, losses))]
            for chain in document.coreference or ()
        ]
        yield {
            "doc_key": name,
            **{key: document.extra[key] for key in ("dataset", "weight") if key in document.extra},
            **self.by_sentence(document, tokens, losses),
            **({"clusters": chains} if chains else {}),
        }

    def by_sentence(self, document: Document, tokens: Tokens, losses: Losses) -> dict[str, list[Any]]:
        """The fields that have an entry for each sentence."""
        sentences = tokens.sentences()
        layers: dict[str, list[Any]] = {name: [[] for _ in sentences] for name in _LAYERS}

        def put(layer: str, place: Range, entry: list[Any]) -> None:
            layers[layer][tokens.sentence_of(place[0])].append(entry)

        for each in entities(document):
            if place := tokens.place(each["start"], each["end"], losses):
                put("ner", place, [*_ends(place), each["type"]])
        for kind, source, target in relations(document):
            if (first := tokens.place(*source, losses)) and (second := tokens.place(*target, losses)):
                put("relations", first, [*_ends(first), *_ends(second), kind])
        for event, trigger, arguments in tokens.place_events(document, losses):
            entries = [[*_ends(place), argument.role] for argument, place in arguments]
            put("events", trigger, [[*self.trigger(trigger, losses), event.type], *entries])
        # DyGIE++ lets fields that begin with "_" through. This one keeps the text's own spacing.
        cuts = [0, *(tokens.ranges[first][0] for first, _ in sentences[1:]), len(document.text)]
        texts = [document.text[start:end] for start, end in pairwise(cuts)]
        return {"sentences": [tokens.words(*each) for each in sentences], **layers, "_text": texts}

    def trigger(self, place: Range, losses: Losses) -> list[int]:
        if place[1] - place[0] > 1:
            losses["keeps only the first token of longer triggers"] += 1
        return [place[0]]


class DuCardie(Dygie):
    title = "Du and Cardie's format"
    signs = (r'"sentence"\s*:\s*\[', r'"(s_start|event)"\s*:\s*[\d\[]')
    fields = (("sentence", "sentences"), ("ner", "ner"), ("relation", "relations"), ("event", "events"))

    def records(self, path: Path, options: ReadOptions) -> Iterator[tuple[str, Any] | BadRecord]:
        """Gather the lines into DyGIE++ records. A line whose s_start follows on belongs with the last."""
        gathered: Record = {}
        place, following = "", None
        for item in super().records(path, options):
            if isinstance(item, BadRecord):
                yield item
                continue
            match line := item[1]:
                case {"sentence": list(words)} if isinstance(start := line.get("s_start", 0), int):
                    if not start or (line.get("id"), start) != following:
                        yield from [(place, gathered)] if gathered else ()
                        place, gathered = item[0], {"doc_key": line.get("id"), "s_start": start}
                    for theirs, ours in self.fields:
                        gathered.setdefault(ours, []).append(line.get(theirs, []))
                    gathered.setdefault("_text", []).append(line.get("_text", ""))
                    following = line.get("id"), start + len(words)
                case _:
                    yield BadRecord(item[0], "sentence must be a list of tokens, and s_start a whole number")
        yield from [(place, gathered)] if gathered else ()

    def to_theirs(self, document: Document, name: str, losses: Losses) -> Iterator[Record]:
        losses.count_fields(document, {"sentences"})
        tokens = Tokens.of(document, losses, whole_events=True)
        parts = self.by_sentence(document, tokens, losses)
        if not tokens.ranges:
            losses["has no place for empty documents"] += 1
        for n, start in enumerate(tokens.sentence_starts):
            line = {theirs: parts[ours][n] for theirs, ours in self.fields}
            yield line | {"s_start": start, "id": name, "_text": parts["_text"][n]}

    def trigger(self, place: Range, losses: Losses) -> list[int]:
        return _ends(place)


def _ends(place: Range) -> list[int]:
    return [place[0], place[1] - 1]


def _latest(record: Record, name: str) -> Any:
    """DyGIE++ writes its predictions beside the gold labels that it was given."""
    return record.get(f"predicted_{name}", record.get(name)) or ()

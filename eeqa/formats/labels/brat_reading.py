"""From the lines of brat's label files to a document."""

import re
from typing import NamedTuple

from eeqa.document import Document, Range, Record
from eeqa.formats.labels.brat_conf import Conf
from eeqa.formats.labels.extras import with_extras

# What corpora call the attributes that make an event other than actual, in lower case and with their values.
_STATUSES = {
    "negation": "negated",
    "negated": "negated",
    "polarity negative": "negated",
    "speculation": "other",
    "speculated": "other",
    "modality other": "other",
}
_STATUS_LINE = re.compile(
    rf"(?im)^(?:[AM]\d+\s+)?(?:{'|'.join(key.split()[0] for key in _STATUSES)})[ \t]+(?:E\d|Arg:)"
)
_SPAN = re.compile(r"(\S+)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:[\t ](.*))?", re.DOTALL)
_UNLINKED = (
    "an event has no arguments, though spans are marked. If the corpus leaves those links out, "
    "make them with `eeqa convert --link-spans`."
)
_UNREAD = "notes, normalisations and the attributes of entities are not read."


class BadLine(Exception):
    """Its arguments are the place and the problem."""


class Marked(NamedTuple):
    place: str
    type: str
    fragments: list[Range]
    quoted: str | None


def marks_status(text: str) -> bool:
    """Whether a label file uses, or an annotation.conf declares, an attribute that gives a status."""
    return bool(_STATUS_LINE.search(text))


class Standoff:
    """Collects lines, which may refer to later ones, and then builds their document."""

    def __init__(self, conf: Conf, usual_status: str | None) -> None:
        self.conf, self.usual_status = conf, usual_status
        self.spans: dict[str, Marked] = {}
        self.events: dict[str, tuple[str, list[tuple[str, str]]]] = {}  # the place, then names with targets
        self.others: list[tuple[str, list[str]]] = []
        self.warnings: set[str] = set()
        self.text = ""

    def add(self, place: str, line: str) -> None:
        key, *fields = line.split()
        if key in self.spans or key in self.events:
            raise BadLine(place, f"the id {key!r:.40} is used twice")
        if key[0] == "T" and (found := _SPAN.fullmatch(line.lstrip().rstrip("\r\n"))):
            fragments = [(int(a), int(b)) for a, b in map(str.split, found[3].split(";"))]
            self.spans[key] = Marked(place, self.conf.original(found[2]), fragments, found[4])
        elif key[0] == "E" and fields and all(":" in each for each in fields):
            self.events[key] = place, [each.rpartition(":")[::2] for each in fields]
        elif key[0] in "AMR*" and len(fields) >= 2:
            self.others.append((place, [key, *fields]))
        elif key[0] in "N#":
            self.warnings.add(_UNREAD)
        else:
            raise BadLine(
                place, f"{line.strip()[:60]!r} is not a brat annotation, such as 'T1\\tType 0 4\\tword'"
            )

    def document(self, text: str, name: str, *, had_bom: bool) -> Document:
        self._fit(text, had_bom)
        numbers = {key: number for number, key in enumerate(self.events)}
        events = {key: self._event(*event, numbers) for key, event in self.events.items()}
        chains, links = [], []
        for place, (key, kind, *targets) in self.others:
            if key[0] == "*":
                chains.append([self._range(place, target) for target in targets])
            elif key[0] == "R":
                if len(targets) < 2:
                    raise BadLine(place, "a relation needs two arguments")
                ends = [self._range(place, target.rpartition(":")[2]) for target in targets[:2]]
                links.append({"type": self.conf.original(kind), "from": ends[0], "to": ends[1]})
            elif targets[0] in events:
                self._set_attribute(events[targets[0]], kind, targets[1:])
            else:
                self._range(place, targets[0])
                self.warnings.add(_UNREAD)
        triggers = {parts[0][1] for _, parts in self.events.values()}
        spans = {key: marked for key, marked in self.spans.items() if key not in triggers}
        named = {target for _, parts in self.events.values() for _, target in parts[1:]}
        if events and not named and not self.conf.declared_roles and spans:
            self.warnings.add(_UNLINKED)
        record = {"id": name, "text": self.text, "coreference": chains or None, "events": [*events.values()]}
        entities = [{"type": marked.type} | self._span(marked) for marked in spans.values()]
        return Document.from_record(with_extras(record, entities, links))

    def _fit(self, text: str, had_bom: bool) -> None:
        """Make text and offsets agree. Editors change line ends, and brat counts a BOM."""
        trials = [(text, self.spans), (text.replace("\r\n", "\n"), self.spans)]
        if had_bom:
            trials.append((text, {key: _one_earlier(marked) for key, marked in self.spans.items()}))
        for version, spans in trials:
            if all(_fits(marked, version) for marked in spans.values()):
                self.text, self.spans = version, spans
                return
        wrong = next(marked for marked in self.spans.values() if not _fits(marked, text))
        raise BadLine(
            wrong.place,
            f"the label quotes {wrong.quoted!r:.60}, but the text there is {_quote(wrong, text)!r:.60}; "
            "was the .txt file changed after it was labelled?",
        )

    def _marked(self, place: str, key: str) -> Marked:
        """A span, or an event's trigger."""
        target = self.events[key][1][0][1] if key in self.events else key
        if target not in self.spans:
            raise BadLine(place, f"{target!r:.40} is not defined in this document's label files")
        return self.spans[target]

    def _span(self, marked: Marked) -> Record:
        """What the fragments cover. They are kept too if more than space lies between them."""
        start, end = min(marked.fragments)[0], max(last for _, last in marked.fragments)
        whole = self.text[start:end].split() == _quote(marked, self.text).split()
        return {"start": start, "end": end} | ({} if whole else {"fragments": [*map(list, marked.fragments)]})

    def _range(self, place: str, key: str) -> list[int]:
        span = self._span(self._marked(place, key))
        return [span["start"], span["end"]]

    def _event(self, place: str, parts: list[tuple[str, str]], numbers: dict[str, int]) -> Record:
        (kind, trigger), *arguments = parts
        roles, records = {role for role, _ in arguments}, []
        for role, target in arguments:
            # A second Theme is written Theme2, but ARG2 may be a role of its own.
            plain = role.rstrip("0123456789")
            repeated = plain in roles or plain in self.conf.declared_roles
            name = plain if repeated and role not in self.conf.declared_roles else role
            nested = {"event": numbers[target]} if target in numbers else {}
            records.append(
                {"role": self.conf.original(name)} | self._span(self._marked(place, target)) | nested
            )
        span = self._span(self._marked(place, trigger))
        event = {"type": self.conf.original(kind), "status": self.usual_status, "arguments": records}
        return event | {"trigger": span} | {key: span[key] for key in span.keys() & {"fragments"}}

    def _set_attribute(self, event: Record, name: str, values: list[str]) -> None:
        status = _STATUSES.get(" ".join([name, *values]).lower())
        if status is None:
            value = self.conf.original(values[0]) if values else True
            event.setdefault("attributes", {})[self.conf.original(name)] = value
        elif event["status"] != "negated":
            event["status"] = status


def _one_earlier(marked: Marked) -> Marked:
    return marked._replace(fragments=[(max(start - 1, 0), end - 1) for start, end in marked.fragments])


def _quote(marked: Marked, text: str) -> str:
    return " ".join(text[start:end] for start, end in marked.fragments)


def _fits(marked: Marked, text: str) -> bool:
    inside = all(start <= end <= len(text) for start, end in marked.fragments)
    return inside and (not marked.quoted or _quote(marked, text).split() == marked.quoted.split())

"""ACE 2005, read only: labels in X.apf.xml, and the text in X.sgm."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING

from eeqa.document import Document, Record
from eeqa.errors import InputError
from eeqa.formats.base import MAX_TEXT, BadRecord, ReadOptions
from eeqa.formats.labels.splits import LIST_EXTENSION, listed_files
from eeqa.formats.streams import read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

log = logging.getLogger("eeqa")
_APF = ".apf.xml"
_TAG = re.compile(r"<[^<>]*>")


class Ace:
    extensions: tuple[str, ...] = (_APF, LIST_EXTENSION)

    def __init__(self) -> None:
        self.seen: dict[str, Path] = {}

    def companions(self, path: Path) -> list[Path]:
        return [_sgm(path)]

    def read(self, path: Path, options: ReadOptions) -> Iterator[Document | BadRecord]:
        """One document, or those that a .filelist names under its own folder."""
        for source in listed_files(path, path.parent, options) if path.suffix == LIST_EXTENSION else [path]:
            try:
                yield self._document(source, options)
            except InputError as error:
                yield BadRecord(str(source), str(error))

    def _document(self, path: Path, options: ReadOptions) -> Document:
        if not path.name.lower().endswith(_APF) or not _sgm(path).is_file():
            raise InputError(f"ACE needs both X{_APF} and its text, X.sgm, in one folder")
        labels = _child(_parse(read_text(path, options)), "document")
        name = labels.get("DOCID") or _sgm(path).stem
        if (earlier := self.seen.setdefault(name, path)) != path:
            raise InputError(
                f"{earlier} has this document too. The corpus repeats each one for every stage of its "
                "annotation: give a split list, or only the timex2norm folders"
            )
        text = _fitting(_TAG.sub("", read_text(_sgm(path), options, MAX_TEXT)), labels, path)
        mentions = {
            mention.get("ID"): mention
            for kind in ("entity", "value", "timex2")
            for mention in labels.iterfind(f"{kind}/{kind}_mention")
        }
        chains = [
            [[*_spans(mention)[0].values()] for mention in entity.iterfind("entity_mention")]
            for entity in labels.iterfind("entity")
        ]
        events = [
            _event(event, mention, mentions)
            for event in labels.iterfind("event")
            for mention in event.iterfind("event_mention")
        ]
        events.sort(key=lambda event: event["trigger"]["start"])
        coreference = [chain for chain in chains if len(chain) > 1] or None
        return Document.from_record({"id": name, "text": text, "coreference": coreference, "events": events})


def _sgm(path: Path) -> Path:
    return path.with_name(path.name[: -len(_APF)] + ".sgm")


def _parse(xml: str) -> Element:
    """The DTD that the file names is never opened, and entities are refused."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(xml.lstrip())
    except DefusedXmlException as error:
        raise InputError("it declares XML entities, which are not resolved; write their text out") from error
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML ({error})") from error


def _child(element: Element, path: str) -> Element:
    if (found := element.find(path)) is None:
        raise InputError(f"{element.tag[:40]} {element.get('ID', '')!r:.60} has no {path}")
    return found


def _attribute(element: Element, name: str) -> str:
    if not (value := element.get(name)):
        raise InputError(f"{element.tag} {element.get('ID', '')!r:.60} has no {name}")
    return value


def _span(charseq: Element) -> dict[str, int]:
    try:
        return {"start": int(_attribute(charseq, "START")), "end": int(_attribute(charseq, "END")) + 1}
    except ValueError as error:
        raise InputError(f"a charseq's START and END must be whole numbers ({error})") from error


def _spans(mention: Element) -> tuple[Record, Record]:
    """A mention's head and extent. Values and times have only the extent."""
    extent, head = _span(_child(mention, "extent/charseq")), mention.find("head/charseq")
    return extent if head is None else _span(head), extent


def _fitting(text: str, labels: Element, path: Path) -> str:
    """The text with the line ends that the offsets count. A few slips do not lose the document."""
    quotes = [(_span(each), _plain(each.text)) for each in labels.iter("charseq") if each.text]
    wrong = {
        version: [span for span, quote in quotes if _plain(version[span["start"] : span["end"]]) != quote]
        for version in (text.replace("\r\n", "\n"), text)
    }
    text = min(wrong, key=lambda version: len(wrong[version]))
    if slips := wrong[text]:
        problem = f"{len(slips)} of {len(quotes)} quotes differ from the .sgm, first at {slips[0]['start']}"
        if 2 * len(slips) > len(quotes):
            raise InputError(f"{problem}; was it changed after it was labelled?")
        log.warning("%r: %s. Their offsets are used as they are.", str(path), problem)
    return text


def _plain(text: str) -> str:
    return "".join(unescape(unescape(text)).split())


def _event(event: Element, mention: Element, mentions: dict[str | None, Element]) -> Record:
    arguments = []
    for argument in mention.iterfind("event_mention_argument"):
        role, target = _attribute(argument, "ROLE"), _attribute(argument, "REFID")
        if target not in mentions:
            raise InputError(f"an argument refers to {target!r:.60}, which is no mention in the file")
        head, extent = _spans(mentions[target])
        role = "Time" if role.startswith("Time-") else role
        arguments.append({"role": role, "phrase": None if extent == head else extent} | head)
    unreal = {("MODALITY", "Other"), ("GENERICITY", "Generic"), ("TENSE", "Future")} & {*event.items()}
    return {
        "type": f"{_attribute(event, 'TYPE')}.{_attribute(event, 'SUBTYPE')}",
        "status": "negated" if event.get("POLARITY") == "Negative" else "other" if unreal else "actual",
        "trigger": _span(_child(mention, "anchor/charseq")),
        "arguments": arguments,
    }

"""The one renderer: a document as HTML that needs no script, with each sentence beside its events.

Marks and cards carry `data-event`, the index of their finding, by which viewer.js filters and lights them.
"""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from zlib import crc32

from eeqa.document import Argument, Document, Record
from eeqa.text.sentences import split_sentences
from eeqa.web.findings import Finding
from eeqa.web.marks import Mark, highlight

QUIET_ROW = 2_000  # characters; sentences with no events share a row until it is this long
HUE_SEED = 7343  # sets apart the news types that often share a sentence
SIGNS = {"correct": "✓", "spurious": "✗", "missed": "○"}


def hue(type_name: str) -> int:
    """A type has the same colour on every page."""
    return crc32(type_name.encode(errors="replace"), HUE_SEED) % 360


def document_html(document: Document, found: list[Finding]) -> str:
    cuts = _row_ends(document, found)
    cards: list[list[str]] = [[] for _ in cuts]
    for number, finding in enumerate(found):
        row = min(bisect_right(cuts, finding.event.trigger.start), len(cuts) - 1)
        cards[row].append(_card(number, finding))
    rows = "".join(
        f'<div class="eeqa-row"><div class="eeqa-text" dir="auto">{text}</div>'
        f'<div class="eeqa-cards">{"".join(beside)}</div></div>'
        for text, beside in zip(highlight(document.text, _marks(found), cuts), cards, strict=True)
    )
    heading = "" if document.id is None else f'<div class="eeqa-id">{escape(str(document.id))}</div>'
    # The two ignore classes keep Jupyter's MathJax from reading "$5 and $6" as a formula.
    return f'<div class="eeqa-document tex2jax_ignore mathjax_ignore">{heading}{rows}</div>'


def _row_ends(document: Document, found: list[Finding]) -> list[int]:
    text = document.text
    starts = sorted({0, *(start for start, _ in list(document.sentences or split_sentences(text))[1:])})
    eventful = {bisect_right(starts, finding.event.trigger.start) - 1 for finding in found}
    cuts = [0]
    for n, start in enumerate(starts[1:], 1):
        if start < len(text) and (n in eventful or n - 1 in eventful or start - cuts[-1] > QUIET_ROW):
            cuts.append(start)
    return [*cuts[1:], len(text)]


def _marks(found: list[Finding]) -> Iterator[Mark]:
    for number, (event, _, arguments) in enumerate(found):
        roles: dict[tuple[int, int, str | None], list[str]] = defaultdict(list)
        labels: dict[int, list[str]] = defaultdict(list)  # by start, where they would print over each other
        for argument, outcome in arguments:
            span = argument.phrase or argument
            roles[span.start, span.end, outcome].append(argument.role)
            labels[span.start].append(argument.role)
        for (start, end, outcome), names in roles.items():
            label, title = _listed(labels.pop(start, [])), f"{_listed(names)} of {escape(event.type)}"
            tag = _tag("argument", number, event.type, outcome)
            yield Mark(start, end, f'{tag} data-label="{label}" title="{title}"')
    for number, (event, outcome, _) in enumerate(found):  # last, to lie inside an argument of the same span
        tag = _tag("trigger", number, event.type, outcome)
        yield Mark(event.trigger.start, event.trigger.end, f'{tag} title="{escape(event.type)}"')


def _listed(names: list[str]) -> str:
    return escape(", ".join(dict.fromkeys(names)))


def _tag(kind: str, number: int, type_name: str, outcome: str | None) -> str:
    return f'class="{_classes(kind, outcome)}" data-event="{number}" style="--hue:{hue(type_name)}"'


def _classes(*names: str | None) -> str:
    return " ".join(f"eeqa-{name}" for name in names if name)


def _card(number: int, finding: Finding) -> str:
    event, outcome, arguments = finding
    badges = [_badge(escape(event.status))] if event.status and event.status != "actual" else []
    if outcome:
        badges.append(_badge(f"{SIGNS[outcome]} {outcome}", outcome))
    return (
        f'<div {_tag("card", number, event.type, outcome)} tabindex="0"><div class="eeqa-head">'
        f'<span class="eeqa-type">{escape(event.type)}</span><q>{escape(event.trigger.text)}</q>'
        f"{''.join(badges)}{_score(event.score, event.evidence)}</div>"
        f"{''.join(_argument(*each) for each in arguments)}</div>"
    )


def _argument(argument: Argument, outcome: str | None) -> str:
    words, phrase = escape(argument.text), argument.phrase
    if phrase and phrase.start <= argument.start and argument.end <= phrase.end:
        before, after = (
            phrase.text[: argument.start - phrase.start],
            phrase.text[argument.end - phrase.start :],
        )
        words = f"{escape(before)}<b>{words}</b>{escape(after)}"
    if argument.entity and argument.entity not in (phrase or argument).text:
        words += f" <i>→ {escape(argument.entity)}</i>"
    sign = (
        f'<span class="{_classes("sign", outcome)}" title="{outcome}">{SIGNS[outcome]}</span>'
        if outcome
        else ""
    )
    return (
        f'<div class="eeqa-answer"><span class="eeqa-role">{sign}{escape(argument.role)}</span>'
        f'<span dir="auto">{words}</span>{_score(argument.score, argument.evidence)}</div>'
    )


def _badge(words: str, outcome: str | None = None) -> str:
    return f'<span class="{_classes("badge", outcome)}">{words}</span>'


def _score(score: float | None, evidence: Record | None) -> str:
    why = (
        f'<abbr title="{escape(json.dumps(evidence, ensure_ascii=False))}">revised</abbr> '
        if evidence
        else ""
    )
    return f'<span class="eeqa-score">{why}{"" if score is None else f"{score:.2f}"}</span>'

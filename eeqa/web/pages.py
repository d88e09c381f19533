"""Whole pages around the renderer. Each is one file, whose policy lets it load nothing from elsewhere."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

from eeqa.document import Document, Record
from eeqa.evaluation.scores import score
from eeqa.web.findings import findings
from eeqa.web.markup import document_html, hue

STATIC = Path(__file__).parent / "static"
# All that can end a script element, or change how it is parsed.
_LEAVES_SCRIPT = re.compile("<(?=/?script|!--)", re.IGNORECASE)


def notebook_html(document: Document) -> str:
    return f"<style>{_static('document.css')}</style>{document_html(document, findings(document))}"


def entry(document: Document, gold: Document | None = None) -> Record:
    """A document as viewer.js takes it: its HTML, and what the filters need to know of each event."""
    found = findings(document, gold)
    return {
        "html": document_html(document, found),
        "events": [
            {"type": e.type, "hue": hue(e.type), "status": e.status, "score": e.score, "outcome": outcome}
            for e, outcome, _ in found
        ],
    }


def view_page(documents: Iterable[Document], title: str) -> str:
    return _listing(map(entry, documents), title, figures="")


def comparison_page(pairs: Sequence[tuple[Document, Document]], title: str) -> str:
    """Each pair is a gold document and its prediction."""
    figures = "".join(
        f'<span title="Precision {counts.precision:.1%}, recall {counts.recall:.1%}">'
        f"{measure} F1 <b>{100 * counts.f1:.1f}</b></span>"
        for measure, counts in score(pairs).items()
    )
    return _listing((entry(predicted, gold) for gold, predicted in pairs), title, figures)


def _listing(entries: Iterable[Record], title: str, figures: str) -> str:
    # As data, a document costs the browser nothing until its turn comes to be shown.
    data = json.dumps(list(entries), ensure_ascii=False, separators=(",", ":"))
    data = _LEAVES_SCRIPT.sub(r"\\u003c", data)
    return _page("view", title, connect="'none'", data=data, figures=figures)


def serve_page() -> str:
    return _page("serve", "Extract events", connect="'self'")


def _page(name: str, title: str, *, connect: str, **slots: str) -> str:
    script = _static("viewer.js") + _static(f"{name}.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(_static("page.html")).substitute(
        title=escape(title),
        policy=f"script-src 'sha256-{digest}'; connect-src {connect}",
        style=_static("document.css") + _static("page.css"),
        body=Template(_static(f"{name}.html")).substitute(
            slots, title=escape(title), filters=_static("filters.html")
        ),
        script=script,
    )


@cache
def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")

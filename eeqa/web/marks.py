"""Highlight spans of a text that may nest and overlap. Python slices it, so offsets stay code points."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

# Spans that cross are closed and reopened, so without a cap the page would grow with their square.
MAX_LAYERS = 24


class Mark(NamedTuple):
    start: int
    end: int
    attributes: str  # already escaped


def highlight(text: str, marks: Iterable[Mark], cuts: list[int]) -> list[str]:
    """The HTML of each stretch of the text. `cuts` holds the stretches' ends, the text's length last."""
    starting: dict[int, list[Mark]] = defaultdict(list)
    ends = set(cuts)
    places = set(cuts)
    for mark in marks:
        if mark.start < mark.end:
            starting[mark.start].append(mark)
            places.update((mark.start, mark.end))

    stretches: list[str] = []
    parts: list[str] = []
    layers: list[Mark] = []
    done = 0
    for place in sorted(places):
        parts.append(escape(text[done:place], quote=False))
        done = place
        staying = next(
            (n for n, mark in enumerate(layers) if mark.end == place or place in ends), len(layers)
        )
        parts.append("</mark>" * (len(layers) - staying))
        if place in ends:
            stretches.append("".join(parts))
            parts = []
        interrupted = [mark for mark in layers[staying:] if mark.end > place]
        opening = (interrupted + starting.get(place, []))[: MAX_LAYERS - staying]
        layers[staying:] = opening = sorted(opening, key=lambda mark: -mark.end)
        parts += (f"<mark {mark.attributes}>" for mark in opening)
    return stretches

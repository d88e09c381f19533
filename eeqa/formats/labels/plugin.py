"""Built-in label formats."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from eeqa.formats.labels.ace import Ace
from eeqa.formats.labels.brat import BioNlp, Brat
from eeqa.formats.labels.dygie import DuCardie, Dygie
from eeqa.formats.labels.mentions import OneIe, TextEe, WikiEvents
from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.protocols import Format


@hookimpl
def eeqa_formats() -> dict[str, Callable[[], Format]]:
    return {
        "brat": Brat,
        "bionlp": BioNlp,
        "textee": TextEe,
        "oneie": OneIe,
        "wikievents": WikiEvents,
        "dygie": Dygie,
        "du-cardie": DuCardie,
        "ace": Ace,
    }

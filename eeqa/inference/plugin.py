from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from eeqa.hookspecs import hookimpl

if TYPE_CHECKING:
    from eeqa.draft import Draft
    from eeqa.protocols import Inferencer


class SentenceLevel:
    """Leaves every decision to the sentence model."""

    def revise_triggers(self, draft: Draft) -> None:
        pass

    def revise_arguments(self, draft: Draft) -> None:
        pass


@hookimpl
def eeqa_inferencers() -> dict[str, Callable[[dict | None], Inferencer]]:
    from eeqa.inference.consistency import Consistency
    from eeqa.inference.cross_event import CrossEvent, PaperCrossEvent

    return {
        "none": lambda state: SentenceLevel(),
        Consistency.name: Consistency,
        CrossEvent.name: CrossEvent,
        PaperCrossEvent.name: PaperCrossEvent,
    }

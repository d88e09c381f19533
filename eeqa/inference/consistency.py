"""Within-event-type rules: one type for each trigger word, one role for each entity and type."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from eeqa.document import Record
from eeqa.draft import Draft
from eeqa.evaluation.scores import Counts
from eeqa.inference.examples import Examples, Marker, revised, tune
from eeqa.inference.tables import Claim, Settings, Table, change_of, event_table, explain, role_table

GRID = {"cut": (0.02, 0.1, 0.2, 0.4), "confident": (0.6, 0.7, 0.9, 0.95), "margin": (0.02, 0.3)}


class Consistency:
    """It needs no training. Scores stay the sentence model's, since a rule gives no probability."""

    name = "consistency"

    def __init__(self, state: Record | None = None) -> None:
        self.triggers = Settings(**state["triggers"]) if state else Settings()
        self.roles = Settings(**state["roles"]) if state else Settings()

    def revise_triggers(self, draft: Draft) -> None:
        _spread(event_table(draft, self.triggers), max(self.triggers.cut, draft.min_score or 0))

    def revise_arguments(self, draft: Draft) -> None:
        _spread(role_table(draft, self.roles), max(self.roles.cut, draft.min_score or 0))

    def fit(self, examples: Examples) -> Record:
        drafts = examples.held_out + examples.dev
        self.triggers = tune(Settings(), GRID, partial(_f1, drafts, event_table, "TC"))
        self.roles = tune(
            Settings(), GRID, partial(_f1, revised(drafts, self.revise_triggers), role_table, "AC+")
        )
        return {"triggers": asdict(self.triggers), "roles": asdict(self.roles)}


def _chosen(table: Table, rivals: list[Claim], cut: float) -> list[Claim]:
    """Where the document is sure of a word or an entity, its doubtful mentions get that label or none."""
    if sure := table.confident.get(rivals[0].key):
        return [claim for claim in rivals if claim.label == sure[0].label and claim.score >= cut]
    return [claim for claim in rivals if claim.choice.kept]


def _spread(table: Table, cut: float) -> None:
    for rivals in table.doubtful():
        chosen = _chosen(table, rivals, cut)
        for claim in chosen:
            if not claim.choice.kept:
                support = table.confident[claim.key][:1]
                explain(claim, Consistency.name, change_of(claim, rivals), claim.score, support)
        for claim in rivals:
            claim.choice.kept = any(claim is each for each in chosen)


def _f1(
    drafts: list[Draft], collect: Callable[[Draft, Settings], Table], measure: str, settings: Settings
) -> float:
    total = Counts()
    for draft in drafts:
        table = collect(draft, settings)
        kept = (claim for rivals in table.doubtful() for claim in _chosen(table, rivals, settings.cut))
        total += Marker(draft, table, measure).total(kept)
    return total.f1

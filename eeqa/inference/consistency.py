"""Within-event-type rules: one type for each trigger word, one role for each entity and type."""

from dataclasses import asdict
from functools import partial

from eeqa.document import Record
from eeqa.draft import Draft
from eeqa.inference.examples import Examples, f1, revised, tune
from eeqa.inference.tables import Settings, Table, change_of, event_table, explain, role_table

GRID = {"cut": (0.02, 0.1, 0.2, 0.4), "confident": (0.6, 0.7, 0.9, 0.95), "margin": (0.02, 0.3)}


class Consistency:
    """It needs no training. Scores stay the sentence model's, since a rule gives no probability."""

    name = "consistency"

    def __init__(self, state: Record | None = None) -> None:
        self.triggers = Settings(**state["triggers"]) if state else Settings()
        self.roles = Settings(**state["roles"]) if state else Settings()

    def revise_triggers(self, draft: Draft) -> None:
        _revise_triggers(self.triggers, draft)

    def revise_arguments(self, draft: Draft) -> None:
        _revise_arguments(self.roles, draft)

    def fit(self, examples: Examples) -> Record:
        drafts = examples.held_out + examples.dev
        triggers = tune(Settings(), GRID, lambda s: f1(revised(drafts, partial(_revise_triggers, s)), "TC"))
        drafts = revised(drafts, partial(_revise_triggers, triggers))
        roles = tune(Settings(), GRID, lambda s: f1(revised(drafts, partial(_revise_arguments, s)), "AC+"))
        return {"triggers": asdict(triggers), "roles": asdict(roles)}


def _revise_triggers(settings: Settings, draft: Draft) -> None:
    _spread(event_table(draft, settings), max(settings.cut, draft.min_score or 0))


def _revise_arguments(settings: Settings, draft: Draft) -> None:
    _spread(role_table(draft, settings), max(settings.cut, draft.min_score or 0))


def _spread(table: Table, cut: float) -> None:
    """Where the document is sure of a word or an entity, its doubtful mentions get that label or none."""
    for rivals in table.doubtful():
        if not (sure := table.confident.get(rivals[0].key)):
            continue
        winner = next((each for each in rivals if each.label == sure[0].label and each.score >= cut), None)
        if winner and not winner.choice.kept:
            explain(winner, Consistency.name, change_of(winner, rivals), winner.score, sure[:1])
        for claim in rivals:
            claim.choice.kept = claim is winner

"""What the rest of a document says about a claim: the features of the cross-event classifiers."""

from collections import defaultdict
from typing import Protocol

from eeqa.draft import Draft
from eeqa.inference.tables import Claim, Settings, Table, event_table, role_table
from eeqa.models.calibration import logit


class Context(Protocol):
    table: Table

    def __init__(self, draft: Draft, settings: Settings) -> None: ...

    def subject(self, claim: Claim) -> str:
        """What each of the paper's features is conjoined with."""

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        """The paper's features that hold, each with the confident claim that makes it so."""

    def beyond(self, claim: Claim) -> tuple[dict[str, float], list[Claim]]:
        """Features that use the sentence model's scores, and the like claims that they lean on."""


def odds(score: float) -> float:
    """Log odds, bounded so that a given trigger's 1.0 counts as any sure one does."""
    return logit(min(max(score, 0.01), 0.99))


class TriggerContext:
    """Section 5.3.1: base form x event type x whether that type is present elsewhere."""

    def __init__(self, draft: Draft, settings: Settings) -> None:
        self.table = event_table(draft, settings)
        self.by_type: dict[str, list[Claim]] = defaultdict(list)
        for group in self.table.confident.values():
            self.by_type[group[0].label] += group

    def subject(self, claim: Claim) -> str:
        return f"{claim.key}|{claim.label}"

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        return _others(self.by_type, claim)

    def beyond(self, claim: Claim) -> tuple[dict[str, float], list[Claim]]:
        word = self.table.confident.get(claim.key, [])
        agrees = bool(word) and word[0].label == claim.label
        same_type = self.by_type.get(claim.label, [])
        features = {
            "word agrees": float(agrees),
            "word disagrees": float(bool(word) and not agrees),
            "type elsewhere": float(bool(same_type)),
        }
        return features, (word if agrees else same_type)[:1]


class RoleContext:
    """Section 5.3.2: event type x another type x the entity's role there."""

    def __init__(self, draft: Draft, settings: Settings) -> None:
        self.table = role_table(draft, settings)
        self.by_entity: dict[str, dict[str, list[Claim]]] = defaultdict(dict)
        for (entity, kind), group in self.table.confident.items():
            self.by_entity[entity][f"{kind}|{group[0].label}"] = group

    def subject(self, claim: Claim) -> str:
        return f"{claim.candidate.event.type}|{claim.label}"

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        entity, kind = claim.key
        found = _others(self.by_entity.get(entity, {}), claim)
        return {name: other for name, other in found.items() if other.candidate.event.type != kind}

    def beyond(self, claim: Claim) -> tuple[dict[str, float], list[Claim]]:
        same = self.table.confident.get(claim.key, [])
        agrees = bool(same) and same[0].label == claim.label
        features = {
            "entity agrees": float(agrees),
            "entity disagrees": float(bool(same) and not agrees),
            "event score": odds(claim.candidate.event.score or 0),
        }
        return features, same[:1] if agrees else []


def _others(groups: dict[str, list[Claim]], claim: Claim) -> dict[str, Claim]:
    """A claim from each group, but never one about the same event."""
    return {
        name: other
        for name, group in groups.items()
        if (other := group[0]).candidate is not claim.candidate
        or (other := group[-1]).candidate is not claim.candidate
    }

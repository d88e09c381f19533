"""What the rest of a document says about a claim: the features of the cross-event classifiers."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Protocol

from eeqa.draft import Draft
from eeqa.inference.tables import Claim, Settings, Table, event_table, role_table
from eeqa.models.calibration import logit

NEAR = 250  # characters: about a sentence on each side


class Context(Protocol):
    table: Table

    def __init__(self, draft: Draft, settings: Settings) -> None: ...

    def subject(self, claim: Claim) -> str:
        """What each of the paper's features is conjoined with."""

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        """The paper's features that hold, each with the confident claim that makes it so."""

    def beyond(self, claim: Claim) -> dict[str, float]:
        """Features that use the sentence model's scores for other claims."""

    def alike(self, claim: Claim) -> list[Claim]:
        """Confident claims that say the same of the same word, type or entity."""


def odds(score: float) -> float:
    """Log odds, bounded so that a given trigger's 1.0 counts as any sure one does."""
    return logit(min(max(score, 0.01), 0.99))


class Best:
    """The best score among the other claims of a group. Conflicts count for nothing."""

    def __init__(self, table: Table, group: Callable[[Claim], Hashable]) -> None:
        self.group = group
        self.two: dict[Hashable, list[Claim]] = {}
        for claim in table.ranked:
            if claim.key not in table.conflicts and len(best := self.two.setdefault(group(claim), [])) < 2:
                best.append(claim)

    def besides(self, claim: Claim) -> float:
        for other in self.two.get(self.group(claim), ()):
            if other is not claim:
                return other.score
        return 0.0


class TriggerContext:
    """Section 5.3.1: base form x event type x whether that type is present elsewhere."""

    def __init__(self, draft: Draft, settings: Settings) -> None:
        self.table = table = event_table(draft, settings)
        self.by_type: dict[str, list[Claim]] = defaultdict(list)
        for group in table.confident.values():
            self.by_type[group[0].label] += group
        self.places = {
            kind: sorted(each.candidate.event.trigger.start for each in group)
            for kind, group in self.by_type.items()
        }
        self.best = {
            "rival type": Best(table, lambda claim: claim.candidate.event.trigger.start),
            "same word": Best(table, lambda claim: (claim.key, claim.label)),
            "same type": Best(table, lambda claim: claim.label),
        }

    def subject(self, claim: Claim) -> str:
        return f"{claim.key}|{claim.label}"

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        return _others(self.by_type, claim)

    def beyond(self, claim: Claim) -> dict[str, float]:
        places, start = self.places.get(claim.label, []), claim.candidate.event.trigger.start
        word = self.table.confident.get(claim.key)
        return {name: best.besides(claim) for name, best in self.best.items()} | {
            "word disagrees": bool(word and word[0].label != claim.label),
            "type elsewhere": bool(places),
            "type nearby": bisect_left(places, start - NEAR) < bisect_left(places, start + NEAR),
        }

    def alike(self, claim: Claim) -> list[Claim]:
        word = self.table.confident.get(claim.key)
        return word if word and word[0].label == claim.label else self.by_type.get(claim.label, [])


class RoleContext:
    """Section 5.3.2: event type x another type x the entity's role there."""

    def __init__(self, draft: Draft, settings: Settings) -> None:
        self.table = table = role_table(draft, settings)
        self.by_entity: dict[str, dict[str, list[Claim]]] = defaultdict(dict)
        for (entity, kind), group in table.confident.items():
            self.by_entity[entity][f"{kind}|{group[0].label}"] = group
        self.best = {
            "rival role": Best(table, lambda claim: claim.place),
            "rival span": Best(table, lambda claim: (id(claim.candidate), claim.label)),
            "same role": Best(table, lambda claim: (claim.key[0], claim.label)),
            "same role and type": Best(table, lambda claim: (claim.key, claim.label)),
        }

    def subject(self, claim: Claim) -> str:
        return f"{claim.candidate.event.type}|{claim.label}"

    def elsewhere(self, claim: Claim) -> dict[str, Claim]:
        entity, kind = claim.key
        if entity not in self.by_entity:
            return {}
        found = _others(self.by_entity[entity], claim)
        return {name: other for name, other in found.items() if other.candidate.event.type != kind}

    def beyond(self, claim: Claim) -> dict[str, float]:
        same = self.table.confident.get(claim.key)
        features = {name: best.besides(claim) for name, best in self.best.items()}
        return features | {
            "best span": claim.score > features["rival span"],
            "entity disagrees": bool(same and same[0].label != claim.label),
            "entity elsewhere": claim.key[0] in self.by_entity,
            "event score": odds(claim.candidate.event.score or 0),
        }

    def alike(self, claim: Claim) -> list[Claim]:
        same = self.table.confident.get(claim.key)
        return same if same and same[0].label == claim.label else []


def _others(groups: dict[str, list[Claim]], claim: Claim) -> dict[str, Claim]:
    """A claim from each group, but never one about the same event."""
    return {
        name: other
        for name, group in groups.items()
        if (other := group[0]).candidate is not claim.candidate
        or (other := group[-1]).candidate is not claim.candidate
    }

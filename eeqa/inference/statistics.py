"""How consistent a corpus is within its documents, and what goes together (Liao and Grishman, section 4)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import permutations

from eeqa.document import Document, Record
from eeqa.inference.examples import gold_draft
from eeqa.inference.tables import Claim, Settings, event_table, role_table


@dataclass
class Consistency:
    """Of the keys that recur within a document, how many keep one label."""

    repeated: int = 0
    consistent: int = 0

    def add(self, claims: Iterable[Claim]) -> None:
        groups: dict[Hashable, list[Claim]] = defaultdict(list)
        for claim in claims:
            groups[claim.key].append(claim)
        for group in groups.values():
            if len({claim.candidate.event.trigger.start for claim in group}) > 1:
                self.repeated += 1
                self.consistent += len({claim.label for claim in group}) == 1

    def to_record(self) -> Record:
        share = self.consistent / self.repeated if self.repeated else None
        return {"repeated": self.repeated, "consistent": self.consistent, "share": share}


@dataclass
class Cooccurrence:
    """How often each label is found in a set, and each pair of labels in the same one."""

    singles: Counter[str] = field(default_factory=Counter)
    pairs: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, labels: Collection[str]) -> None:
        self.singles.update(sorted(labels))
        for given, other in permutations(sorted(labels), 2):
            self.pairs[given][other] += 1

    def to_record(self) -> Record:
        """For each label, commonest first, the probability of each other one beside it."""
        return {
            given: {
                "count": count,
                "with": {other: n / count for other, n in self.pairs[given].most_common()},
            }
            for given, count in self.singles.most_common()
        }


def corpus_statistics(documents: Iterable[Document]) -> Record:
    totals = {"documents": 0, "events": 0, "arguments": 0}
    triggers, roles = Consistency(), Consistency()
    types_together, roles_together = Cooccurrence(), Cooccurrence()
    for document in documents:
        draft = gold_draft(document)
        role_claims = role_table(draft, Settings()).claims
        totals["documents"] += 1
        totals["events"] += len(document.events)
        totals["arguments"] += len(role_claims)
        triggers.add(event_table(draft, Settings()).claims)
        roles.add(role_claims)
        types_together.add({event.type for event in document.events})
        by_entity = defaultdict(set)
        for claim in role_claims:
            entity, kind = claim.key
            by_entity[entity].add(f"{kind}/{claim.label}")
        for held in by_entity.values():
            roles_together.add(held)
    return totals | {
        "trigger_consistency": triggers.to_record(),
        "role_consistency": roles.to_record(),
        "types": types_together.to_record(),
        "roles": roles_together.to_record(),
    }

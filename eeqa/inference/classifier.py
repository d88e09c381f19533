"""One of the two document-level classifiers: for triggers, or for roles."""

from dataclasses import dataclass

from eeqa.draft import Draft
from eeqa.inference.contexts import Context, odds
from eeqa.inference.maxent import Weights, dot
from eeqa.inference.tables import Claim, Settings, change_of, explain
from eeqa.models.calibration import Scale

SUPPORT = 3  # how many claims elsewhere a record cites
_PLAIN = Scale()


def any_subject(claim: Claim) -> str:
    """Weights that all words of a type, or all types with a role, share. The paper's form has none."""
    return f"*|{claim.label}"


@dataclass(frozen=True)
class Classifier:
    """Two layers. The paper's features are learnt from gold labels, of which there are many.

    Their sum is then one feature of a second layer, which is fitted on the sentence model's predictions for
    unseen documents. In the paper's form that layer only calibrates.
    """

    context: type[Context]
    uses_scores: bool
    settings: Settings
    paper: dict[str, Weights]  # by subject; "" is the subject's bias
    weights: Weights

    def features(self, context: Context, claim: Claim) -> dict[str, float]:
        features = {"": 1.0}
        if (weights := self.paper.get(context.subject(claim))) is None:
            features["new subject"] = 1.0
        else:
            features["subject"] = weights.get("", 0.0)
        features["cross-event"] = sum(self._gains(context, claim).values())
        if self.uses_scores:
            features["score"] = odds(claim.score)
            features |= context.beyond(claim)
        return features

    def _gains(self, context: Context, claim: Claim) -> dict[str, float]:
        """The first layer's weight for each thing that holds elsewhere."""
        own, shared = self.paper.get(context.subject(claim), {}), self.paper.get(any_subject(claim), {})
        return {name: own.get(name, 0.0) + shared.get(name, 0.0) for name in context.elsewhere(claim)}

    def revise(self, draft: Draft, inferencer: str, types: frozenset[str]) -> None:
        """Decide each doubtful place again, unless a type that was not trained on has a claim to it."""
        if not self.weights:  # there was nothing to learn from
            return
        context = self.context(draft, self.settings)
        cut = self.settings.cut if draft.min_score is None else draft.min_score
        for rivals in context.table.doubtful():
            if any(claim.candidate.event.type not in types for claim in rivals):
                continue
            scores = [self._probability(context, claim) for claim in rivals]
            best = max(scores)
            winner = rivals[scores.index(best)] if best >= cut else None
            if winner:
                support = self._support(context, winner)
                explain(winner, inferencer, change_of(winner, rivals), winner.item.score, support)
            for claim, score in zip(rivals, scores, strict=True):
                claim.choice.kept, claim.item.score = claim is winner, score

    def _probability(self, context: Context, claim: Claim) -> float:
        return _PLAIN.probability(dot(self.weights, self.features(context, claim)))

    def _support(self, context: Context, claim: Claim) -> list[Claim]:
        """The claims elsewhere that spoke for this one, the like ones first."""
        scale, elsewhere = self.weights.get("cross-event", 0.0), context.elsewhere(claim)
        ranked = sorted((-scale * gain, name) for name, gain in self._gains(context, claim).items())
        found = context.alike(claim)[:1] if self.uses_scores else []
        found += [elsewhere[name] for loss, name in ranked if loss < 0]
        return list({id(each.choice): each for each in found}.values())[:SUPPORT]

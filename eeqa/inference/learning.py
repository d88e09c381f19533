"""Fit the cross-event classifiers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cache, partial
from operator import itemgetter

from eeqa.document import Record
from eeqa.draft import Draft
from eeqa.evaluation.scores import Counts
from eeqa.inference import maxent
from eeqa.inference.classifier import Classifier, any_subject
from eeqa.inference.contexts import Context, RoleContext, TriggerContext
from eeqa.inference.examples import Examples, Marker, gold_draft, revised, tune
from eeqa.inference.proposals import propose_arguments, propose_triggers, trigger_lexicon
from eeqa.inference.tables import Settings
from eeqa.models.calibration import logit
from eeqa.schema import Schema

START = Settings(confident=0.9, cut=0.4)
GRID = {"cut": (0.05, 0.1, 0.2, 0.3, 0.35, 0.45, 0.5), "confident": (0.5, 0.7, 0.97), "margin": (0.02,)}
PAPER_FREEDOM, FREEDOM = 0.3, 0.3


def learn(examples: Examples, uses_scores: bool) -> Record:
    held_out, gold = examples.held_out, examples.gold
    if not gold:  # the second layer must not see the documents that the first one knows by heart
        held_out, gold = held_out[::2], list({id(d.document): d.document for d in held_out[1::2]}.values())
    drafts = held_out + examples.dev
    if not drafts:
        return {}
    schema = drafts[0].schema
    sure = [gold_draft(document, schema) for document in gold]
    trigger_paper, role_paper = _paper_triggers(sure, uses_scores), _paper_roles(sure, schema, uses_scores)

    if not uses_scores:
        drafts = revised(drafts, partial(propose_triggers, lexicon=trigger_lexicon(trigger_paper)))
    triggers = _fit(
        Classifier(TriggerContext, uses_scores, START, trigger_paper, {}), drafts, len(held_out), "TC"
    )
    drafts = _applied(triggers, drafts)
    if not uses_scores:
        drafts = revised(drafts, partial(propose_arguments, subjects=role_paper))
    roles = _fit(Classifier(RoleContext, uses_scores, START, role_paper, {}), drafts, len(held_out), "AC+")
    return {"types": list(schema.types), "triggers": _state(triggers), "roles": _state(roles)}


def _paper_triggers(drafts: list[Draft], shares: bool) -> dict[str, maxent.Weights]:
    contexts = (TriggerContext(draft, START) for draft in drafts)
    lexicon = trigger_lexicon(sorted({each.subject(c) for each in contexts for c in each.table.claims}))
    return _paper_layer(TriggerContext, revised(drafts, partial(propose_triggers, lexicon=lexicon)), shares)


def _paper_roles(drafts: list[Draft], schema: Schema, shares: bool) -> dict[str, maxent.Weights]:
    subjects = {f"{kind.name}|{role.name}" for kind in schema.types.values() for role in kind.roles}
    return _paper_layer(RoleContext, revised(drafts, partial(propose_arguments, subjects=subjects)), shares)


def _paper_layer(kind: type[Context], drafts: Iterable[Draft], shares: bool) -> dict[str, maxent.Weights]:
    """Learn from gold drafts, in which what is not kept is wrong. An absent feature folds into the bias."""
    rows, labels = [], []
    for draft in drafts:
        context = kind(draft, START)
        for claim in context.table.claims:
            own, elsewhere = context.subject(claim), context.elsewhere(claim)
            subjects = (own, any_subject(claim)) if shares else (own,)
            # The bias has a larger value, so that the penalty holds it back less than the rest.
            rows.append(
                {f"{own}\n": 3.0} | {f"{each}\n{name}": 1.0 for each in subjects for name in elsewhere}
            )
            labels.append(claim.choice.kept)
    layer: dict[str, maxent.Weights] = defaultdict(dict)
    for feature, weight in maxent.train(rows, labels, PAPER_FREEDOM).items():
        subject, _, name = feature.partition("\n")
        layer[subject][name] = weight if name else round(3 * weight, 3)
    return dict(layer)


def _fit(blank: Classifier, drafts: list[Draft], held_out: int, measure: str) -> Classifier:
    """Weights come from the held-out drafts, which are the first. All of them choose the settings."""

    @cache
    def trial(settings: Settings) -> tuple[maxent.Weights, Counts, list[tuple[float, bool]]]:
        """The weights, the counts of what is confident, and how each doubtful place's best claim fares."""
        places: list[list[tuple[maxent.Features, bool]]] = []
        settled, training = Counts(), 0
        for number, draft in enumerate(drafts):
            context = blank.context(draft, settings)
            marker = Marker(draft, context.table, measure)
            settled += marker.total([])
            for rivals in context.table.doubtful():
                places.append([(blank.features(context, each), marker.is_right(each)) for each in rivals])
            training = len(places) if number < held_out else training
        rows = [row for place in places[:training] for row in place]
        weights = maxent.train([features for features, _ in rows], [right for _, right in rows], FREEDOM)
        best = [
            max(((maxent.dot(weights, f), right) for f, right in place), key=itemgetter(0))
            for place in places
        ]
        return weights, settled, best

    def merit(settings: Settings) -> float:
        _, settled, best = trial(replace(settings, cut=0))
        least = logit(settings.cut)
        marks = [right for odds, right in best if odds >= least]
        return (settled + Counts(sum(marks), len(marks))).f1

    settings = tune(START, GRID, merit)
    return replace(blank, settings=settings, weights=trial(replace(settings, cut=0))[0])


def _applied(classifier: Classifier, drafts: list[Draft]) -> list[Draft]:
    return revised(drafts, partial(classifier.revise, inferencer="", types=frozenset(drafts[0].schema.types)))


def _state(classifier: Classifier) -> Record:
    return {"settings": asdict(classifier.settings), "weights": classifier.weights, "paper": classifier.paper}

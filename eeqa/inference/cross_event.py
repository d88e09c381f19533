"""Cross-event inference (Liao and Grishman, sections 5.3 and 5.4)."""

from eeqa.document import Record
from eeqa.draft import Draft
from eeqa.errors import ModelError
from eeqa.inference.classifier import Classifier
from eeqa.inference.contexts import Context, RoleContext, TriggerContext
from eeqa.inference.examples import Examples
from eeqa.inference.learning import learn
from eeqa.inference.proposals import propose_arguments, propose_triggers, trigger_lexicon
from eeqa.inference.tables import Settings
from eeqa.schema import Schema


class CrossEvent:
    """Decides the sentence model's doubtful candidates again, from its scores and the whole document."""

    name = "cross-event"
    uses_scores = True

    def __init__(self, state: Record | None = None) -> None:
        self.types = frozenset(state["types"] if state else ())
        self.triggers = self._classifier(TriggerContext, state["triggers"] if state else {})
        self.roles = self._classifier(RoleContext, state["roles"] if state else {})

    def _classifier(self, context: type[Context], part: Record) -> Classifier:
        settings = Settings(**part.get("settings", {}))
        return Classifier(context, self.uses_scores, settings, part.get("paper", {}), part.get("weights", {}))

    def check(self, schema: Schema) -> None:
        remedy = "Use --inferencer consistency or none, or train a model on whole documents with eeqa train."
        if not self.types:
            raise ModelError(f"This model has no weights for the {self.name} inferencer. {remedy}")
        if self.types.isdisjoint(schema.types):
            raise ModelError(
                f"The model's {self.name} inferencer knows none of the schema's event types. {remedy}"
            )

    def revise_triggers(self, draft: Draft) -> None:
        self.triggers.revise(draft, self.name, self.types)

    def revise_arguments(self, draft: Draft) -> None:
        self.roles.revise(draft, self.name, self.types)

    def fit(self, examples: Examples) -> Record:
        return learn(examples, self.uses_scores)


class PaperCrossEvent(CrossEvent):
    """The paper's exact form: blind to the sentence model's scores, and not limited to its candidates."""

    name = "cross-event-paper"
    uses_scores = False

    def __init__(self, state: Record | None = None) -> None:
        super().__init__(state)
        self.lexicon = trigger_lexicon(self.triggers.paper)

    def revise_triggers(self, draft: Draft) -> None:
        propose_triggers(draft, self.lexicon)
        super().revise_triggers(draft)

    def revise_arguments(self, draft: Draft) -> None:
        propose_arguments(draft, self.roles.paper)
        super().revise_arguments(draft)

"""The inferencer that a run gets: the one it names, or the model's default where that is known to help."""

from dataclasses import dataclass

from eeqa import registry
from eeqa.draft import Draft
from eeqa.models.folder import Manifest
from eeqa.protocols import Inferencer
from eeqa.schema import Schema


@dataclass(frozen=True)
class ModelDefault:
    """The default won on the model's own types, so any other schema is left to the sentence model."""

    inferencer: Inferencer
    types: frozenset[str]

    def revise_triggers(self, draft: Draft) -> None:
        if draft.schema.types.keys() == self.types:
            self.inferencer.revise_triggers(draft)

    def revise_arguments(self, draft: Draft) -> None:
        if draft.schema.types.keys() == self.types:
            self.inferencer.revise_arguments(draft)


def load_inferencer(name: str | None, manifest: Manifest, schema: Schema) -> Inferencer:
    chosen = name or manifest.inferencer
    inferencer = registry.find("inferencers", chosen)(manifest.inferencer_states.get(chosen))
    if hasattr(inferencer, "check"):
        inferencer.check(schema if name else manifest.schema)
    if name or chosen == "none":
        return inferencer
    return ModelDefault(inferencer, frozenset(manifest.schema.types))

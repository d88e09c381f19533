"""Put an extractor together from components named by the user."""

import logging
from collections.abc import Iterable
from pathlib import Path

from eeqa import registry
from eeqa.errors import EeqaError, UnknownNameError
from eeqa.extractor import Extractor
from eeqa.inference.choice import load_inferencer
from eeqa.models.opening import check_options, open_model
from eeqa.schema import Schema
from eeqa.schemas.files import apply_questions, load_schema

log = logging.getLogger("eeqa")


def load(
    model: str | Path = "builtin",
    *,
    schema: str | Path | Schema | None = None,
    questions: str | Path | None = None,
    types: Iterable[str] | None = None,
    strategy: str | None = None,
    decoder: str = "rust",
    encoder: str | None = None,
    device: str = "cpu",
    inferencer: str | None = None,
    gold_triggers: bool = False,
    min_score: float | None = None,
) -> Extractor:
    """An extractor. The schema, strategy, encoder and inferencer default to the model's own."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise EeqaError(f"The minimum score is {min_score}. Give a probability, from 0 to 1.")
    opened = open_model(model)
    manifest = opened.manifest
    if not isinstance(schema, Schema):
        schema = manifest.schema if schema is None else load_schema(schema)
    check_options(manifest, schema, strategy, gold_triggers)
    strategy = strategy or manifest.strategies[0]
    if questions is not None:
        if strategy in ("role", "wh"):
            log.warning(
                "The strategy %r does not ask the wording in --questions; 'guideline' does.", strategy
            )
        schema = apply_questions(schema, questions)
    wanted = None if types is None else frozenset(types)
    for name in sorted((wanted or frozenset()) - schema.types.keys()):
        raise UnknownNameError.among("event type", name, schema.types)
    encoder = encoder or (manifest.encoders[0] if device == "cpu" else "torch")
    return Extractor(
        manifest=manifest,
        schema=schema,
        types=wanted,
        gold_triggers=gold_triggers,
        min_score=min_score,
        strategy=registry.find("question_strategies", strategy)(),
        decoder=registry.find("span_decoders", decoder)(),
        inferencer=load_inferencer(inferencer, manifest, schema),
        encoder=registry.find("encoders", encoder)(opened, device),
    )

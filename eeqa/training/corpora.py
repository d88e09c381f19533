"""Load a recipe's sources, and settle the schema and the dev set."""

import random
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.errors import InputError
from eeqa.formats import read_labelled
from eeqa.schema import Schema
from eeqa.schemas.drafting import draft_schema
from eeqa.schemas.files import apply_questions, load_schema
from eeqa.training.recipe import Recipe, Source
from eeqa.training.roles import labels_of_roles, schema_of_roles

DEV_SHARE = 10  # with no dev set, one document in this many becomes one
# Fewer dev events than this choose a checkpoint or a threshold by luck, and are better learnt from.
FEWEST_DEV_EVENTS = 50


@dataclass(eq=False)
class Corpus:
    source: Source
    schema: Schema
    documents: list[Document]
    wordings: dict[str, Any] = field(default_factory=dict)

    def events(self) -> int:
        return sum(len(document.events) for document in self.documents)


@dataclass
class Data:
    schema: Schema  # the model's own
    train: list[Corpus]
    dev: list[Corpus]  # in the model's schema
    unseen: list[Corpus]  # dev sets of other schemas
    kept_out: list[Document]
    notes: list[str]


def load_data(recipe: Recipe, base_schema: Schema | None) -> Data:
    if not recipe.train:
        raise InputError(
            "There is nothing to train on. Give labelled files, or a recipe with [[train]] tables."
        )
    train_documents = [_read(source, recipe) for source in recipe.train]
    own = [
        d
        for s, documents in zip(recipe.train, train_documents, strict=True)
        for d in documents
        if not s.schema
    ]
    if not any(document.events for documents in train_documents for document in documents):
        raise InputError(f"{recipe.train[0].path} has no events to learn from. Give labelled documents.")
    schema, notes = _settle_schema(recipe, own, base_schema)

    def corpus(source: Source, documents: list[Document]) -> Corpus:
        wordings = (
            tomllib.loads(Path(source.wordings).read_text("utf-8-sig"))["events"] if source.wordings else {}
        )
        return Corpus(source, load_schema(source.schema) if source.schema else schema, documents, wordings)

    train = list(map(corpus, recipe.train, train_documents))
    dev = [corpus(source, _read(source, recipe)) for source in recipe.dev]
    kept_out = []
    for each in train:
        if step := each.source.keep_out:
            kept_out += each.documents[step - 1 :: step]
            del each.documents[step - 1 :: step]
    if not dev:
        dev = _hold_out(train, schema, recipe.seed, notes)
    familiar = [each for each in dev if each.schema is schema]
    notes += _labels_never_taught(train, familiar)
    return Data(schema, train, familiar, [each for each in dev if each not in familiar], kept_out, notes)


def _read(source: Source, recipe: Recipe) -> list[Document]:
    documents = read_labelled(Path(source.path))[:: source.every]
    return labels_of_roles(documents, recipe.roles) if recipe.roles else documents


def _settle_schema(
    recipe: Recipe, documents: list[Document], base: Schema | None
) -> tuple[Schema, list[str]]:
    notes = []
    if recipe.schema:
        schema = load_schema(recipe.schema)
    else:
        schema = draft_schema(documents)
        if base and all(
            name in base.types and {r.name for r in kind.roles} <= {r.name for r in base.types[name].roles}
            for name, kind in schema.types.items()
        ):
            schema = base
            notes.append(f"The labels fit the base model's schema, {base.name}, so it is kept.")
        else:
            notes.append(
                f"No schema was given, so one of {len(schema.types)} types was drafted from the labels."
            )
    if recipe.questions:
        schema = apply_questions(schema, recipe.questions)
    return schema_of_roles(schema, recipe.roles) if recipe.roles else schema, notes


def _hold_out(train: list[Corpus], schema: Schema, seed: int, notes: list[str]) -> list[Corpus]:
    own = [corpus for corpus in train if corpus.schema is schema]
    if sum(corpus.events() for corpus in own) < DEV_SHARE * FEWEST_DEV_EVENTS:
        notes.append(
            "There are too few events to spare a dev set: all are learnt, and the last step is kept."
        )
        return []
    dev = []
    for corpus in own:
        documents = random.Random(seed).sample(corpus.documents, len(corpus.documents))
        size = len(documents) // DEV_SHARE
        corpus.documents = documents[size:]
        dev += [replace(corpus, documents=documents[:size])] if size else []
    notes.append(
        f"No dev set was given, so {sum(len(c.documents) for c in dev)} documents are held out as one."
    )
    return dev


def _labels_never_taught(train: list[Corpus], dev: list[Corpus]) -> list[str]:
    def labels(corpora: list[Corpus]) -> set[str]:
        events = [event for corpus in corpora for document in corpus.documents for event in document.events]
        return {e.type for e in events} | {f"{e.type}/{a.role}" for e in events for a in e.arguments}

    missing = sorted(labels(dev) - labels(train))
    return [f"In dev but never in train: {', '.join(missing)}."] if missing else []

"""A recipe: everything that decides a training run. docs/train.md describes each setting."""

import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

from eeqa.errors import InputError, UnknownNameError

Table = TypeVar("Table")


@dataclass(frozen=True)
class Source:
    """Labelled documents, and how far to trust them."""

    path: str
    schema: str = ""  # default: the recipe's
    wordings: str = ""  # a file of other descriptions and questions for that schema
    credit: str = ""  # for the model card
    repeat: float = 1.0  # passes over it per epoch
    unmarked: float = 1.0  # the weight of "no trigger here"; below 1 where labels are not exhaustive
    elsewhere: float = 0.0  # the same for its types in other sources' text
    natural_questions: bool = False  # each role is its own question, and there is no schema
    keep_out: int = 0  # keep every nth document out of training, to fit inferencers on
    every: int = 1  # use only every nth document


@dataclass(frozen=True)
class Recipe:
    train: list[Source] = field(default_factory=list)
    dev: list[Source] = field(default_factory=list)
    schema: str = ""
    questions: str = ""
    roles: list[str] = field(default_factory=list)  # learn only these; default: all of the schema's
    base: str = "builtin"
    layout: str = "packed"
    strategies: list[str] = field(default_factory=lambda: ["guideline"])
    seed: int = 0
    device: str = "auto"
    # Those left as None follow from the data and the base.
    epochs: float | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    shared_layers: int | None = None
    trigger_layers: int | None = None
    max_span: int | None = None
    context: int | None = None
    layer_decay: float = 1.0  # each layer learns at this share of the rate of the one above
    keep_base: float = 0.0  # the share of the starting weights that is mixed back in at the end
    dropout: float = 0.1
    train_embeddings: bool = False
    reword: bool = False  # vary each schema's text, so that the model learns to read any
    types_per_batch: int = 40
    events_per_window: int = 12
    evaluations: int = 6
    save_minutes: float = 2.0
    export: bool = True  # int8 weights and ONNX graphs; otherwise float weights for torch alone
    fit_inferencers: bool = True
    trigger_question: str = "verb"
    in_trigger: bool = True  # end each argument question with "in <trigger>"
    dynamic_threshold: bool = True  # otherwise every answer that beats [CLS] is kept
    ensemble: bool = False  # an argument encoder for each strategy, and not one for all

    def check_layout(self) -> None:
        for name, layout in _LAYOUT_OF.items():
            if self.layout != layout and getattr(self, name) != getattr(Recipe, name):
                raise InputError(
                    f"The setting {name} is for the {layout} layout, not {self.layout}. Remove it."
                )


def read_recipe(path: Path) -> Recipe:
    """Paths in a recipe are relative to its file, and may use environment variables."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the recipe {path}: {error}") from error

    def locate(name: str, *, always: bool = False) -> str:
        found = path.parent / os.path.expandvars(name)
        return os.path.normpath(found) if always or (name and found.exists()) else name

    def sources(key: str) -> list[Source]:
        entries = table.pop(key, [])
        if not isinstance(entries, list) or not all(isinstance(e, dict) and "path" in e for e in entries):
            raise InputError(f"{path}: write each source as a [[{key}]] table with a path.")
        return [
            replace(s, path=locate(s.path, always=True), schema=locate(s.schema), wordings=locate(s.wordings))
            for s in (_build(Source, entry, path) for entry in entries)
        ]

    train, dev = sources("train"), sources("dev")
    recipe = replace(_build(Recipe, table, path), train=train, dev=dev)
    return replace(
        recipe, base=locate(recipe.base), schema=locate(recipe.schema), questions=locate(recipe.questions)
    )


_LAYOUT_OF = {
    **dict.fromkeys(("shared_layers", "trigger_layers", "types_per_batch"), "packed"),
    **dict.fromkeys(("trigger_question", "in_trigger", "dynamic_threshold", "ensemble"), "single"),
}
_MAY_BE_ZERO = {
    "seed",
    "shared_layers",
    "context",
    "dropout",
    "unmarked",
    "elsewhere",
    "keep_base",
    "keep_out",
    "save_minutes",
}


def _build(kind: type[Table], table: dict[str, Any], path: Path) -> Table:
    hints = get_type_hints(kind)
    for key, value in table.items():
        if key not in hints:
            known = [each.name for each in fields(kind)]  # type: ignore[arg-type]
            raise UnknownNameError.among(f"setting in {path}:", key, known)
        wanted = list if get_origin(hints[key]) is list else hints[key]
        if not (isinstance(value, wanted) or (type(value) is int and isinstance(0.0, wanted))):
            raise InputError(f"{path}: {key} = {value!r} has the wrong type. See docs/train.md.")
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if is_number and (table[key] < 0 or (value == 0 and key not in _MAY_BE_ZERO)):
            raise InputError(f"{path}: {key} = {value!r} is too small.")
    return kind(**table)

"""What a job extracts with, in a form that can be sent to a worker and compared with an earlier run's."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from eeqa.document import Document
from eeqa.extractor import Extractor
from eeqa.models.folder import BUILT_IN

# From documents to one JSON line each, without its newline, lazily and in order.
Runner = Callable[[Iterable[Document]], Iterator[str]]


@dataclass(frozen=True)
class Job:
    options: dict[str, Any]  # for eeqa.load; the schema is given whole, so that workers need no file
    fingerprint: dict[str, str]  # a digest of each thing, input aside, that decides the results

    @classmethod
    def of(cls, extractor: Extractor, options: dict[str, Any]) -> "Job":
        model, schema = options["model"], extractor.schema
        if model != "builtin" and Path(model).is_dir():
            model = str(Path(model).absolute())
        questions = [extractor.strategy(kind, role) for kind in schema.types.values() for role in kind.roles]
        rest = {
            name: value for name, value in options.items() if name not in ("model", "schema", "questions")
        }
        return cls(
            options=rest | {"model": model, "schema": schema},
            fingerprint={
                "eeqa version": _code_digest(),
                "model": _model_digest(extractor, model),
                "schema or questions": _digest([schema.to_table(), questions]),
                "options": _digest(sorted(rest.items())),
            },
        )


def differences(one: dict[str, str], other: dict[str, str]) -> str:
    """What two fingerprints disagree on, in words. Empty if nothing."""
    return " and ".join(f"the {name}" for name, value in one.items() if other.get(name) != value)


@cache
def _code_digest() -> str:
    """Of the source, since installs from different commits share a version number."""
    return _digest(
        sorted(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("*.py"))
    )


def _model_digest(extractor: Extractor, model: str) -> str:
    folder = BUILT_IN if model == "builtin" else Path(model)
    if not folder.is_dir():  # a hub name
        return _digest([model, extractor.manifest.to_json()])
    parts = [extractor.manifest.to_json()]
    for name in extractor.manifest.files:
        with (folder / name).open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return _digest(parts)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()

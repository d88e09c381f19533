"""A model folder: a JSON manifest, a tokenizer, one file of weights, and the ONNX graphs that read it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from eeqa.errors import ModelError
from eeqa.models.calibration import Calibration, Scale
from eeqa.schema import Schema
from eeqa.text.pieces import Vocabulary

FORMAT_VERSION = 1
MANIFEST, TOKENIZER, WEIGHTS, CARD = "manifest.json", "tokenizer.json", "weights.safetensors", "README.md"
STAGES = ("read", "arguments", "describe", "triggers")
BUILT_IN = Path(__file__).parent / "builtin"


@dataclass
class Manifest:
    schema: Schema
    layout: str = "packed"
    network: dict[str, Any] = field(default_factory=dict)
    encoders: list[str] = field(default_factory=lambda: ["torch"])  # those that can run it, the default first
    strategies: list[str] = field(default_factory=lambda: ["guideline"])  # trained on, the default first
    max_span: int = 40  # words
    context: int = 0  # words of neighbouring sentences
    slack: float = 0.0  # how far below [CLS] a candidate's start or end may score
    gives: list[str] = field(default_factory=list)  # of "phrase" and "status"
    calibration: Calibration = field(default_factory=Calibration)
    unseen_calibration: Calibration | None = None  # for types that it was not trained on
    inferencer: str = "none"
    inferencer_states: dict[str, Any] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)  # sizes, to notice one that was cut off
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"schema": self.schema.to_table()}, indent=1) + "\n"

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> "Manifest":
        calibrations: dict[str, Any] = {
            name: Calibration(**{part: Scale(**scale) for part, scale in table[name].items()})
            for name in ("calibration", "unseen_calibration")
            if table[name]
        }
        settings = {name: value for name, value in table.items() if name != "schema"}
        return cls(Schema.from_table(table["schema"]), **settings | calibrations)


@dataclass
class Model:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, source: str | Path) -> "Model":
        """Open "builtin" or a folder, and check that its files are whole."""
        path = BUILT_IN if source == "builtin" else Path(source)
        try:
            table = json.loads((path / MANIFEST).read_text(encoding="utf-8-sig"))
            if table["format_version"] > FORMAT_VERSION:
                raise ModelError(f"{path} was made by a newer eeqa. Upgrade eeqa to use it.")
            model = cls(path, Manifest.from_table(table))
        except OSError as error:
            raise _damaged(path / MANIFEST, error.strerror or "unreadable") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise _damaged(path / MANIFEST, "not a whole manifest") from error
        for name, size in model.manifest.files.items():
            if not (path / name).is_file():
                raise model.damaged(name, "it is missing")
            if (found := (path / name).stat().st_size) != size:
                raise model.damaged(name, f"it has {found} bytes, not {size}")
        return model

    def save_manifest(self) -> None:
        """Write the manifest, last of all: it records the other files' sizes."""
        others = sorted(p for p in self.path.rglob("*") if p.is_file() and p.name not in (MANIFEST, CARD))
        self.manifest.files = {p.relative_to(self.path).as_posix(): p.stat().st_size for p in others}
        (self.path / MANIFEST).write_text(self.manifest.to_json(), encoding="utf-8")

    def vocabulary(self) -> Vocabulary:
        try:
            tokenizer = Tokenizer.from_file(str(self.path / TOKENIZER))
        except Exception as error:  # tokenizers raises nothing narrower
            raise self.damaged(TOKENIZER, "not a tokenizer") from error
        return Vocabulary(tokenizer)

    def damaged(self, name: str, cause: str) -> ModelError:
        return _damaged(self.path / name, cause)


def _damaged(path: Path, cause: str) -> ModelError:
    remedy = "Reinstall eeqa" if path.is_relative_to(BUILT_IN) else "Copy or train the model again"
    return ModelError(f"Cannot use the model file {path}: {cause}. {remedy}.")

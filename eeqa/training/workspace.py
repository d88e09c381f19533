"""Where a run keeps its work, so that it can resume and the output folder is only ever whole."""

import hashlib
import json
import shutil
from pathlib import Path

from eeqa.errors import InputError
from eeqa.formats import to_line
from eeqa.models.folder import MANIFEST
from eeqa.training.corpora import Data
from eeqa.training.recipe import Recipe


class Workspace:
    def __init__(self, output: Path, *, overwrite: bool) -> None:
        self.output = output.resolve()
        if self.output.exists() and (self.output.is_file() or any(self.output.iterdir())):
            if not (self.output / MANIFEST).is_file():
                raise InputError(f"{output} exists and is not a model folder. Choose another -o.")
            if not overwrite:
                raise InputError(f"{output} already holds a model. Choose another -o, or pass --overwrite.")
        self.folder = self.output.with_name(f"{self.output.name}.eeqa-training")
        self.model = self.folder / "model"

    def checkpoint(self, recipe: Recipe, data: Data) -> Path:
        """The checkpoint's path. Its name ties it to this recipe and data, so no other run takes it up."""
        digest = hashlib.sha256(repr((recipe, data.schema)).encode())
        for corpus in data.train + data.dev:
            for document in corpus.documents:
                digest.update(to_line(document).encode(errors="surrogatepass"))
        shutil.rmtree(self.model, ignore_errors=True)
        self.model.mkdir(parents=True)
        return self.folder / f"{digest.hexdigest()[:16]}.pt"

    def publish(self) -> None:
        """Move the finished model into place. Files of the user's own in an old folder stay."""
        if self.output.exists():
            replaced = self.output.rename(self.folder / "replaced")
            ours = _model_files(replaced)
            for path in replaced.iterdir():
                if path.name not in ours and not (self.model / path.name).exists():
                    path.rename(self.model / path.name)
        self.model.rename(self.output)
        shutil.rmtree(self.folder)


def _model_files(folder: Path) -> set[str]:
    try:
        return {Path(name).parts[0] for name in json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()

"""Read and write streams of documents."""

import json
from pathlib import Path

from eeqa.document import Document


def read_labelled(path: Path) -> list[Document]:
    """All of a file's or folder's documents, with their labels. The first bad record raises."""
    with path.open(encoding="utf-8-sig") as lines:
        return [Document.from_record(json.loads(line)) for line in lines if line.strip()]

"""The data and settings that all the runs of paper.py share."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from eeqa.formats import read_labelled
from eeqa.schemas.files import load_schema
from eeqa.training.corpora import Corpus
from eeqa.training.recipe import Source, read_recipe
from eeqa.training.roles import labels_of_roles, schema_of_roles

ROLES = tuple(read_recipe(Path(__file__).parents[1] / "recipes" / "ace2005-paper.toml").roles)
UNSEEN = ("Vehicle", "Artifact", "Target", "Victim", "Recipient", "Buyer")
SEEN = tuple(role for role in ROLES if role not in UNSEEN)


@dataclass(frozen=True)
class Setup:
    data: Path
    base: str
    articles: int
    steps: int
    device: str
    seed: int

    @cache  # noqa: B019 - there is one set-up per process
    def corpus(self, split: str, roles: tuple[str, ...] = ROLES) -> Corpus:
        documents = read_labelled(self.data / f"{split}.jsonl")[: self.articles]
        schema = schema_of_roles(load_schema("ace2005"), roles)
        return Corpus(Source(split), schema, labels_of_roles(documents, roles))

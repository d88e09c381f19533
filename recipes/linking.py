"""Fit and measure the entity linker on a corpus with gold coreference chains, such as WikiEvents.

python recipes/linking.py fit TRAIN.jsonl
python recipes/linking.py score DEV_OR_TEST.jsonl
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from eeqa.document import Document, Range
from eeqa.formats import read_labelled
from eeqa.inference.examples import gold_draft
from eeqa.inference.linking import anaphors
from eeqa.inference.linking.words import PRONOUNS, STOP

SHRINK = 0.5  # the weight of the L2 penalty
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("train", type=FILE)
def fit(train: Path) -> None:
    """Write the weights: a softmax over each word's options, and no name at all."""
    choices = [choice for document in read_labelled(train) for choice in _choices(document)]
    columns = DictVectorizer()
    rows = columns.fit_transform([dict.fromkeys(row, 1) for choice in choices for row, _ in choice])
    right = np.array([is_right for choice in choices for _, is_right in choice])
    owner = np.repeat(np.arange(len(choices)), [len(choice) for choice in choices])
    nameless = np.bincount(owner, right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ weights)
        every, wanted = np.bincount(owner, odds) + 1, np.bincount(owner, odds * right) + nameless
        slope = rows.T @ (odds / every[owner] - odds * right / wanted[owner]) + 2 * SHRINK * weights
        return np.log(every / wanted).sum() + SHRINK * weights @ weights, slope

    found = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    weights = dict(zip(columns.feature_names_, found.round(2).tolist(), strict=True))
    anaphors.WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def _choices(document: Document) -> Iterator[list[tuple[list[str], bool]]]:
    resolver = anaphors.Resolver(document.text, document.sentences or [(0, len(document.text))])
    chains = _chains(document)
    for span in sorted(chains.keys() | _arguments(document)):
        ends = {end for _, end in chains.get(span, ())}
        start = document.text.rfind(" ", *span) + 1 or span[0]
        if choice := [
            (features, any(each.referent is referent and each.end in ends for each in resolver.mentions))
            for referent, features in resolver.options((start, span[1]))
        ]:
            yield choice


@main.command()
@click.argument("file", type=FILE)
@click.option("--show", is_flag=True, help="Print each wrong name, and each that was missed.")
def score(file: Path, show: bool) -> None:
    """Name the gold arguments, without the gold chains. A name is right if the chain has those very words."""
    documents = read_labelled(file)
    counts: dict[str, Counter] = {group: Counter() for group in ("pronouns", "common nouns", "short names")}
    for document in documents:
        text, chains = document.text, _chains(document)
        draft = gold_draft(replace(document, coreference=None))
        named = {(a.start, a.end): a.entity for event in draft.events() for a in event.arguments}
        common = set(text.split())
        for (start, end), name in named.items():
            own = text[start:end]
            chain = [text[slice(*span)] for span in chains.get((start, end), ())]
            is_name = _is_name(own, common)
            nameable = any(
                _is_name(each, common) and (not is_name or len(each.split()) > len(own.split()))
                for each in chain
            )
            right = name is not None and _plain(name) in map(_plain, chain)
            group = (
                "short names"
                if is_name
                else "pronouns"
                if own.lower() in STOP | {*PRONOUNS}
                else "common nouns"
            )
            counts[group].update(
                named=name is not None, right=right, nameable=nameable, found=right and nameable
            )
            if show and not right and (name or nameable):
                passage = f"{text[max(start - 90, 0) : start]}[{own}]{text[end : end + 40]}"
                click.echo(f"{group}: {passage} => {name} / {set(chain)}")
    counts["pronouns and nouns"] = counts["pronouns"] + counts["common nouns"]
    counts["all"] = counts["pronouns and nouns"] + counts["short names"]
    click.echo(
        "| Arguments | Named | Precision | With a fuller name in the chain | Named rightly |\n"
        + "|---" * 5
        + "|"
    )
    for group, each in counts.items():
        precision, recall = each["right"] / max(each["named"], 1), each["found"] / max(each["nameable"], 1)
        click.echo(f"| {group} | {each['named']} | {precision:.1%} | {each['nameable']} | {recall:.1%} |")


def _chains(document: Document) -> dict[Range, list[Range]]:
    return {span: chain for chain in document.coreference or () for span in chain}


def _arguments(document: Document) -> set[Range]:
    return {(argument.start, argument.end) for event in document.events for argument in event.arguments}


def _plain(words: str) -> str:
    return "".join(re.findall(r"\w+", words.casefold().removeprefix("the ")))


def _is_name(mention: str, common: set[str]) -> bool:
    """The chains do not mark names: take those whose last word has a capital throughout the document."""
    *others, last = re.findall(r"\w+", mention) or [""]
    if others or (last.isupper() and len(last) > 1):
        return last[0].isupper()
    return last[:1].isupper() and last.lower() not in common and last.lower() not in STOP


if __name__ == "__main__":
    main()

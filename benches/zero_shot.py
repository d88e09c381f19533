"""Measure the built-in model on schemas that it has never seen: PHEE and CASIE, test splits.

"baseline" compares it with an untrained QA model, on gold triggers. "curve" trains it, with default settings,
on a few examples of each type. With neither named, both run. Time them on an idle machine, with --jobs 1.
"""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click
from parallel import timed_training
from result_tables import table
from scoring import f1_scores, load_trained

import eeqa
from eeqa.cli.options import comma_list
from eeqa.document import Document
from eeqa.extractor import Extractor
from eeqa.formats import read_labelled, write_documents
from eeqa.text.sentences import split_sentences

Row = dict[str, Any]

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def baseline(corpus: Path, model: str, sample: int | None, device: str) -> Iterator[Row]:
    test = read_labelled(corpus / "test.jsonl")
    documents = random.Random(0).sample(test, min(sample or len(test), len(test)))
    built_in = eeqa.load(schema=corpus.name, device=device)
    untrained = eeqa.load(model, schema=corpus.name, device=device)
    plain = replace(untrained.encoder, reader=replace(untrained.encoder.reader, in_trigger=False))
    rivals: dict[str, Extractor] = {
        "built-in": built_in,
        f"{Path(model).name}, the same questions": replace(untrained, encoder=plain),
        f'{Path(model).name}, with "in trigger"': untrained,
    }
    first = 0.0
    for name, extractor in rivals.items():
        f1_scores(extractor, documents[:1], gold_triggers=True)  # to warm up
        started = time.monotonic()
        scores = f1_scores(extractor, documents, gold_triggers=True)
        seconds = time.monotonic() - started
        first = first or seconds
        yield {
            "Corpus": corpus.name,
            "Documents": len(documents),
            "Model": name,
            **{measure: scores[measure] for measure in ("AI", "AC", "AC+")},
            "Seconds": f"{seconds:.1f}",
            "Times the built-in model's": f"{seconds / first:.1f}",
        }


def few_examples(documents: list[Document], per_type: int) -> list[Document]:
    """For each type, so many sentences that have it, with all their events. A larger set holds a smaller."""
    sentences = []
    for document in documents:
        for start, end in document.sentences or split_sentences(document.text):
            if events := [event for event in document.events if start <= event.trigger.start < end]:
                sentences.append(Document(document.text, sentences=[(start, end)], events=events))
    random.Random(0).shuffle(sentences)
    by_type: dict[str, list[int]] = {}
    for n, sentence in enumerate(sentences):
        for name in {event.type for event in sentence.events}:
            by_type.setdefault(name, []).append(n)
    return [sentences[n] for n in sorted({n for found in by_type.values() for n in found[:per_type]})]


def curve_point(corpus: Path, per_type: int, device: str, jobs: int) -> Row:
    extractor, seconds = eeqa.load(schema=corpus.name), 0.0
    with tempfile.TemporaryDirectory() as scratch:
        if examples := few_examples(read_labelled(corpus / "train.jsonl"), per_type):
            labels, model = Path(scratch, "examples.jsonl"), Path(scratch, "model")
            write_documents(examples, labels)
            seconds = timed_training(
                labels, "--schema", corpus.name, "-o", model, "--device", device, jobs=jobs
            )
            extractor = load_trained(model, device)
        test = read_labelled(corpus / "test.jsonl")
        found, given = (f1_scores(extractor, test, gold_triggers=flag) for flag in (False, True))
    return {
        "Corpus": corpus.name,
        "Examples per type": per_type,
        "Sentences": len(examples),
        "TC": found["TC"],
        "AC": found["AC"],
        "AC, gold triggers": given["AC"],
        "Training, seconds": round(seconds),
    }


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["baseline", "curve"]))
@click.option("--data", envvar="EEQA_DATA", default=DATA, type=click.Path(exists=True, path_type=Path))
@click.option("--corpora", default="phee,casie", callback=comma_list)
@click.option("--model", default="deepset/roberta-base-squad2", help="The baseline: a hub name or a folder.")
@click.option("--sample", type=click.IntRange(1), help="Compare with the baseline on so many documents.")
@click.option("--examples", default="0,5,10,50", callback=comma_list, help="The curve's points.")
@click.option("--device", default="cpu", help="Where to compare and to train.")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Trainings at once.")
@click.option("--out", type=click.Path(path_type=Path), help="A folder for zero_shot.json and zero_shot.md.")
def main(
    *,
    parts: tuple[str, ...],
    data: Path,
    corpora: list[str],
    model: str,
    sample: int | None,
    examples: list[str],
    device: str,
    jobs: int,
    out: Path | None,
) -> None:
    results: dict[str, list[Row]] = {}

    def report() -> str:
        return "\n".join(table(list(rows[0]), [list(r.values()) for r in rows]) for rows in results.values())

    def record(part: str, row: Row) -> None:
        results.setdefault(part, []).append(row)
        click.echo(row, err=True)
        if out:
            out.mkdir(parents=True, exist_ok=True)
            (out / "zero_shot.json").write_text(json.dumps(results, indent=1) + "\n")
            (out / "zero_shot.md").write_text(report())

    if not parts or "baseline" in parts:
        for row in (row for name in corpora for row in baseline(data / name, model, sample, device)):
            record("baseline", row)
    if not parts or "curve" in parts:
        points = product((data / name for name in corpora), map(int, examples))
        with ThreadPoolExecutor(jobs) as pool:
            for row in pool.map(lambda point: curve_point(*point, device, jobs), points):
                record("curve", row)
    click.echo(report())


if __name__ == "__main__":
    main()

"""Table 5 of Liao and Grishman (2010) for a model and a test file. docs/inference.md has the method."""

from dataclasses import replace
from pathlib import Path

import click
from result_tables import table

import eeqa
from eeqa.errors import EeqaError
from eeqa.evaluation.scores import score
from eeqa.evaluation.significance import paired_test
from eeqa.formats import read_labelled
from eeqa.inference.choice import load_inferencer
from eeqa.inference.fitting import RememberingEncoder

SYSTEMS = {
    "none": "Sentence level",
    "consistency": "Within-event-type rules",
    "cross-event-paper": "Cross-event, the paper's form",
    "cross-event": "Cross-event, with the sentence model's scores",
}
# The paper's trigger, argument and role classification, and the last tied to its trigger.
MEASURES = ("TC", "AI", "AC", "AC+")


@click.command(help=__doc__)
@click.argument("model")
@click.argument("test", type=click.Path(exists=True, path_type=Path))
@click.option("--device", default="cpu")
@click.option("--gold-coreference", is_flag=True, help="Let the role table use the file's own chains.")
def main(model: str, test: Path, device: str, gold_coreference: bool) -> None:
    try:
        gold = read_labelled(test)
        extractor = eeqa.load(model, device=device, inferencer="none")
        inferencers = {name: load_inferencer(name, extractor.manifest, extractor.schema) for name in SYSTEMS}
    except EeqaError as error:
        raise click.ClickException(str(error)) from error
    inputs = [replace(d, events=[], coreference=d.coreference if gold_coreference else None) for d in gold]
    extractor = replace(extractor, encoder=RememberingEncoder(extractor.encoder))
    runs = {
        name: list(zip(gold, replace(extractor, inferencer=inferencer).pipe(inputs), strict=True))
        for name, inferencer in inferencers.items()
    }
    rates, gains = [], []
    for name, pairs in runs.items():
        counts = [score(pairs)[measure] for measure in MEASURES]
        rates.append([SYSTEMS[name], *(rate for c in counts for rate in (c.precision, c.recall, c.f1))])
        if name != "none":
            compared = paired_test(pairs, runs["none"])
            found = (compared[measure] for measure in MEASURES)
            cells = (f"{100 * c.difference:+.1f} ({100 * c.low:+.1f} to {100 * c.high:+.1f})" for c in found)
            gains.append([SYSTEMS[name], *cells])
    click.echo(f"{len(gold)} documents. The model's default is `{extractor.manifest.inferencer}`.\n")
    click.echo(table(["System", *(f"{measure} {rate}" for measure in MEASURES for rate in "PRF")], rates))
    click.echo(table(["F1 gain over sentence level (95% paired bootstrap)", *MEASURES], gains))


if __name__ == "__main__":
    main()

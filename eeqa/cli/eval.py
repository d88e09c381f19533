"""eeqa eval"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eeqa.cli.options import comma_list
from eeqa.errors import InputError, UnknownNameError

if TYPE_CHECKING:
    from eeqa.evaluation.pairing import Pair

LABELS = click.Path(exists=True, allow_dash=True, path_type=Path)


@click.command("eval")
@click.argument("gold", type=LABELS)
@click.argument("predicted", type=LABELS)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with rates from 0 to 1.")
@click.option("--types", callback=comma_list, metavar="T,...", help="Score only these event types.")
@click.option("--roles", callback=comma_list, metavar="R,...", help="Score only these roles.")
@click.option("--gold-roles", is_flag=True, help="Score only the types, and their roles, that occur in gold.")
@click.option("--subset", is_flag=True, help="Score only the documents that gold has.")
@click.option(
    "--match",
    callback=comma_list,
    default="exact",
    metavar="RULE,...",
    help="When an argument's span is right: exact (the default), head, phrase, coreference.",
)
@click.option("--per-type/--no-per-type", default=None, help="Scores by type. Default: unless --json.")
@click.option("--errors", is_flag=True, help="Sort the errors by kind, with examples.")
@click.option("--examples", type=click.IntRange(0), metavar="N", help="--errors, with N examples a kind.")
@click.option("--intervals", is_flag=True, help="Add 95% bootstrap intervals of F1.")
@click.option("--against", type=LABELS, metavar="OTHER", help="A paired test against other predictions.")
@click.option("--curve", is_flag=True, help="Precision and recall by threshold, and a calibration check.")
@click.option("--encoding", default="utf-8-sig", help="The files' encoding. Default: UTF-8.")
def command(
    *,
    gold: Path,
    predicted: Path,
    as_json: bool,
    types: list[str] | None,
    roles: list[str] | None,
    gold_roles: bool,
    subset: bool,
    match: list[str],
    per_type: bool | None,
    errors: bool,
    examples: int | None,
    intervals: bool,
    against: Path | None,
    curve: bool,
    encoding: str,
) -> None:
    """Score predictions against gold labels. Either may be in any label format."""
    from eeqa.evaluation import matching, pairing, report, significance, tables
    from eeqa.formats import ReadOptions, read_labelled

    options = ReadOptions(encoding=encoding)
    answers = read_labelled(gold, options)

    def paired(path: Path) -> "list[Pair]":
        guesses = read_labelled(path, options)
        try:
            return pairing.pair_documents(answers, guesses, subset=subset)
        except InputError as error:
            raise InputError(f"{gold} and {path}: {error}") from error

    pairs = paired(predicted)
    _check(pairs, types, roles, match)
    pairs = pairing.select(pairs, types=types, roles=roles, gold_roles=gold_roles)
    totals = matching.tolerant_score(pairs, match)
    parts = report.rates(totals)
    if per_type or (per_type is None and not as_json):
        parts["types"] = report.type_report(pairs, match)
    if intervals:
        parts["intervals"] = significance.intervals(pairs, match=match)
    if against:
        others = pairing.select(paired(against), types=types, roles=roles, gold_roles=gold_roles)
        compared = significance.paired_test(pairs, others, match=match)
        parts["comparison"] = {name: found._asdict() for name, found in compared.items()}
    if curve:
        parts |= report.curve_report(pairs, match)
    if errors or examples is not None:
        parts["errors"] = report.error_report(pairs, 3 if examples is None else examples)
    click.echo(json.dumps(parts) if as_json else tables.render(totals, parts))


def _check(pairs: "list[Pair]", types: list[str] | None, roles: list[str] | None, match: list[str]) -> None:
    """Say so where the scores would not mean what they seem to."""
    from eeqa.formats.labels.respelling import spelling_among

    sides = [[event for pair in pairs for event in pair[side].events] for side in (0, 1)]
    for kind, asked, (right, guessed) in (
        ("event type", types, [{event.type for event in side} for side in sides]),
        ("role", roles, [{each.role for event in side for each in event.arguments} for side in sides]),
    ):
        if asked is not None and (right | guessed).isdisjoint(asked):
            raise UnknownNameError.among(kind, ",".join(asked), right | guessed)
        for name in sorted(set(asked or ()) - right - guessed):
            click.echo(f"Neither file has the {kind} {name!r}.", err=True)
        for name in sorted(guessed - right):
            if (other := spelling_among(name, right)) != name:
                click.echo(
                    f"The predicted {kind} {name!r} counts as wrong, though gold has {other!r}. "
                    "`eeqa convert --schema` gives files one spelling.",
                    err=True,
                )
                break
    if not any(gold.events for gold, _ in pairs):
        click.echo("Gold has no events, so every score is 0. Is it the labelled file?", err=True)
    if "coreference" in match and not any(gold.coreference for gold, _ in pairs):
        click.echo("Gold has no coreference chains, so matching by coreference adds nothing.", err=True)

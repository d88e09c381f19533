"""The runs of paper.py by name, and the paper's tables and claims from as many of them as have finished."""

from collections.abc import Iterator
from typing import Any

from result_tables import table

from eeqa.evaluation.scores import Counts

Runs = dict[str, Any]

QUESTIONS = ("", "what is the trigger", "What happened", "trigger", "action", "verb")
TEMPLATES = ("role", "wh", "guideline")
TRIGGER_RUNS = {f"triggers {question or 'empty'}": question for question in QUESTIONS}
ARGUMENT_RUNS = {
    f"{each}{' in trigger' * flag}": (each, flag) for each in TEMPLATES for flag in (False, True)
}
ENSEMBLE = ["wh in trigger", "guideline in trigger"]
BASELINES = {"random names": "Random name", "random labelled": "Random labelled mention"}
# The paper's F1 scores on ACE 2005, in the order of the rows here.
PAPER = {
    2: (70.0, 72.4),
    3: (53.1, 51.8, 53.3),
    4: (25.7, "", 61.9, 64.3, 67.8),
    5: (70.0, 70.1, 70.0, 70.6, 72.0, 72.4),
    6: ("46.7 / 57.0", "50.9 / 62.9", "47.2 / 58.2", "50.9 / 63.9", "49.4 / 61.2", "53.1 / 65.4"),
}


def _best(runs: Runs, names: list[str], measure: str) -> str | None:
    """The best on dev, once all have finished."""
    if not all(name in runs for name in names):
        return None
    return max(names, key=lambda name: Counts(**runs[name]["dev"][measure]).f1)


def best_tagger(runs: Runs) -> str | None:
    return _best(runs, list(TRIGGER_RUNS), "TC")


def _prf(runs: Runs, name: str | None, *measures: str, part: str = "test") -> list[Any]:
    if name not in runs:
        return ["-"] * 3 * len(measures)
    counts = [Counts(**runs[name][part][measure]) for measure in measures]
    return [share for each in counts for share in (each.precision, each.recall, each.f1)]


def _table(number: int, title: str, measures: list[str], rows: list[list[Any]]) -> str:
    header = ["", *(f"{measure} {x}" for measure in measures for x in ("P", "R", "F1")), "F1 in the paper"]
    body = [[*row, str(theirs)] for row, theirs in zip(rows, PAPER[number], strict=True)]
    return f"### Table {number}: {title}\n\n{table(header, body)}"


def report(about: dict[str, Any], runs: Runs) -> str:
    tagger = _best(runs, list(TRIGGER_RUNS)[1:], "TC")
    reader = _best(runs, list(ARGUMENT_RUNS), "AC")
    system = f"{reader} end to end"
    data = "; ".join(f"{split}: {size}" for split, size in about["data"].items())
    seconds = [run["seconds"] for run in runs.values() if "seconds" in run]
    parts = [
        f"{about['base']}, {about['steps']} steps a training, seed {about['seed']}. {data}.\n"
        f"{len(seconds)} trainings, {about['jobs']} at a time, took {sum(seconds):.0f} s added together. "
        f"Chosen on dev: {best_tagger(runs)}; {reader}.\n",
        _table(2, "triggers", ["TI", "TC"], [
            ["No question", *_prf(runs, "triggers empty", "TI", "TC")],
            [f"Best question on dev: {TRIGGER_RUNS.get(tagger or '', '-')}", *_prf(runs, tagger, "TI", "TC")],
        ]),
        _table(3, "arguments, end to end", ["AI", "AC"], [
            [f"Best template on dev: {reader or '-'}", *_prf(runs, system, "AI", "AC")],
            ["Without the dynamic threshold", *_prf(runs, system, "AI", "AC", part="without threshold")],
            ["Ensemble of wh and guideline", *_prf(runs, "ensemble end to end", "AI", "AC")],
        ]),
        _table(4, "unseen roles, gold triggers", ["AC"], [
            *([label, *_prf(runs, name, "AC")] for name, label in BASELINES.items()),
            *([f"{each} in trigger", *_prf(runs, f"unseen {each}", "AC")] for each in TEMPLATES),
        ]),
        _table(5, "trigger questions", ["TC"], [
            [question or "(empty)", *_prf(runs, name, "TC")] for name, question in TRIGGER_RUNS.items()
        ]),
        _table(6, "argument questions, on found and gold triggers", ["AI", "AC", "gold AI", "gold AC"], [
            [name, *_prf(runs, f"{name} end to end", "AI", "AC"), *_prf(runs, name, "AI", "AC")]
            for name in ARGUMENT_RUNS
        ]),
    ]  # fmt: skip
    if system in runs:
        parts.append(f"### Table 7: errors\n\n{_errors(runs[system]['errors'])}")
    claims = list(_claims(runs, tagger, system))
    parts.append(f"### Claims\n\n{table(['The paper says', 'Difference here', 'Held'], claims)}")
    return "\n".join(parts)


def _errors(errors: dict[str, dict[str, int]]) -> str:
    triggers, sentences = _trigger_errors(errors), errors["sentences"]
    return "\n".join(
        table(
            [level, *counts],
            [
                ["Here, %", *(n / max(sum(counts.values()), 1) for n in counts.values())],
                ["Paper, %", *theirs],
            ],
        )
        for level, counts, theirs in (
            ("Trigger errors", triggers, ("46.1", "45.6", "8.3")),
            ("A sentence's arguments", sentences, ("14.5", "17.2", "13.9", "54.4")),
        )
    )


def _trigger_errors(errors: dict[str, dict[str, int]]) -> dict[str, int]:
    """The paper has no boundary errors: there, each is one trigger missing and one spurious."""
    found = errors["triggers"]
    return {kind: found[kind] + found["boundary"] for kind in ("missing", "spurious")} | {
        "wrong type": found["wrong type"]
    }


def _claims(runs: Runs, tagger: str | None, system: str) -> Iterator[list[str]]:
    """Each claim is that some runs beat others on test. It holds if every one of them does."""
    marked = [f"{each} in trigger" for each in TEMPLATES]

    def end_to_end(*names: str) -> list[str]:
        return [f"{name} end to end" for name in names]

    def f1(name: Any, measure: str = "AC", part: str = "test") -> Any:
        return _prf(runs, name, measure, part=part)[2]

    def pairs(better: list[str], worse: list[str]) -> list[tuple[Any, Any]]:
        return list(zip(map(f1, better), map(f1, worse), strict=True))

    unseen = [f"unseen {each}" for each in TEMPLATES]
    others = list(TRIGGER_RUNS)[:-1]
    rival = max((f1(name, "TC") for name in others), key=lambda x: x if isinstance(x, float) else 2)
    comparisons = {
        "A trigger question beats none": [(f1(tagger, "TC"), f1("triggers empty", "TC"))],
        '"verb" is the best trigger question': [(f1("triggers verb", "TC"), rival)],
        '"in trigger" helps role, wh and guideline': pairs(end_to_end(*marked), end_to_end(*TEMPLATES)),
        "The same, on gold triggers": pairs(marked, list(TEMPLATES)),
        "wh beats role, and guideline beats wh": pairs(end_to_end(*marked[1:]), end_to_end(*marked[:2])),
        "The same order, on gold triggers": pairs(marked[1:], marked[:2]),
        "The dynamic threshold raises F1": [(f1(system), f1(system, part="without threshold"))],
        "The ensemble beats both its members": pairs(end_to_end("ensemble") * 2, end_to_end(*ENSEMBLE)),
        "On unseen roles, each template beats a random name": pairs(unseen, ["random names"] * 3),
        "On unseen roles, wh beats role, and guideline beats wh": pairs(unseen[1:], unseen[:2]),
    }
    for claim, scores in comparisons.items():
        if all(isinstance(x, float) for pair in scores for x in pair):
            gains = [100 * (better - worse) for better, worse in scores]
            verdict = "yes" if min(gains) > 0 else "in part" if max(gains) > 0 else "no"
            yield [claim, ", ".join(f"{gain:+.1f}" for gain in gains), verdict]

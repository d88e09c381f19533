"""An evaluation as text for people."""

from collections.abc import Iterable, Iterator

from eeqa.document import Record
from eeqa.evaluation.scores import MEASURES, Counts
from eeqa.formats.terminal import printable

MEANINGS = {
    "TI": "trigger span",
    "TC": "and its type",
    "AI": "argument span and event type",
    "AC": "and its role",
    "AI+": "AI, under the right trigger",
    "AC+": "AC, under the right trigger",
}
LEVELS = {
    "triggers": "Trigger errors",
    "arguments": "Argument errors, in events that were found",
    "sentences": "Arguments per sentence with a gold event",
}
VERDICTS = {True: "Calibrated", False: "Not calibrated", None: "Too few to tell"}
RATES = ("precision", "recall", "f1")


def render(totals: dict[str, Counts], report: Record) -> str:
    return "\n\n".join(_sections(totals, report))


def _sections(totals: dict[str, Counts], report: Record) -> Iterator[str]:
    yield _overall(totals, report.get("intervals"))
    if "types" in report:
        yield _table(
            ["F1 by type", *MEASURES, "Gold", "Predicted"],
            (
                [name, *(_percent(row[each]["f1"]) for each in MEASURES), row["gold"], row["predicted"]]
                for name, row in report["types"].items()
            ),
        )
    if "comparison" in report:
        yield _table(
            ["Gain over the other file", "F1", "95% interval", "p"],
            (
                [name, f"{100 * c['difference']:+.1f}", _interval(c["low"], c["high"]), f"{c['p_value']:.4f}"]
                for name, c in report["comparison"].items()
            ),
        )
    if "curve" in report:
        shown = [(name, rate) for name in ("TC", "AC+") for rate in RATES]
        yield _table(
            ["Threshold", *(f"{name} {rate.capitalize()}" for name, rate in shown)],
            ([row["threshold"], *(_percent(row[m][rate]) for m, rate in shown)] for row in report["curve"]),
        )
    for name, found in report.get("calibration", {}).items():
        yield _calibration(name, found)
    for level, kinds in report.get("errors", {}).items():
        yield _errors(LEVELS[level], kinds)


def _overall(totals: dict[str, Counts], intervals: Record | None) -> str:
    return _table(
        [
            "Measure",
            "Precision",
            "Recall",
            "F1",
            *(["95% interval"] if intervals else []),
            "Gold",
            "Predicted",
        ],
        (
            [
                f"{name:4} {MEANINGS[name]}",
                *(_percent(getattr(counts, rate)) for rate in RATES),
                *([_interval(*intervals[name])] if intervals else []),
                counts.gold,
                counts.predicted,
            ]
            for name, counts in totals.items()
        ),
    )


def _calibration(name: str, found: Record) -> str:
    table = _table(
        [f"Scores of {name}", "Count", "Mean score", "Right"],
        (
            [
                f"{b['low']} to {b['high']}",
                b["predictions"],
                _percent(b["mean_score"]),
                _percent(b["accuracy"]),
            ]
            for b in found["bins"]
        ),
    )
    return (
        f"{table}\n{VERDICTS[found['calibrated']]}: the mean gap is "
        f"{_percent(found['error'])} points; chance alone gives up to {_percent(found['chance_error'])}."
    )


def _errors(title: str, kinds: Record) -> str:
    rows = ([kind, found["count"], _percent(found["share"])] for kind, found in kinds.items())
    lines = [_table([title, "Count", "%"], rows)]
    for kind, found in kinds.items():
        for case in found["examples"] if kind != "exact" else ():
            place = "" if case["document"] is None else f" in {case['document']}"
            lines.append(printable(f"  {kind}{place}: {case['context']}"))
            lines += [printable(f"    {side:9}  {case[side] or '-'}") for side in ("gold", "predicted")]
    return "\n".join(lines)


def _percent(rate: float) -> str:
    return f"{100 * rate:.1f}"


def _interval(low: float, high: float) -> str:
    return f"{_percent(low)} to {_percent(high)}"


def _table(header: list[str], rows: Iterable[list[object]]) -> str:
    """Never wrapped or cut, whatever the terminal's width, so that it can be pasted and searched."""
    cells = [header, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )

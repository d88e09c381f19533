"""The parts of an evaluation as plain data: what `eeqa eval --json` prints, and what its tables show."""

from collections.abc import Collection, Sequence

from eeqa.document import Record
from eeqa.evaluation.curve import calibration, curve
from eeqa.evaluation.matching import tolerant_score
from eeqa.evaluation.mistakes import analyse
from eeqa.evaluation.pairing import Pair, split_by_type
from eeqa.evaluation.scores import Counts


def rates(totals: dict[str, Counts]) -> Record:
    return {name: {"precision": c.precision, "recall": c.recall, "f1": c.f1} for name, c in totals.items()}


def type_report(pairs: Sequence[Pair], match: Collection[str]) -> Record:
    totals = {name: tolerant_score(own, match) for name, own in split_by_type(pairs).items()}
    return {
        name: rates(counts) | {"gold": counts["TC"].gold, "predicted": counts["TC"].predicted}
        for name, counts in totals.items()
    }


def curve_report(pairs: Sequence[Pair], match: Collection[str]) -> Record:
    return {
        "curve": [{"threshold": at} | rates(totals) for at, totals in curve(pairs, match).items()],
        "calibration": {
            name: {
                "calibrated": found.calibrated,
                "error": found.error,
                "chance_error": found.chance_error,
                "bins": [each._asdict() for each in found.bins],
            }
            for name, found in calibration(pairs, match).items()
        },
    }


def error_report(pairs: Sequence[Pair], examples: int) -> Record:
    report: Record = {}
    for level, kinds in analyse(pairs).items():
        total = sum(map(len, kinds.values()))
        report[level] = {
            kind: {
                "count": len(cases),
                "share": len(cases) / max(total, 1),
                # Evenly spread, so that they do not all come from the first document.
                "examples": [
                    case._asdict() for case in cases[:: max(len(cases) // max(examples, 1), 1)][:examples]
                ],
            }
            for kind, cases in kinds.items()
        }
    return report

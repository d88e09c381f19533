"""Measured figures, their marks, and the summary table."""

import platform
from timeit import repeat
from typing import NamedTuple

from eeqa.encoders.onnx import usable_cores

NOISE = 0.1  # a figure fails when it misses its mark by more than this share


def seconds(work, rounds=1):
    return min(repeat(work, number=1, repeat=rounds))


class Row(NamedTuple):
    name: str
    value: str
    mark: str
    verdict: str
    detail: str


class Figures:
    def __init__(self):
        self.rows, self.notes, self.enforced = [], [], True

    def add(self, name, value, unit="x", *, at_least=None, at_most=None, detail=""):
        mark = verdict = ""
        if at_least is not None:
            mark, shortfall = f">= {at_least:g}{unit}", 1 - value / at_least
        elif at_most is not None:
            mark, shortfall = f"<= {at_most:g}{unit}", value / at_most - 1
        if mark and self.enforced:
            verdict = "ok" if shortfall <= 0 else "near" if shortfall <= NOISE else "MISSED"
        digits = 0 if value >= 100 else 1 if value >= 10 else 2
        self.rows.append(Row(name, f"{value:,.{digits}f}{unit}", mark, verdict, detail))

    def table(self):
        if not self.rows:
            return []
        rows = [Row("Figure", "Measured", "Mark", "", "From"), *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return ["", *lines, "", f"{usable_cores()} cores, {platform.machine()}.", *self.notes]

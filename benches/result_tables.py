"""Tables for the docs."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats are shares, and are shown as percentages."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{100 * x:.1f}" if isinstance(x, float) else str(x) for x in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)

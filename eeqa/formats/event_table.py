"""Draw events under their sentences, in columns that line up through a document."""

from itertools import groupby
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from eeqa.document import Document, Event, Range
from eeqa.formats.rows import answers, in_sentences, one_line
from eeqa.formats.terminal import printable

WIDEST = 120  # longer lines are hard to read
ROOMY = 100  # below this, a status may go under its type
NARROW = 72  # below this, roles go under their event rather than beside it
LONGEST_CELL = 300
TRIGGER, TYPE, ROLE, ARGUMENT = "bold magenta", "bold", "cyan", "cyan"
STATUS: dict[str | None, str] = {"negated": "bold red", "other": "yellow"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with a failure; the caller decides


class EventTable:
    def __init__(self, file: IO[str] | None) -> None:
        self.console = _Console(file=file, markup=False, highlight=False, emoji=False)
        self.console.width = min(self.console.width, WIDEST)

    def show(self, document: Document, number: int) -> None:
        count = len(document.events)
        title = self._text(f"Document {number}" if document.id is None else str(document.id), "bold")
        title.truncate(max(10, self.console.width - 20), overflow="ellipsis")
        title = Text.assemble(title, (f"  {count or 'no'} event{'s' * (count != 1)}", "dim"))
        self.console.print(Rule(title, align="left", style="dim"))
        widths = self._widths(document.events)
        for sentence, pairs in groupby(in_sentences(document), key=lambda pair: pair[0]):
            events = [event for _, event in pairs]
            self.console.print()
            self.console.print(self._sentence(document.text, sentence, events))
            self.console.print(Padding(self._events(events, widths), (0, 0, 0, 2), expand=False))
        if count:
            self.console.print()

    def _widths(self, events: list[Event]) -> list[int]:
        """For the type, the trigger and the role. The answers get what is left."""
        kinds = {event.type + _status(event) for event in events}
        if self.console.width < ROOMY:
            kinds = {word for kind in kinds for word in kind.split(" (")} | {"(negated)"}
        columns = (
            (kinds, 0.35),
            ({event.trigger.text for event in events}, 0.15),
            ({argument.role for event in events for argument in event.arguments}, 0.17),
        )
        room = max(self.console.width, NARROW)
        return [min(max(map(cell_len, names), default=1), int(share * room)) for names, share in columns]

    def _sentence(self, text: str, sentence: Range, events: list[Event]) -> Text:
        start, end = sentence
        marks = [(each.phrase or each, ARGUMENT) for event in events for each in event.arguments]
        marks += [(event.trigger, TRIGGER) for event in events]
        styles = [""] * (end - start)
        for span, style in marks:
            for position in range(max(span.start, start), min(span.end, end)):
                styles[position - start] = style
        shown, after_space = Text(), True
        for style, run in groupby(zip(styles, text[start:end], strict=True), key=lambda pair: pair[0]):
            piece = "".join(character for _, character in run)
            lead = " " * (piece[0].isspace() and not after_space)
            words = one_line(piece)
            after_space = piece[-1].isspace()
            shown.append(self._safe(lead + words + " " * bool(words and after_space)), style)
        return shown

    def _events(self, events: list[Event], widths: list[int]) -> Table:
        table = Table.grid(padding=(0, 2))
        narrow = self.console.width < NARROW
        for width in [None] if narrow else [*widths[:2], 4, None]:
            table.add_column(width=width, overflow="fold")
        for event in events:
            kind = Text.assemble(self._text(event.type, TYPE), (_status(event), STATUS.get(event.status, "")))
            score = Text("" if event.score is None else f"{event.score:.2f}", "dim")
            cells = [kind, self._text(event.trigger.text, TRIGGER), score]
            roles = Table.grid(padding=(0, 2))
            roles.add_column(width=widths[2], overflow="fold")
            roles.add_column(overflow="fold")
            for role, values in answers(event).items():
                roles.add_row(self._text(role, ROLE), Text("; ").join(map(self._text, values)))
            if narrow:
                table.add_row(Text("  ").join(cells))
                if roles.row_count:
                    table.add_row(Padding(roles, (0, 0, 0, 2)))
            else:
                table.add_row(*cells, roles if roles.row_count else "")
        return table

    def _text(self, text: str, style: str = "") -> Text:
        return Text(self._safe(one_line(text[:LONGEST_CELL]) + "…" * (len(text) > LONGEST_CELL)), style)

    def _safe(self, text: str) -> str:
        encoding = self.console.encoding
        return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _status(event: Event) -> str:
    """Most events really happened, so only the others are marked."""
    return f" ({event.status})" if event.status in STATUS else ""

"""What every reader is given, what it gives back, and the limits that it keeps."""

from dataclasses import dataclass

from eeqa.errors import InputError
from eeqa.formats.terminal import printable

MAX_TEXT = 50_000_000  # characters in a document's text
MAX_RECORD = 250_000_000  # characters in a line, or in a file that has to be read whole
MAX_NESTING = 100  # lists and objects within each other, in a record


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str = "utf-8-sig"
    text_fields: tuple[str, ...] = ()
    format: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError) as error:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Usual ones are utf-8, utf-16, cp1252 and latin-1."
            ) from error


@dataclass(frozen=True, slots=True)
class BadRecord:
    """Stands in the stream for what could not be read, so that the rest can be finished."""

    place: str  # "file:line", or the file alone
    problem: str

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.problem}")


def too_long(what: str, limit: int) -> str:
    return f"{what} is over the limit of {limit:,} characters; split it into smaller ones"

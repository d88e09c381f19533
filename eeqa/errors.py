"""Errors that a user can act on. The command line prints them as one line, with no traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class EeqaError(Exception):
    """The message names the place, the cause and the remedy."""


class InputError(EeqaError):
    """A file or record cannot be read."""


class SchemaError(EeqaError):
    """A schema or question set is wrong."""


class ModelError(EeqaError):
    """A model is damaged, or cannot honour an option."""


class UnknownNameError(EeqaError):
    @classmethod
    def among(cls, kind: str, name: str, known: Iterable[str]) -> "UnknownNameError":
        return cls(f"Unknown {kind} {name!r}. Choose from: {', '.join(sorted(known)) or '(none)'}.")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones: the nearest, or else the first few."""
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in known}
    if close := get_close_matches(name[:200].lower(), by_lower, n=1, cutoff=0.7):
        return f"Did you mean {by_lower[close[0]]!r}?"
    names = list(by_lower.values())
    return f"Choose from: {', '.join(names[:12]) or '(none)'}{', ...' if names[12:] else '.'}"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EeqaError(
            f"{purpose} needs {error.name}. Install the '{extra}' extra: "
            f"pip install '.[{extra}]' in the eeqa checkout."
        ) from error

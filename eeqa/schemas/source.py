"""A schema's or question set's text, and the problems found in it, each with its line."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from eeqa import registry
from eeqa.errors import SchemaError

MOST_CHARACTERS = 4_000_000
MOST_DEPTH = 16  # of keys and brackets: tomllib recurses on brackets, and is quadratic in a dotted key
MOST_PROBLEMS = 20

Key = tuple[str, ...]

# Closing quotes are optional, so that an unclosed string is passed once, not once for each quote in it.
_TOKEN = re.compile(
    r'''"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?"""
    r"|#[^\n]*|[\w-]+|[][{}=,.\n]"
)
_SYNTAX_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


def locate(kind: str, wanted: str | Path, folder: Path = Path()) -> Path:
    """The file that a registered name or a path stands for. A name wins over a file of the same name."""
    if isinstance(wanted, Path) or "/" in wanted or wanted.lower().endswith((".toml", ".csv")):
        return folder / wanted
    with suppress(OSError):
        if wanted and (folder / wanted).exists() and wanted not in registry.components(kind):
            return folder / wanted
    return registry.find(kind, wanted)


def quoted(text: str) -> str:
    """A user's text as a message may show it: short, and with control characters escaped."""
    return repr(text[:60] + "..." * (len(text) > 60))


@dataclass
class Source:
    label: str
    text: str
    lines: dict[Key, int] = field(default_factory=dict)
    problems: list[tuple[int, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.text) > MOST_CHARACTERS:
            raise SchemaError(f"{self.label} has over {MOST_CHARACTERS:,} characters. Split or shorten it.")

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open(encoding="utf-8-sig") as file:
                return cls(str(path), file.read(MOST_CHARACTERS + 1))
        except UnicodeDecodeError as error:
            raise SchemaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise SchemaError(f"Cannot read {path}: {cause}. Check the path.") from error

    def table(self) -> dict[str, Any]:
        """Parse the text as TOML, and learn the line of each key."""
        for key, depth, line in _keys(self.text):
            if depth > MOST_DEPTH:
                self.stop(line, f"This nests over {MOST_DEPTH} levels deep. Check the brackets and dots.")
            self.lines.setdefault(key, line)
        try:
            return tomllib.loads(self.text)
        except ValueError as error:
            place = _SYNTAX_PLACE.search(str(error))
            line = int(place[1]) if place and place[1] else self.text.rstrip().count("\n") + 1
            cause = _SYNTAX_PLACE.sub("", str(error))[:200]
            shown = quoted(self.text.split("\n", line)[line - 1].rstrip("\r"))
            self.stop(line, f"{shown} is not valid TOML: {cause}. {_syntax_remedy(cause)}")

    def line(self, key: Key) -> int:
        return next((self.lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self.lines), 1)

    def report(self, place: Key | int, message: str) -> None:
        self.problems.append((place if isinstance(place, int) else self.line(place), message))
        if len(self.problems) >= MOST_PROBLEMS:
            raise self._error(f"\nStopped after {MOST_PROBLEMS} problems.")

    def stop(self, place: Key | int, message: str) -> NoReturn:
        self.report(place, message)
        raise self._error()

    def raise_problems(self) -> None:
        if self.problems:
            raise self._error()

    def _error(self, ending: str = "") -> SchemaError:
        problems = (f"{self.label}:{line}: {message}" for line, message in sorted(self.problems))
        return SchemaError("\n".join(problems) + ending)


def _syntax_remedy(cause: str) -> str:
    if cause.startswith(("Cannot", "Duplicate")):
        return 'Define each type, role and key once, and put a name with a dot in quotes: "Life.Die".'
    return (
        'Write key = "text" with straight quotes and plain spaces, close every quote and bracket, '
        "and put quotes around a name with spaces or accents."
    )


def _keys(text: str) -> Iterator[tuple[Key, int, int]]:
    """Each key and opening bracket, with its depth and line. tomllib tells no positions."""
    table: Key = ()
    key: Key = ()
    opened: list[tuple[str, Key]] = []  # the brackets around a value, each with the key that it belongs to
    line, wants_name, in_value, in_header = 1, True, False, False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n" and not opened:
            key, wants_name, in_value, in_header = table, True, False, False
        elif token == "[" and not in_value:
            key, in_header = (), True
        elif token == "]" and in_header:
            table = key
        elif token in ("[", "{"):
            opened.append((token, key))
            wants_name, in_value = token == "{", token == "["
            yield key, len(opened), line
        elif token == "," and opened:
            bracket, key = opened[-1]
            wants_name, in_value = bracket == "{", bracket == "["
        elif token in ("]", "}") and opened:
            key, wants_name, in_value = opened.pop()[1], False, True
        elif token == "=":
            wants_name, in_value = False, True
        elif token == ".":
            wants_name = not in_value
        elif wants_name and token[0] not in "#\n,]}":
            key, wants_name = (*key, _name(token)), False
            yield key, len(key), line
        line += token.count("\n")


def _name(token: str) -> str:
    if "\\" in token:
        with suppress(ValueError):
            return tomllib.loads(f"name = {token}")["name"]
    return token[1:-1] if token[0] in "\"'" else token

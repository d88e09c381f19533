"""Write a first schema from labelled documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from eeqa.document import Argument, Document
from eeqa.errors import InputError
from eeqa.questions.strategies import WH_WORDS
from eeqa.schema import EventType, Role, Schema, plain_words

TRIGGERS = 6  # examples for each type

# What a role's name says of its kind: its last word, or for times and places its first too.
_KIND_NAMES = {
    "time": re.compile("time|date|day|year|when|deadline"),
    "place": re.compile("place|location|where|origin|destination|venue|site|city|country|region|address"),
    "person": re.compile(
        "person|people|who|agent|victim|patient|recipient|defendant|plaintiff|participant|beneficiary|org"
        "|organi[sz]ation|company|firm|author|suspect|candidate|client|entity|party|authority|authorities|judge"
    ),
}
_DOER = re.compile(r"\w{3,}(?:er|or|ee|ist)s?")
_NO_DOER = re.compile(
    r"(?:number|(?:dis)?order|gender|manner|matter|other|answer|container|parameter|identifier|trigger|weather"
    r"|disaster|water|power|offer|transfer|merger|computer|server|factor|sector|vector|error|colou?r|behaviou?r"
    r"|degree|\w*list)s?"
)
# What an argument's own words say.
_KIND_TEXTS = {
    "time": re.compile(
        r"\b(?:(?<!-)(?:19|20)\d\d|\w+day|tomorrow|tonight|ago|morning|evening"
        r"|(?:last|next|this) (?:week|month|year)"
        r"|january|february|march|april|june|july|august|september|october|november|december)\b",
        re.IGNORECASE,
    ),
    "person": re.compile(
        r"\b(?:he|she|him|her|i|we|you|who|mrs?|dr|(?:wo)?m[ae]n|people|police|patients?|child|children)\b",
        re.IGNORECASE,
    ),
}
_DETERMINER = re.compile(r"(?:the|an?|his|her|its|their|this|these) ", re.IGNORECASE)


@dataclass
class _Seen:
    triggers: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    hints: Counter[tuple[str, str]] = field(default_factory=Counter)  # by role and kind


def draft_schema(documents: Iterable[Document], name: str = "drafted") -> Schema:
    """Every type and role in the labels, with common triggers and guessed kinds and questions."""
    seen: defaultdict[str, _Seen] = defaultdict(_Seen)
    shapes: Counter[str] = Counter()
    for document in documents:
        for event in document.events:
            tally = seen[event.type]
            words = event.trigger.text.lower().split()
            if len(words) <= 4 and len(event.trigger.text) <= 40 and any(map(str.isalnum, "".join(words))):
                tally.triggers[" ".join(words)] += 1
            for argument in event.arguments:
                tally.roles[argument.role] += 1
                tally.hints.update((argument.role, kind) for kind in _hints(argument, document.text))
                shapes[_shape(argument)] += 1
    if not seen:
        raise InputError("The documents have no events to draft a schema from. Give a labelled file.")
    # Heads or phrases is a convention of the whole corpus, which a rare type's few labels would misjudge.
    spans = "head" if shapes and shapes["head"] >= 0.88 * shapes.total() else "phrase"
    return Schema(name, {each: _event_type(each, seen[each], spans) for each in sorted(seen)})


def _shape(argument: Argument) -> str:
    is_short = len(argument.text.split()) <= 3 and not _DETERMINER.match(argument.text)
    is_inside_phrase = argument.phrase is not None and len(argument.phrase.text) > len(argument.text)
    return "head" if is_short or is_inside_phrase else "phrase"


def _hints(argument: Argument, text: str) -> list[str]:
    if len(argument.text.split()) > 6:  # a clause mentions people and times without being one
        return []
    kinds = [kind for kind, pattern in _KIND_TEXTS.items() if pattern.search(argument.text)]
    follows_in = text.endswith((" in ", " near "), 0, argument.start)
    return kinds or ["place"] * (follows_in and argument.text[:1].isupper())


def _event_type(name: str, seen: _Seen, spans: str) -> EventType:
    subject = plain_words(name.rpartition(".")[2] or name).removesuffix(" event") + " event"
    roles = []
    for role in _commonest(seen.roles):
        kind = _kind(role, seen)
        roles.append(Role(role, _question(plain_words(role), kind, subject), kind))
    description = f"{'An' if subject[0] in 'aeio' else 'A'} {subject}"
    if parts := [plain_words(role.name) for role in roles if role.kind not in ("time", "place")]:
        description += f", with its {', '.join(parts[:4])}"
    return EventType(
        name, f"{description}.", tuple(_commonest(seen.triggers)[:TRIGGERS]), tuple(roles), spans
    )


def _commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda item: (-counts[item], item))


def _kind(role: str, seen: _Seen) -> str:
    words = plain_words(role).split() or [""]
    if words[0] in ("number", "count"):
        return "other"
    for kind, pattern in _KIND_NAMES.items():
        if pattern.fullmatch(words[-1]) or (kind != "person" and pattern.fullmatch(words[0])):
            return kind
    if _DOER.fullmatch(words[-1]) and not _NO_DOER.fullmatch(words[-1]):
        return "person"
    # Few people are called by a word that shows it, so fewer hints are enough.
    for kind, share in (("time", 0.6), ("place", 0.5), ("person", 0.3)):
        if seen.hints[role, kind] >= share * seen.roles[role]:
            return kind
    return "other"


def _question(role: str, kind: str, subject: str) -> str:
    if role in ("time", "when", "place", "where"):
        return f"{WH_WORDS[kind]} did the {subject} happen?"
    return f"{WH_WORDS[kind]} is the {role} in the {subject}?"

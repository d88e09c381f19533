"""What a schema file may hold. Each fault is reported to the source, with its remedy."""

from collections.abc import Collection
from typing import Any

from eeqa.errors import suggestion
from eeqa.questions.packed import MOST_WORDS
from eeqa.schema import KINDS, SPAN_STYLES
from eeqa.schemas.source import Key, Source, quoted
from eeqa.text.words import split_words

MOST_TYPES = 2_000
MOST_ROLES = 64
MOST_NAME_CHARACTERS = 200
MOST_DESCRIPTION_WORDS = MOST_WORDS - 10  # the type's name is read with it

TOP_KEYS = ("name", "extends", "spans", "events")
TYPE_KEYS = ("description", "triggers", "spans", "roles")
ROLE_KEYS = ("question", "kind")


def check_schema(source: Source, table: dict[str, Any]) -> None:
    check_keys(source, (), table, TOP_KEYS)
    for name in table.keys() & {"name", "extends"}:
        _is_text(source, (name,), table[name])
    _check_choice(source, ("spans",), table, SPAN_STYLES)
    for name, entry in event_entries(source, table).items():
        key = ("events", name)
        _check_name(source, key)
        check_keys(source, key, entry, TYPE_KEYS)
        _check_words(source, (*key, "description"), entry.get("description", ""), MOST_DESCRIPTION_WORDS)
        _check_triggers(source, (*key, "triggers"), entry.get("triggers", []))
        _check_choice(source, (*key, "spans"), entry, SPAN_STYLES)
        check_roles(source, (*key, "roles"), entry.get("roles", {}))


def event_entries(source: Source, table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The entries under `events` that are tables, as all should be."""
    events = table.get("events", {})
    if not isinstance(events, dict):
        source.stop(("events",), "events must hold a table for each type. Start each with [events.NAME].")
    if len(events) > MOST_TYPES:
        source.stop(("events",), f"There are over {MOST_TYPES:,} event types. Split the schema.")
    for name, entry in events.items():
        if not isinstance(entry, dict):
            source.report(("events", name), f"{quoted(name)} must be a table. Start it with [events.NAME].")
    return {name: entry for name, entry in events.items() if isinstance(entry, dict)}


def check_keys(source: Source, parent: Key, table: dict[str, Any], known: Collection[str]) -> None:
    for name in (name for name in table if name not in known):
        remedy = suggestion(name, known)
        if parent and name in ("name", "extends"):
            remedy = "If it is meant for the whole file, move it above the first [table]."
        elif name in TYPE_KEYS and not parent:
            remedy = "Put it in a type, below [events.NAME]."
        elif parent and not remedy.startswith("Did"):
            if (isinstance(table[name], dict) and table[name].keys() & {*known}) or len(parent) == 4:
                dotted = quoted(f"{parent[-1]}.{name}")
                remedy += f" If the name is {dotted}, put it in quotes, since it has a dot."
            elif len(parent) == 2:
                remedy += " A role goes below [events.NAME.roles]."
        source.report((*parent, name), f"Unknown key {quoted(name)}. {remedy}")


def check_roles(source: Source, key: Key, roles: Any) -> None:
    if not isinstance(roles, dict):
        source.report(key, 'roles must be a table: [events.NAME.roles], then lines of Role = "Question?"')
        return
    for name, role in roles.items():
        place = (*key, name)
        _check_name(source, place)
        if isinstance(role, dict):
            check_keys(source, place, role, ROLE_KEYS)
            check_question(source, (*place, "question"), role.get("question", ""))
            _check_choice(source, (*place, "kind"), role, KINDS)
        elif isinstance(role, str):
            check_question(source, place, role)
        else:
            example = '{ question = "...", kind = "person" }'
            remedy = "Move it above [events.NAME.roles]." if name == "triggers" else f"Or write {example}."
            source.report(place, f"The role {quoted(name)} must be one question, in quotes. {remedy}")


def check_question(source: Source, place: Key | int, question: Any) -> None:
    _check_words(source, place, question, MOST_WORDS, "question")


def _check_words(source: Source, place: Key | int, text: Any, most: int, what: str = "description") -> None:
    if not isinstance(text, str):
        source.report(place, f'The {what} must be text. Write it in quotes: "...".')
    elif (count := len(split_words(text))) > most:
        problem = f"The {what} has {count:,} words and punctuation marks, and the model reads {most}."
        source.report(place, f"{problem} Shorten it.")
    elif text and not count:
        source.report(place, f"The {what} has no words. Write some, or leave it out.")


def _check_triggers(source: Source, key: Key, triggers: Any) -> None:
    if not isinstance(triggers, list) or not all(isinstance(each, str) for each in triggers):
        source.report(key, 'triggers must be a list of words or phrases, such as ["recall", "take back"].')
        return
    counts = [len(split_words(each)) for each in triggers]
    if not all(counts):
        source.report(key, "One of the triggers has no words. Remove it.")
    elif (total := sum(counts) + len(counts)) > MOST_WORDS:
        problem = f"The triggers have {total:,} words and separators, and the model reads {MOST_WORDS}."
        source.report(key, f"{problem} Keep the most typical: it finds others by their meaning.")


def _check_name(source: Source, key: Key) -> None:
    name = key[-1]
    if not name.strip() or not name.isprintable() or len(name) > MOST_NAME_CHARACTERS:
        remedy = f"Use 1 to {MOST_NAME_CHARACTERS} visible characters."
        source.report(key, f"{quoted(name)} cannot be a name. {remedy}")


def _check_choice(source: Source, key: Key, table: dict[str, Any], choices: tuple[str, ...]) -> None:
    if key[-1] in table and _is_text(source, key, value := table[key[-1]]) and value not in choices:
        source.report(key, f"{key[-1]} cannot be {quoted(value)}. Choose from: {', '.join(choices)}.")


def _is_text(source: Source, key: Key, value: Any) -> bool:
    if not isinstance(value, str):
        source.report(key, f'{key[-1]} must be text. Write {key[-1]} = "...".')
    return isinstance(value, str)

"""The three ways in which Du and Cardie word a role's question."""

from eeqa.schema import EventType, Role, plain_words

WH_WORDS = {"person": "Who", "place": "Where", "time": "When", "other": "What"}


def role_question(event_type: EventType, role: Role) -> str:
    return plain_words(role.name)


def wh_question(event_type: EventType, role: Role) -> str:
    return f"{WH_WORDS[role.kind]} is the {plain_words(role.name)}?"


def guideline_question(event_type: EventType, role: Role) -> str:
    return role.question or wh_question(event_type, role)

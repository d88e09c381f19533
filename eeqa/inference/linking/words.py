"""The word lists of words.toml, as sets and look-ups."""

import tomllib
from pathlib import Path

_TABLE = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def _words(*lists: str) -> frozenset[str]:
    return frozenset(word for name in lists for word in _TABLE[name].split())


STOP = _words("stop")
TITLES = _words("titles", "male_titles", "female_titles")
FIRST_NAMES = _words("male_names", "female_names")
COUNTRIES, PEOPLES = _words("countries"), _words("peoples")
COMPANY_ENDINGS, PLACE_STARTS = _words("company_endings"), _words("place_starts")
PLACE_WORDS = _words("before_places")

PRONOUNS = dict.fromkeys(("he", "him", "his", "himself"), "male") | dict.fromkeys(
    ("she", "her", "hers", "herself"), "female"
)
GENDERS = {
    word: gender
    for gender in ("male", "female")
    for word in _words(gender, f"{gender}_titles", f"{gender}_names")
}
# What a common noun names: a person, company, body, country, place or thing.
KINDS = dict.fromkeys(TITLES | _words("male", "female"), "person") | {
    word: kind for kind in ("person", "company", "body", "country", "place", "thing") for word in _words(kind)
}

"""Rules for "the company" and for "Acme said it", of which the scorer's training data has too few."""

import re

from eeqa.inference.linking.mentions import PREPOSITIONS, Mention
from eeqa.inference.linking.referents import Referent

REACH = 3  # sentences
_SAID_IT = re.compile(
    r"(?: ?\([^()]{1,30}\)| ?,[^,]{1,70},|\.)?"
    r" (?:\w+ )?(?:said|says|announced|confirmed|denied|admitted|added)"
    r"(?: (?:on )?\w+day)?(?: that)? "
)
_ACTS = re.compile(
    r"(?:\.|,[^,]{1,70},| \([^()]{1,30}\))?"
    r" (?:has|had|is|was|will|said|says|[a-z]+ed|[a-z]+ought|sold)\b"
)


def speaker_of_it(text: str, position: int, earlier: list[Mention]) -> Referent | None:
    for mention in reversed(earlier[-3:]):
        if mention.before not in PREPOSITIONS and _SAID_IT.fullmatch(text, mention.end, position):
            return mention.referent if mention.referent.kind in (None, "company", "body", "country") else None
    return None


def the_company(text: str, sentence: int, earlier: list[Mention]) -> Referent | None:
    """The one company named lately, or else the one name that has acted lately and may be a company's."""
    lately = [each for each in earlier if sentence - each.sentence <= REACH]
    known = {each.referent for each in lately if each.referent.kind == "company"}
    acting = {
        each.referent
        for each in lately
        if each.referent.kind == "company" or (each.referent.kind is None and " " not in each.referent.name)
        if each.before in ("", "said", "that", "but") or each.before.endswith(",") or each.referent.kind
        if each.before not in PREPOSITIONS and _ACTS.match(text, each.end)
    }
    if len(choices := acting or known) != 1:
        return None
    chosen = choices.pop()
    rivals = (each.referent for each in lately if each.referent.kind in (None, "company"))
    return chosen if all(rival is chosen or rival.count < max(chosen.count, 2) for rival in rivals) else None

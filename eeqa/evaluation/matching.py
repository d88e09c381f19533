"""Scores that forgive an argument's exact span. Triggers stay exact, and one answer is right only once."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Collection, Iterable

from eeqa.document import Document, Range
from eeqa.errors import UnknownNameError
from eeqa.evaluation.pairing import Pair
from eeqa.evaluation.scores import MEASURES, Counts, items
from eeqa.text.words import word_ranges

RULES = ("exact", "head", "phrase", "coreference")
# What follows one of these in an English noun phrase only modifies its head.
_AFTER_HEAD = frozenset(
    "about against among at between by during for from in including into near of on over to under with "  # noqa: SIM905
    "without that which who whom whose where , ; (".split()
)


def head_word(text: str, start: int, end: int) -> Range:
    """The last word before any preposition, relative clause or comma: "men" in "two men from Rome"."""
    head = None
    for first, last in word_ranges(text, start, end):
        joined = text[first - 1 : first].strip() and text[last : last + 1].strip()  # 1,000 or man-of-war
        if head and not joined and text[first:last].lower() in _AFTER_HEAD:
            break
        if text[first].isalnum() and text[first - 1 : last] not in ("'s", "’s"):
            head = first, last
    return head or (start, end)


class Spans:
    """Ranges, to be searched by overlap."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self.ranges = sorted(set(ranges))
        self.longest = max((end - start for start, end in self.ranges), default=0)

    def overlapping(self, start: int, end: int) -> list[Range]:
        first, last = (bisect_left(self.ranges, (at,)) for at in (start - self.longest, end))
        return [span for span in self.ranges[first:last] if span[1] > start]


class Matcher:
    """Says which predictions are right for one gold document."""

    def __init__(self, gold: Document, rules: Collection[str] = ()) -> None:
        for name in sorted(set(rules).difference(RULES)):
            raise UnknownNameError.among("way to match", name, RULES)
        self.gold = gold
        self.rules = set(rules) - {"exact"}
        self.phrases = {
            (each.start, each.end): (each.phrase.start, each.phrase.end)
            for event in gold.events
            for each in event.arguments
            if each.phrase
        }
        chains = gold.coreference if "coreference" in rules else None
        self.chains = {mention: chain for chain in chains or () for mention in chain}

    def counts(self, predicted: Document, measure: str) -> Counts:
        right, guessed = items(self.gold.events, measure), items(predicted.events, measure)
        return Counts(len(self.correct(right, guessed, measure)), len(guessed), len(right))

    def correct(self, right: set[tuple], guessed: set[tuple], measure: str) -> set[tuple]:
        """The guessed items that get credit."""
        if not self.rules or measure in ("TI", "TC"):
            return right & guessed
        groups: dict[tuple, list[Range]] = defaultdict(list)
        for kind, trigger, start, end, role in guessed:
            groups[kind, trigger, role].append((start, end))
        spans = {key: Spans(ranges) for key, ranges in groups.items()}
        choices = {
            (kind, trigger, start, end, role): [
                (kind, trigger, *span, role)
                for span in self._accepted((start, end), spans[kind, trigger, role])
            ]
            for kind, trigger, start, end, role in sorted(right)
            if (kind, trigger, role) in spans
        }
        return _largest_matching(choices, {item: item for item in right & guessed})

    def _accepted(self, answer: Range, guesses: Spans) -> list[Range]:
        text, found = self.gold.text, []
        for mention in dict.fromkeys([answer, *self.chains.get(answer, ())]):
            first, last = self.phrases.get(mention, mention)
            for start, end in guesses.overlapping(min(first, mention[0]), max(last, mention[1])):
                nested = (start <= mention[0] and mention[1] <= end) or (first <= start and end <= last)
                if (
                    (start, end) == mention
                    or ("phrase" in self.rules and nested)
                    or ("head" in self.rules and head_word(text, start, end) == head_word(text, *mention))
                ):
                    found.append((start, end))
        return found


def _largest_matching(choices: dict[tuple, list[tuple]], owners: dict[tuple, tuple]) -> set[tuple]:
    """Give as many gold items as possible a guess of their own, by augmenting paths from `owners`."""
    held = {answer: guess for guess, answer in owners.items()}
    for root in [answer for answer in choices if answer not in held]:
        reached_from: dict[tuple, tuple] = {}
        queue, free = deque([root]), None
        while queue and free is None:
            answer = queue.popleft()
            for guess in choices[answer]:
                if guess not in reached_from:
                    reached_from[guess] = answer
                    if guess not in owners:
                        free = guess
                        break
                    queue.append(owners[guess])
        while free is not None:
            answer = owners[free] = reached_from[free]
            held[answer], free = free, held.get(answer)
    return set(owners)


def document_counts(pairs: Iterable[Pair], match: Collection[str] = ()) -> list[list[Counts]]:
    """For each document, the counts of each measure."""
    matchers = ((Matcher(gold, match), predicted) for gold, predicted in pairs)
    return [[matcher.counts(predicted, name) for name in MEASURES] for matcher, predicted in matchers]


def tolerant_score(pairs: Iterable[Pair], match: Collection[str] = ()) -> dict[str, Counts]:
    """Like scores.score, but an argument is also right by any of the rules in `match`."""
    rows = document_counts(pairs, match)
    return {name: sum((row[n] for row in rows), Counts()) for n, name in enumerate(MEASURES)}

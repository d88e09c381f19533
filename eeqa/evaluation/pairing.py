"""Decide what is compared: which prediction belongs to which gold document, and which labels count."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from os.path import commonprefix

from eeqa.document import Document
from eeqa.errors import InputError

Pair = tuple[Document, Document]  # gold, then predicted


def pair_documents(
    gold: Sequence[Document], predicted: Sequence[Document], *, subset: bool = False
) -> list[Pair]:
    """Each gold document with its prediction, in gold's order. With `subset`, other predictions may exist.

    Offsets only mean the same in the same text, so texts decide. Ids tell equal texts apart.
    """
    if not gold:
        raise InputError("The gold file has no documents.")
    partners: dict[int, int] = {}
    keys: list[Callable[[Document], Hashable]] = [lambda d: (str(d.id), d.text), lambda d: d.text]
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for n in _without(len(predicted), partners.values()):
            waiting[key(predicted[n])].append(n)
        for n in _without(len(gold), partners):
            if queue := waiting.get(key(gold[n])):
                partners[n] = queue.popleft()
    missing, surplus = _without(len(gold), partners), _without(len(predicted), partners.values())
    if missing:
        raise InputError(
            f"The documents do not match: {len(missing)} of gold's {len(gold)} have no prediction. "
            + _why_missing(gold, missing[0], [predicted[n] for n in surplus])
        )
    if surplus and not subset:
        raise InputError(
            f"The documents do not match: {len(surplus)} of the {len(predicted)} predicted are not in gold, "
            f"or are repeated. The first is {_name(predicted, surplus[0])}. "
            "Add --subset to score only the documents that gold has."
        )
    return [(document, predicted[partners[n]]) for n, document in enumerate(gold)]


def _without(count: int, taken: Iterable[int]) -> list[int]:
    return sorted(set(range(count)).difference(taken))


def _name(documents: Sequence[Document], n: int) -> str:
    return f"number {n + 1}" if documents[n].id is None else repr(documents[n].id)


def _why_missing(gold: Sequence[Document], n: int, others: list[Document]) -> str:
    text = gold[n].text
    for other in others:
        if other.id is not None and str(other.id) == str(gold[n].id):
            at = len(commonprefix([text, other.text]))  # noqa: RUF071 (these are no paths)
            return (
                f"The two texts of {_name(gold, n)} differ at character {at}: "
                f"{text[at : at + 20]!r} in gold, {other.text[at : at + 20]!r} in the predictions. "
                "Predict from the gold file's own text."
            )
    return f"The first is {_name(gold, n)}. Give gold first, and predictions for all of its documents second."


def select(
    pairs: Sequence[Pair],
    *,
    types: Collection[str] | None = None,
    roles: Collection[str] | None = None,
    gold_roles: bool = False,
) -> list[Pair]:
    """The pairs with only these types and roles; with `gold_roles`, only the combinations that gold uses."""
    gold_events = [event for gold, _ in pairs for event in gold.events]
    used_types = {event.type for event in gold_events}
    used_roles = {(event.type, argument.role) for event in gold_events for argument in event.arguments}

    def type_counts(name: str) -> bool:
        return (types is None or name in types) and (not gold_roles or name in used_types)

    def role_counts(type_name: str, name: str) -> bool:
        return (roles is None or name in roles) and (not gold_roles or (type_name, name) in used_roles)

    def narrowed(document: Document) -> Document:
        events = [
            replace(event, arguments=[each for each in event.arguments if role_counts(event.type, each.role)])
            for event in document.events
            if type_counts(event.type)
        ]
        return replace(document, events=events)

    return [(narrowed(gold), narrowed(predicted)) for gold, predicted in pairs]


def split_by_type(pairs: Iterable[Pair]) -> dict[str, list[Pair]]:
    """For each event type, the pairs that have it, with only its events."""
    found: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        for name in {event.type for document in pair for event in document.events}:
            gold, predicted = (replace(d, events=[e for e in d.events if e.type == name]) for d in pair)
            found[name].append((gold, predicted))
    return dict(sorted(found.items()))

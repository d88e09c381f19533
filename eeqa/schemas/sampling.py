"""Pick sentences to label, and a random test sample, in one pass and in bounded memory."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from eeqa.document import Document, Event, Range, Span
from eeqa.draft import Candidate, Draft
from eeqa.extractor import Extractor
from eeqa.text.sentences import split_sentences
from eeqa.text.words import split_words

REPEAT_DISCOUNT = 0.3  # of a sentence's worth, for each better one with the same trigger word


@dataclass
class Sample:
    to_label: list[Document]  # with the model's guesses
    test: list[Document]  # with none, since a labeller tends to agree with what is filled in
    counts: dict[str, int]  # sentences picked for each type


class _Sentence(NamedTuple):
    key: bytes  # the same for sentences with the same words, and otherwise random
    document: Document


class _Pick(NamedTuple):
    sentence: _Sentence
    event: Event  # what it was picked for, which may be below the threshold


def sample(
    extractor: Extractor,
    documents: Iterable[Document],
    *,
    per_type: int = 10,
    test_size: int = 100,
    seed: int = 0,
    exclude: Iterable[Document] = (),
) -> Sample:
    """No sentence is in both samples, in one twice, or in `exclude`. The test gets half at most."""
    excluded = {
        _key(each.text[start:end], seed)
        for each in exclude
        for start, end in each.sentences or [(0, len(each.text)), *split_sentences(each.text)]
    }
    drawn: dict[bytes, Document] = {}
    pools: defaultdict[str, list[_Pick]] = defaultdict(list)
    room = 4 * per_type + test_size  # some picks will be lost to the test sample and to other types
    for draft in extractor.drafts(documents):
        for sentence, candidates in _sentences(draft, seed):
            if sentence.key in excluded:
                continue
            drawn.setdefault(*sentence)
            if len(drawn) > 4 * test_size:
                drawn = dict(sorted(drawn.items())[: 2 * test_size])
            for candidate in candidates:
                pool = pools[candidate.event.type]
                pool.append(_Pick(sentence, candidate.event))
                if len(pool) > 2 * room:
                    pool[:] = _ranked(pool)[:room]
    test = dict(sorted(drawn.items())[: min(test_size, len(drawn) // 2)])
    taken, picks = set(test), []
    for name in sorted(pools, key=lambda name: (len(pools[name]), name)):  # rare types choose first
        best = _ranked([pick for pick in pools[name] if pick.sentence.key not in taken])[:per_type]
        taken.update(pick.sentence.key for pick in best)
        picks += best
    picks.sort(key=lambda pick: pick.event.type)
    counts = Counter(pick.event.type for pick in picks)
    blank = [replace(document, events=[]) for document in test.values()]
    names = [name for name in extractor.schema.types if extractor.types is None or name in extractor.types]
    return Sample(list(_guessed(extractor, picks)), blank, {name: counts[name] for name in names})


def _key(text: str, seed: int) -> bytes:
    words = " ".join(word for word in split_words(text.casefold()) if word[0].isalnum())
    return blake2b(f"{seed} {words}".encode(), digest_size=8).digest()


def _sentences(draft: Draft, seed: int) -> Iterator[tuple[_Sentence, list[Candidate]]]:
    """Each sentence as a document of its own, with its candidates' offsets moved to match."""
    inside: defaultdict[Range, list[Candidate]] = defaultdict(list)
    for candidate in draft.candidates:
        event, trigger = candidate.event, candidate.event.trigger
        index = bisect_right(draft.sentences, trigger.start, key=lambda sentence: sentence[0]) - 1
        start, end = draft.sentences[index]
        if start <= trigger.start and trigger.end <= end:
            moved = Span(trigger.text, trigger.start - start, trigger.end - start)
            inside[start, end].append(Candidate(Event(event.type, moved, score=event.score), candidate.kept))
    source = draft.document
    for start, end in draft.sentences:
        text = source.text[start:end]
        if any(map(str.isalpha, text)):
            key, candidates = _key(text, seed), inside[start, end]
            meta = (source.meta or {}) | {"sample": {"document": source.id, "start": start}}
            kept = [candidate.event for candidate in candidates if candidate.kept]
            document = Document(text, key.hex(), meta, [(0, len(text))], events=kept)
            yield _Sentence(key, document), candidates


def _ranked(pool: list[_Pick]) -> list[_Pick]:
    """One pick per sentence, best first: likely events that the model is unsure of, with varied triggers."""
    best: dict[bytes, _Pick] = {}
    for pick in sorted(pool, key=lambda pick: (-_worth(pick.event), pick.sentence.key)):
        best.setdefault(pick.sentence.key, pick)
    repeats: Counter[str] = Counter()
    worth = {}
    for key, pick in best.items():
        word = pick.event.trigger.text.casefold()
        worth[key] = _worth(pick.event) * REPEAT_DISCOUNT ** repeats[word]
        repeats[word] += 1
    return [best[key] for key in sorted(best, key=lambda key: -worth[key])]


def _worth(event: Event) -> float:
    """Highest near 0.75. A sure event still teaches its arguments, so it beats a long shot."""
    score = event.score or 0.0
    return score * (0.5 + (1 - score) ** 0.5)


def _guessed(extractor: Extractor, picks: list[_Pick]) -> Iterator[Document]:
    """Ask each sentence's questions again: now within it alone, and about the doubtful event too."""
    asked = [replace(p.sentence.document, events=[*p.sentence.document.events, p.event]) for p in picks]
    answered = replace(extractor, gold_triggers=True).pipe(asked)
    for before, after in zip(asked, answered, strict=True):
        scores = {(event.type, event.trigger.start): event.score for event in before.events}
        for event in after.events:
            event.score = scores.get((event.type, event.trigger.start))
        yield after

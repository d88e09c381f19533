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
                    pool[:] = [pick for _, pick in _ranked(pool)[:room]]
    test = dict(sorted(drawn.items())[: min(test_size, len(drawn) // 2)])
    picks = _share_out(pools.values(), set(test), per_type)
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
    for candidate in _contenders(draft.candidates):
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


def _contenders(candidates: list[Candidate]) -> Iterator[Candidate]:
    """All but those whose trigger is at least twice as likely to be of another type."""
    best: dict[int, float] = {}
    for candidate in sorted(candidates, key=lambda candidate: -(candidate.event.score or 0)):
        score = candidate.event.score or 0
        if 2 * score > best.setdefault(candidate.event.trigger.start, score) or candidate.kept:
            yield candidate


def _share_out(pools: Iterable[list[_Pick]], taken: set[bytes], per_type: int) -> list[_Pick]:
    """Give each sentence that is not taken to the type for which it is worth most, while that has room."""
    free = ([pick for pick in pool if pick.sentence.key not in taken] for pool in pools)
    ranked = [each for pool in free for each in _ranked(pool)]
    chosen: defaultdict[str, list[_Pick]] = defaultdict(list)
    for _, pick in sorted(ranked, key=lambda each: -each[0]):
        if pick.sentence.key not in taken and len(chosen[pick.event.type]) < per_type:
            taken.add(pick.sentence.key)
            chosen[pick.event.type].append(pick)
    return [pick for name in sorted(chosen) for pick in chosen[name]]


def _ranked(pool: list[_Pick]) -> list[tuple[float, _Pick]]:
    """One pick per sentence with its worth, best first. A repeated trigger word is worth less."""
    best: dict[bytes, tuple[float, _Pick]] = {}
    repeats: Counter[str] = Counter()
    for pick in sorted(pool, key=lambda pick: (-_worth(pick.event), pick.sentence.key)):
        if pick.sentence.key not in best:
            word = pick.event.trigger.text.casefold()
            best[pick.sentence.key] = _worth(pick.event) * REPEAT_DISCOUNT ** repeats[word], pick
            repeats[word] += 1
    return sorted(best.values(), key=lambda each: -each[0])


def _worth(event: Event) -> float:
    """Highest for a likely event that the model is unsure of. A sure one still teaches arguments."""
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

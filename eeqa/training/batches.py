"""One training step's inputs and targets for the packed layout."""

import random
from dataclasses import dataclass

import numpy as np

from eeqa.document import STATUSES
from eeqa.questions.packed import Prompt, present, question_prompt, stack, trigger_marks, type_prompt
from eeqa.schema import SPAN_STYLES
from eeqa.text.pieces import Pieces, Vocabulary
from eeqa.training.corpora import Corpus
from eeqa.training.examples import Example, GoldEvent
from eeqa.training.recipe import Recipe
from eeqa.training.wording import Wording

Batch = dict[str, np.ndarray]
TypeKey = tuple[str, str]  # a source's schema, and a type in it

IGNORED = -100
PAD_TO = 8  # fewer distinct shapes, so that the maths libraries reuse their plans


@dataclass
class BatchBuilder:
    vocabulary: Vocabulary
    wording: Wording
    recipe: Recipe

    def __call__(self, examples: list[Example], rng: random.Random) -> Batch:
        pieces = [self.vocabulary.encode(example.window.words) for example in examples]
        ids = stack([each.ids for each in pieces], PAD_TO)
        batch = {
            "ids": ids,
            "mask": present([len(each.ids) for each in pieces], ids.shape[1]),
            "first": stack([each.first for each in pieces], PAD_TO),
            "last": stack([each.last for each in pieces], PAD_TO),
        }
        batch |= self._triggers(examples, batch["first"].shape[1], rng)
        return batch | self._arguments(examples, pieces, batch, rng)

    def _choose_types(self, examples: list[Example], rng: random.Random) -> dict[TypeKey, Corpus]:
        """The types that occur, and a sample of the others that the texts were labelled for."""
        limit = self.recipe.types_per_batch
        occurring: dict[TypeKey, Corpus] = {}
        offered: dict[TypeKey, Corpus] = {}
        for example in (example for example in examples if example.types):
            corpus, names = example.corpus, example.types
            occurring.update({(corpus.source.schema, event.type): corpus for event in example.events})
            some = names if len(names) <= limit else rng.sample(names, 2)
            offered.update({(corpus.source.schema, name): corpus for name in some})
        absent = [key for key in offered if key not in occurring]
        room = min(max(limit - len(occurring), limit // 3), len(absent))
        return occurring | {key: offered[key] for key in rng.sample(absent, room)}

    def _triggers(self, examples: list[Example], words: int, rng: random.Random) -> Batch:
        types = self._choose_types(examples, rng)
        if not types:
            return {}
        columns = {key: column for column, key in enumerate(types)}
        targets = np.zeros((len(examples), words, len(types)), np.float32)
        sureness = np.zeros((len(examples), len(types)), np.float32)  # that an unmarked word is no trigger
        elsewhere = [corpus.source.elsewhere for corpus in types.values()]
        owned = np.zeros((len(examples), words), np.float32)
        joins = np.full((len(examples), words), IGNORED, np.float32)
        for row, example in enumerate(examples):
            if not example.types:
                continue
            source, core = example.corpus.source, example.window.core
            sureness[row] = elsewhere
            sureness[
                row, [columns[k] for name in example.types if (k := (source.schema, name)) in columns]
            ] = source.unmarked
            owned[row, core.start : core.stop] = 1
            for event in example.events:
                first, last = event.words
                targets[row, first : last + 1, columns[source.schema, event.type]] = 1
                joins[row, first : min(last + 2, len(example.window.words))] = 0
                joins[row, first + 1 : last + 1] = 1
        worded = [self.wording.event_type(corpus, name, rng) for (_, name), corpus in types.items()]
        prompts = _prompts("type", [type_prompt(kind, self.vocabulary) for kind in worded])
        return prompts | {"trigger_targets": targets, "sureness": sureness, "owned": owned, "joins": joins}

    def _arguments(
        self, examples: list[Example], pieces: list[Pieces], batch: Batch, rng: random.Random
    ) -> Batch:
        events: list[tuple[int, GoldEvent]] = []
        for row, example in enumerate(examples):
            askable = [e for e in example.events if e.answers or e.status]
            events += [
                (row, e) for e in rng.sample(askable, min(len(askable), self.recipe.events_per_window))
            ]
        if not events:
            return {}
        numbers: dict[str, int] = {}
        asked, styles, answers = [], [], []
        phrases = np.full((len(events), 2, batch["first"].shape[1]), IGNORED)
        for n, (row, event) in enumerate(events):
            questions = self.wording.questions(examples[row].corpus, event, rng) or {"": ""}
            asked.append(np.array([numbers.setdefault(q, len(numbers)) for q in questions.values()]))
            style, use_phrases = self.wording.span_style(examples[row].corpus, event, rng)
            styles.append(SPAN_STYLES.index(style))
            for slot, role in enumerate(questions):
                for answer in event.answers.get(role, []):
                    answers.append(
                        (n, slot, *(answer.phrase if use_phrases and answer.phrase else answer.words))
                    )
                    if answer.phrase and style == "head":
                        phrases[n, (0, 1), answer.words] = answer.phrase
        return _prompts("question", [question_prompt(question, self.vocabulary) for question in numbers]) | {
            "rows": np.array([row for row, _ in events]),
            "marks": stack([trigger_marks(pieces[row], *event.words) for row, event in events], PAD_TO),
            "asked": stack(asked),
            "asked_mask": present([len(each) for each in asked], max(map(len, asked))),
            "styles": np.array(styles),
            "answers": np.array(answers, np.int64).reshape(-1, 4),
            "phrases": phrases,
            "statuses": np.array([STATUSES.index(e.status) if e.status else IGNORED for _, e in events]),
        }


def _prompts(kind: str, prompts: list[Prompt]) -> Batch:
    ids = stack([prompt.ids for prompt in prompts])
    return {
        f"{kind}_ids": ids,
        f"{kind}_mask": present([len(prompt.ids) for prompt in prompts], ids.shape[1]),
        f"{kind}_pools": stack([prompt.pools for prompt in prompts]),
    }

"""How a type and its questions are worded in one training step."""

import random
from dataclasses import dataclass, replace

from eeqa.protocols import QuestionStrategy
from eeqa.schema import EventType, Role
from eeqa.training.corpora import Corpus
from eeqa.training.examples import GoldEvent


@dataclass
class Wording:
    """With `reword`, the text varies from step to step, so that only its meaning can be learnt."""

    strategies: list[QuestionStrategy]
    reword: bool

    def event_type(self, corpus: Corpus, name: str, rng: random.Random) -> EventType:
        kind = corpus.schema.types[name]
        if not self.reword or rng.random() < 0.2:
            return kind
        descriptions = [kind.description, *corpus.wordings.get(name, {}).get("descriptions", [])]
        count = min(rng.choice((0, 1, 2, 3, 3, 3, 3, 4, 5)), len(kind.triggers))
        return replace(
            kind,
            name=name if rng.random() < 0.9 else "event",
            description=rng.choice(descriptions) if rng.random() < 0.93 or not count else "",
            triggers=tuple(rng.sample(kind.triggers, count)),
        )

    def questions(self, corpus: Corpus, event: GoldEvent, rng: random.Random) -> dict[str, str]:
        """The roles to ask about, each with its question."""
        roles = list(event.answers)
        if self.reword and roles and rng.random() < 0.2:
            roles = rng.sample(roles, rng.randint(1, len(roles)))
        if corpus.source.natural_questions:
            return {role: role for role in roles}
        kind = corpus.schema.types[event.type]
        # The first strategy is the model's default, and gets most of the practice.
        strategy = self.strategies[0] if rng.random() < 0.7 else rng.choice(self.strategies)
        others = corpus.wordings.get(event.type, {}).get("roles", {})

        def worded(role: Role) -> Role:
            if role.name in others and rng.random() < 0.5:
                return replace(role, question=rng.choice(others[role.name]))
            return role

        return {role.name: strategy(kind, worded(role)) for role in kind.roles if role.name in roles}

    def span_style(self, corpus: Corpus, event: GoldEvent, rng: random.Random) -> tuple[str, bool]:
        """The style to ask for, and whether phrases then stand in for the labelled heads."""
        if corpus.source.natural_questions:
            return "phrase", False
        style = corpus.schema.types[event.type].spans
        answers = [answer for found in event.answers.values() for answer in found]
        if (
            self.reword
            and style == "head"
            and answers
            and all(a.phrase for a in answers)
            and rng.random() < 0.15
        ):
            return "phrase", True
        return style, False

"""A strategy that names the event in each question, and an inferencer that keeps one role for a span."""

from collections.abc import Callable

import eeqa
from eeqa.draft import Answer, Draft
from eeqa.protocols import Inferencer, QuestionStrategy
from eeqa.schema import EventType, Role, plain_words


class InContext:
    """Starts the schema's own question with its type: "Recall: Who is recalling the product?"."""

    def __init__(self) -> None:
        self.guideline = eeqa.find_component("question_strategies", "guideline")()

    def __call__(self, event_type: EventType, role: Role) -> str:
        return f"{plain_words(event_type.name).capitalize()}: {self.guideline(event_type, role)}"


class OneRole:
    """Where the same words answer several of an event's questions, keeps the best-scoring role."""

    def revise_triggers(self, draft: Draft) -> None:
        pass

    def revise_arguments(self, draft: Draft) -> None:
        for candidate in draft.candidates:
            kept = [answer for answer in candidate.answers if answer.kept]
            best: dict[tuple[int, int], Answer] = {}
            for answer in sorted(kept, key=lambda answer: -(answer.argument.score or 0)):
                winner = best.setdefault((answer.argument.start, answer.argument.end), answer)
                if winner is not answer:
                    answer.kept = False
                    evidence = winner.argument.evidence = winner.argument.evidence or {"rule": "one-role"}
                    evidence.setdefault("dropped", []).append(answer.argument.role)


@eeqa.hookimpl
def eeqa_question_strategies() -> dict[str, Callable[[], QuestionStrategy]]:
    return {"in-context": InContext}


@eeqa.hookimpl
def eeqa_inferencers() -> dict[str, Callable[[dict | None], Inferencer]]:
    return {"one-role": lambda state: OneRole()}

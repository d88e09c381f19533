from collections.abc import Callable
from typing import Any

from eeqa.hookspecs import hookimpl
from eeqa.questions.strategies import guideline_question, role_question, wh_question


@hookimpl
def eeqa_question_strategies() -> dict[str, Callable[[], Any]]:
    return {"role": lambda: role_question, "wh": lambda: wh_question, "guideline": lambda: guideline_question}

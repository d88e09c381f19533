from collections.abc import Callable
from typing import Any

from eeqa.decoding.reference import PythonDecoder
from eeqa.decoding.rust import RustDecoder
from eeqa.hookspecs import hookimpl


@hookimpl
def eeqa_span_decoders() -> dict[str, Callable[[], Any]]:
    return {"rust": RustDecoder, "python": PythonDecoder}

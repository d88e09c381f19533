"""Find components by name, among the built-in ones and the installed plugins."""

from functools import cache
from importlib import import_module
from typing import Any

import pluggy

from eeqa.errors import UnknownNameError
from eeqa.hookspecs import Hooks

KINDS = {
    "schemas": "schema",
    "templates": "question set",
    "question_strategies": "strategy",
    "encoders": "encoder",
    "span_decoders": "decoder",
    "inferencers": "inferencer",
    "formats": "format",
}
BUILT_IN = ("schemas", "questions", "encoders", "decoding", "inference", "formats")


@cache
def components(kind: str) -> dict[str, Any]:
    manager = pluggy.PluginManager("eeqa")
    manager.add_hookspecs(Hooks)
    for package in BUILT_IN:
        manager.register(import_module(f"eeqa.{package}.plugin"))
    return {name: item for offer in getattr(manager.hook, f"eeqa_{kind}")() for name, item in offer.items()}


def find(kind: str, name: str) -> Any:
    if name not in components(kind):
        raise UnknownNameError.among(KINDS[kind], name, components(kind))
    return components(kind)[name]

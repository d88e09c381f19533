"""Find components by name, among the built-in ones and the installed plugins.

A name goes to whoever offers it first: built-ins, then plugins in order of name. A plugin's faults are
recorded for `eeqa plugins`, and stop nothing else.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any

import pluggy

from eeqa.errors import UnknownNameError, suggestion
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
HOOKS = {f"eeqa_{kind}": kind for kind in KINDS}
BUILT_IN = ("schemas", "questions", "encoders", "decoding", "inference", "formats", "formats.labels")


@dataclass
class Plugin:
    name: str
    origin: str  # the package that it came in
    offers: dict[str, dict[str, Any]] = field(default_factory=lambda: {kind: {} for kind in KINDS})
    problems: list[str] = field(default_factory=list)


def find(kind: str, name: str) -> Any:
    """The component with this name. `kind` is a hook's name without "eeqa_"."""
    # Built-in names cannot be taken, so looking one up never waits for a plugin's imports.
    offers = built_in(kind) if name in built_in(kind) else components(kind)
    if name in offers:
        return offers[name]
    message = str(UnknownNameError.among(KINDS[kind], name, offers))
    if broken := [plugin.name for plugin in _installed() if plugin.problems]:
        message += f" Some plugins have problems ({', '.join(broken)}): see `eeqa plugins`."
    raise UnknownNameError(message)


find_component = find  # its name in `eeqa`, for plugins that build on another component


def components(kind: str) -> dict[str, Any]:
    added = {name: item for plugin in _installed() for name, item in plugin.offers[kind].items()}
    return built_in(kind) | added


def plugins() -> list[Plugin]:
    """The built-ins, then every installed plugin, working or not."""
    return [Plugin("built-in", "eeqa", {kind: built_in(kind) for kind in KINDS}), *_installed()]


@cache
def built_in(kind: str) -> dict[str, Any]:
    manager = _manager(*(import_module(f"eeqa.{package}.plugin") for package in BUILT_IN))
    offers = reversed(getattr(manager.hook, f"eeqa_{kind}")())  # pluggy calls the last registered first
    return {name: item for offer in offers for name, item in offer.items()}


# Filled as plugins load, so that one which looks a component up meanwhile does not start the loading again.
_loaded: list[Plugin] | None = None
_LOADING = RLock()


def _installed() -> list[Plugin]:
    global _loaded
    with _LOADING:
        if _loaded is None:
            from importlib.metadata import entry_points

            _loaded = []
            for entry in sorted(entry_points(group="eeqa"), key=lambda entry: (entry.name, entry.value)):
                origin = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
                plugin = Plugin(entry.name, origin)
                with _contained(plugin, f"{entry.value} failed to load"):
                    _collect(plugin, entry.load())
                _loaded.append(plugin)
        return _loaded


def _manager(*modules: object) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("eeqa")
    manager.add_hookspecs(Hooks)
    for module in modules:
        manager.register(module)
    return manager


@contextmanager
def _contained(plugin: Plugin, what: str) -> Iterator[None]:
    """Run a plugin's code so that it can neither end the program nor print among the results."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        plugin.problems.append(f"{what}: {type(error).__name__}: {' '.join(str(error).split())}")


def _collect(plugin: Plugin, module: object) -> None:
    # A manager of its own, so that one plugin's failing hook cannot cut short another's.
    hooks = {caller.name: caller for caller in _manager(module).get_hookcallers(module) or []}
    for name in sorted(HOOKS.keys() & dir(module) - hooks.keys()):
        plugin.problems.append(f"{name} is not marked as a hook. Put @eeqa.hookimpl above it.")
    for name, caller in hooks.items():
        if name in HOOKS:
            with _contained(plugin, f"{name} failed"):
                _accept(plugin, HOOKS[name], caller())
        else:
            plugin.problems.append(f"{name} is not a hook. {suggestion(name, HOOKS)}")
    if not hooks and not plugin.problems:
        plugin.problems.append("It has no hooks. Mark its functions with @eeqa.hookimpl.")


def _accept(plugin: Plugin, kind: str, results: list[Any]) -> None:
    if not results or not all(isinstance(offer, Mapping) for offer in results):
        raise TypeError("a hook must return a dict, by name")
    for name, item in (pair for offer in results for pair in offer.items()):
        label = f"The {KINDS[kind]} {name!r}"
        if name in components(kind):
            owner = next(other for other in plugins() if name in other.offers[kind])
            plugin.problems.append(f"{label} is left out: {owner.name} has taken that name. Choose another.")
            continue
        with _contained(plugin, f"{label} is left out"):
            plugin.offers[kind][name] = _checked(kind, name, item)


def _checked(kind: str, name: object, item: Any) -> Any:
    if not isinstance(name, str):
        raise TypeError("its name must be a string")
    if kind in ("schemas", "templates"):
        if not Path(item).is_file():
            raise FileNotFoundError(f"{item} is not a file; check that the package ships it")
        return Path(item)
    if not callable(item):
        raise TypeError("it must be a factory: a class, or a function that builds the component")
    # Every format is asked for its extensions whenever a file is read, so a bad one would stop all reading.
    if kind == "formats" and not isinstance(item().extensions, tuple):
        raise TypeError('its extensions must be a tuple, such as (".txt",)')
    return item

"""The changeable things within a value of a user's, and putting them back as they were."""

import contextlib
import functools
import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from numbers import Number
from types import CellType, ModuleType, NoneType, SimpleNamespace
from typing import Any

import mesa
import numpy as np

from ..agents import State
from ..agents.base.learner import BaseLearner
from ..engine.compiler.sources import PACKAGE
from .uses import ITEM

_MACHINERY = ("base", "state", "rulebook", "tabulation", "mistakes", "hooks", "learning.q_table", "learning.values")
_CONSTANTS = (NoneType, Number, str, bytes, range, tuple, frozenset, Enum, State, np.generic, logging.Logger)
_CONTAINERS = (list, tuple, set, frozenset, deque)
_READING_METHODS = {ITEM, "get", "keys", "values", "items", "index", "count", "copy", "item", "tolist", "shape"}
_READING_METHODS |= {"sum", "mean", "min", "max", "argmin", "argmax", "any", "all"}


@functools.lru_cache(256)
def is_behaviour(module: str) -> bool:
    """A user's module, or one of those in `agents/` that a user may have edited."""
    package = module.partition(".")[0]
    if package == PACKAGE:
        machinery = tuple(f"{PACKAGE}.agents.{each}" for each in _MACHINERY)
        return module.startswith(f"{PACKAGE}.agents.") and not module.startswith(machinery)
    return package not in sys.stdlib_module_names | {"mesa", "numpy", "pandas", "scipy", "sklearn", "numba", "torch"}


def can_change(value: Any) -> bool:
    """In place. The agents, the learner, classes and modules do not count: their attributes are followed by name."""
    if isinstance(value, (*_CONSTANTS, type, ModuleType, mesa.Agent, mesa.Model, BaseLearner)):
        return False
    module = type(value).__module__
    return is_behaviour(module) or not (callable(value) or module.startswith(f"{PACKAGE}."))


def attributes_of(value: Any) -> dict[str, Any]:
    """Of an object of a user's own."""
    is_own = isinstance(value, SimpleNamespace) or is_behaviour(type(value).__module__)
    return getattr(value, "__dict__", {}) if is_own and can_change(value) else {}


def _items_of(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, np.ndarray):
        return [value] if value.ndim > 1 else []  # a row is a view
    return list(value) if isinstance(value, _CONTAINERS) else []


def contents(values: Iterable[Any]) -> dict[int, Any]:
    """All that can change in these, at any depth, by id."""
    seen, pending = {}, list(values)
    while pending:
        value = pending.pop()
        if type(value) not in (int, float, str, State) and id(value) not in seen:
            seen[id(value)] = value
            pending += [*_items_of(value), *attributes_of(value).values()]
    return {key: value for key, value in seen.items() if can_change(value)}


def parts_at(value: Any, path: tuple[str, ...]) -> list[Any]:
    """What a path of attributes and items may lead to. A method that is not known may change its whole object."""
    if not path:
        return [value]
    if path[0] in attributes_of(value):
        return parts_at(attributes_of(value)[path[0]], path[1:])
    if isinstance(value, np.ndarray) and path[0] in _READING_METHODS - {ITEM}:
        return []
    if path[0] in _READING_METHODS and isinstance(value, (*_CONTAINERS, dict, np.ndarray)):
        return [part for item in _items_of(value) for part in parts_at(item, path[1:])]
    return [value]


@contextlib.contextmanager
def put_back(slots: Iterable[tuple[Any, str]], values: Iterable[Any]) -> Iterator[None]:
    """A slot is a class, a closure's cell or a module's globals, with a name in it. Values are restored in place."""
    undo = [_slot_restorer(*slot) for slot in slots] + [_restorer(value) for value in contents(values).values()]
    try:
        yield
    finally:
        for restore in undo:
            restore()


def _slot_restorer(holder: Any, name: str) -> Callable[[], Any]:
    if isinstance(holder, CellType):
        return functools.partial(setattr, holder, "cell_contents", holder.cell_contents)
    if isinstance(holder, dict):
        return functools.partial(holder.update, {name: holder[name]}) if name in holder else lambda: holder.pop(name, 0)
    if name in vars(holder):
        return functools.partial(setattr, holder, name, vars(holder)[name])
    return lambda: name in vars(holder) and delattr(holder, name)


def _restorer(value: Any) -> Callable[[], None]:
    if not isinstance(value, np.ndarray | list | deque | set | dict):
        value = attributes_of(value)
    saved: Any = value.copy()

    def restore() -> None:
        if isinstance(value, np.ndarray):
            if value.flags.writeable:
                value[...] = saved
        elif len(value) != len(saved) or list(map(id, _items_of(value))) != list(map(id, _items_of(saved))):
            value.clear()
            (value.extend if isinstance(value, list | deque) else value.update)(saved)

    return restore

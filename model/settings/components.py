"""From a setting's value (a name, `file.py:Name` or an object) to the part itself, and back to text."""

import inspect
from typing import Any

from ... import agents
from ...agents.learning import schedules
from ...agents.mistakes import mistake_in
from ...agents.rulebook import Rulebook
from ...engine.errors import SmartcabError
from .checks import Part, Parts, is_reference
from .declarations import LEARNERS, Declared
from .user_files import load

IN_PYTHON = " (given in Python)"


def _kind(settings: Declared, name: str) -> Any:
    return settings.declared()[name].metadata["kind"]


def _resolve(kind: Part, value: Any) -> Any:
    if is_reference(value):
        return load(value)
    if not isinstance(value, str) or isinstance(kind, Parts):
        return value
    return getattr(agents if kind.base else schedules, kind.names[value])


def class_for(settings: Declared, name: str) -> type:
    kind = _kind(settings, name)
    part = _resolve(kind, getattr(settings, name))
    if not (isinstance(part, type) and issubclass(part, getattr(agents, kind.base))):
        raise SmartcabError(f"{name} must be a subclass of smartcab.agents.{kind.base}, not {part!r}.")
    return part


def instance_for(settings: Declared, name: str) -> Any:
    kind = _kind(settings, name)
    part = _resolve(kind, getattr(settings, name))
    if isinstance(part, getattr(agents, kind.base)):
        return part
    cls = class_for(settings, name)
    try:
        if cls.__init__ is not object.__init__:
            inspect.signature(cls).bind()
    except TypeError:
        raise mistake_in(cls.__init__, f"takes arguments: give them defaults, or pass an object as {name}") from None
    return cls()


def learns(settings: Any) -> bool:
    """Whether its learner does. The taxi's always does."""
    learner = _resolve(LEARNERS, getattr(settings, "learner", "q"))
    return getattr(learner, "learns", True)


def schedule_for(settings: Declared, name: str) -> Any:
    part = _resolve(_kind(settings, name), getattr(settings, name))
    if not (isinstance(part, schedules.Schedule) or callable(part)):
        raise SmartcabError(f"{name} must be a name or a function of the trial's number, not {part!r}.")
    return part


def features_for(settings: Any) -> list[Any]:
    features = [_resolve(_kind(settings, "features"), feature) for feature in settings.features]
    for given, feature in zip(settings.features, features, strict=True):
        if not (callable(feature) or (isinstance(given, str) and feature is given)):
            raise SmartcabError(f"features must be names or functions of the state, not {feature!r}.")
    return features


def describe(settings: Declared) -> dict[str, Any]:
    """The settings as plain values, fit for JSON. An object is described; it cannot be rebuilt from this."""
    return {name: label(_kind(settings, name), getattr(settings, name)) for name in settings.declared()}


def label(kind: Any, value: Any) -> Any:
    if isinstance(kind, Parts) and isinstance(value, tuple):
        return ",".join(label(kind, item) for item in value)
    if not isinstance(kind, Part) or value is None or isinstance(value, str):
        return value
    if isinstance(value, Rulebook):
        return value.label
    named = value if hasattr(value, "__qualname__") else type(value)
    if kind.base and (named is value or not vars(value)):
        for stock_name, class_name in kind.names.items():
            if named is getattr(agents, class_name):
                return stock_name
    return named.__qualname__ + IN_PYTHON


def is_code(label: Any) -> bool:
    """Whether a value from `describe` stands for a user's code."""
    return isinstance(label, str) and (".py:" in label.lower() or IN_PYTHON in label)

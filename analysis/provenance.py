"""What a model's cab really runs under, and what its learner says, as plain values fit for saving."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..agents import Learner, RuleSet
from ..model import Settings, SmartcabModel
from ..model.settings import components
from ..model.settings.declarations import RULES
from .rule_names import has_own_time_penalty, name_rules


def dummies_rules(rules: RuleSet) -> str | None:
    """The rules that these give the other cars, if they differ. A saved table of rules does not say so."""
    theirs = rules.for_dummies()
    return None if theirs is rules else components.label(RULES, theirs)


def settings_of(model: SmartcabModel) -> dict[str, Any]:
    """A model's settings as plain values, with the parts that its cab really has."""
    cab, settings = model.cab, components.describe(model.settings)
    for name in ("rules", "planner", "learner"):
        if (part := getattr(cab, name)) is not model.cab_parts[name]:  # the cab's class brought its own
            settings[name] = components.label(Settings.declared()[name].metadata["kind"], part)
    if settings["dummy_rules"] is None and settings["rules"] != rules_name_of(model):
        settings["dummy_rules"] = dummies_rules(cab.rules)
    return settings


def rules_name_of(model: SmartcabModel) -> str:
    """What the model's cab is judged by, named by its table."""
    return name_rules(model.cab.rulebook, has_own_time_penalty(model.cab.rules))


def lessons_of(learner: Learner) -> list[str]:
    """What `explain()` returns, as sentences. It is a user's code, and may return anything."""
    said: Any = learner.explain()
    if isinstance(said, np.ndarray):
        said = said.tolist()
    if said is None:
        return []
    if isinstance(said, Mapping):
        return [f"{key}: {value}" for key, value in said.items()]
    return [str(lesson) for lesson in said] if isinstance(said, Iterable) and not isinstance(said, str) else [str(said)]

"""Starting a model from a saved policy, for `train` and `evaluate`. No flag may quietly throw the policy away."""

from typing import Any

import numpy as np

from ..analysis import Policy, load_policy
from ..analysis.unsaved import notes_on_reopening
from ..engine.errors import SmartcabError
from ..model import Settings, SmartcabModel
from ..model.settings import components
from ..model.settings.checks import is_reference
from ..model.settings.declarations import DRIVERS


def is_driver(policy: str) -> bool:
    """Whether this POLICY argument names a driver, and not a file to open."""
    return policy in DRIVERS or is_reference(policy)


def open_policy(path: str, given: dict[str, Any], features: Any) -> Policy:
    """Judged by the rules that the run will have."""
    policy = load_policy(path, _chosen(given, "rules"), features)
    if components.is_code(policy.settings.get("cab_class")) and components.is_code(given.get("cab_class")):
        # A part that the cab's class brings comes back with that class, and needs no flag of its own.
        cab_class = components.class_for(Settings(cab_class=given["cab_class"]), "cab_class")
        for name in ("planner", "learner"):
            if name not in given and components.is_code(policy.settings.get(name)) and hasattr(cab_class, name):
                policy.settings[name] = Settings.stock_name(name)
    return policy


def refuse_driver(given: dict[str, Any]) -> None:
    """A driver does not act on what was learned."""
    learner = _chosen(given, "learner")
    if learner is not None and not components.instance_for(Settings(learner=learner), "learner").learns:
        flag = f"--learner {learner}" if "learner" in given else f"--preset {given['preset']}"
        raise SmartcabError(f"{flag} is a driver that does not learn, so it has no use for a policy: drop one of them.")


def model_from(policy: Policy, settings: dict[str, Any], given: dict[str, Any]) -> SmartcabModel:
    """A model whose cab starts from this policy."""
    model = SmartcabModel(**settings, typed=given.keys(), policy=policy.q_table)
    saved, started = policy.q_table.by_state()[0], model.cab.q_table.by_state()[0]
    if not np.array_equal(saved, started[: len(saved)]):
        raise SmartcabError(
            f"--learner {settings.get('learner')} writes over the Q-table as it starts, so the policy would be lost."
        )
    policy.notes += notes_on_reopening(policy, model)
    for note in policy.notes:
        print(note)
    return model


def _chosen(given: dict[str, Any], name: str) -> Any:
    return given.get(name, Settings.presets.get(given.get("preset", ""), {}).get(name))

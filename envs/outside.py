"""Grading and auditing a policy that was trained outside."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..agents import Action, QTable
from ..analysis import summarize
from ..engine.errors import SmartcabError
from ..model import SmartcabModel
from .city import build_city
from .single import checked_action

OutsidePolicy = ArrayLike | Callable[[int], Any]


def as_q_table(policy: OutsidePolicy, **settings: Any) -> QTable:
    """From Q-values by [observation, action], or a function from an observation to an action.

    `settings` are those of the environment that it was trained in.
    """
    table = build_city(settings, 0).cab.q_table
    if callable(policy):
        policy = np.eye(len(Action))[[checked_action(policy(row)) for row in range(len(table.values))]]
    try:
        values = np.asarray(policy, float)
    except (TypeError, ValueError):
        raise SmartcabError(f"The policy must be an array or a function, not a {type(policy).__name__}.") from None
    if values.shape != table.values.shape or not np.isfinite(values).all():
        raise SmartcabError(f"The policy must be finite numbers of the shape {table.values.shape}, not {values.shape}.")
    table.values[:] = values
    return table


def grade(
    policy: OutsidePolicy, test_trials: int | None = None, seed: int | None = None, **settings: Any
) -> dict[str, Any]:
    """The grades and the audit's counts, as `smartcab evaluate --json` gives them."""
    table = as_q_table(policy, **settings)
    model = SmartcabModel(policy=table, learner="q", train_trials=0, test_trials=test_trials, rng=seed, **settings)
    model.run_model()
    return summarize(model)

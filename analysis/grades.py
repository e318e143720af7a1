"""What the test trials show."""

from collections.abc import Mapping
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ..model import SmartcabModel
from ..model.collector import OUTCOME_COLUMNS
from ..model.grading import reliability_grade, safety_grade
from ..model.settings.declarations import ORIGINAL_WORLD
from .audits import audit_summary

Trials = pd.DataFrame | Mapping[str, Any]

REFERENCE_TRIALS = 10_000
_REFERENCE_AGENT_TRIALS = 1_500_000  # what a reference run may cost: agents times trials


def grade_trials(trials: Trials, complete: bool = True) -> dict[str, Any]:
    """The grades and figures of the test trials. With none, or in a run cut short, the grades are None."""
    testing = np.asarray(trials["testing"], bool)
    tests = int(testing.sum())
    total = {name: np.asarray(trials[name])[testing].sum().item() for name in ("on_time", "ticks", "reward")}
    outcomes = [int(np.asarray(trials[name])[testing].sum()) for name in OUTCOME_COLUMNS]
    graded = complete and tests
    return {
        "train_trials": len(testing) - tests,
        "test_trials": tests,
        "safety": safety_grade(outcomes, tests) if graded else None,
        "reliability": reliability_grade(total["on_time"], tests) if graded else None,
        "on_time_rate": total["on_time"] / tests if tests else None,
        "ticks_per_trial": total["ticks"] / tests if tests else None,
        "reward_per_tick": total["reward"] / total["ticks"] if total["ticks"] else None,
        **dict(zip(OUTCOME_COLUMNS, outcomes, strict=True)),
    }


def summarize(model: SmartcabModel) -> dict[str, Any]:
    """A run in one row: what `--json` prints and `SmartcabExperiment` collects."""
    return {
        "seed": model.seed,
        **grade_trials(model.trial_table, model.complete),
        **audit_summary(model.cab.q_table, model.cab.rulebook, model.choices()),
        "ticks": model.ticks,
        "seconds": model.seconds,
    }


def on_time_interval(rate: float, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact (Clopper-Pearson) interval for a rate seen over this many trials."""
    hits, tail = round(rate * trials), (1 - confidence) / 2
    low = betaincinv(hits, trials - hits + 1, tail) if hits else 0
    high = betaincinv(hits + 1, trials - hits, 1 - tail) if hits < trials else 1
    return float(low), float(high)


def optimal_on_time(model: SmartcabModel | None = None, stop: Event | None = None) -> dict[str, Any] | None:
    """The `optimal` driver's `on_time_rate` and `test_trials` in this model's city, or in the original's.

    None if `stop` is set before it has finished.
    """
    if model is None:
        original = {**ORIGINAL_WORLD, "test_trials": REFERENCE_TRIALS // 10}
        references = [SmartcabModel(learner="optimal", rng=seed, **original) for seed in range(10)]
    else:
        slow = {"dummies", "lights"} & set(model.in_python)
        affordable = 0 if slow else _REFERENCE_AGENT_TRIALS // len(model.agents)
        trials = min(REFERENCE_TRIALS, max(model.test_trials, affordable, 1))
        world = model.settings.world | {"cab_class": None, "rules": model.cab.rules, "planner": model.cab.planner}
        references = [SmartcabModel(learner="optimal", rng=model.seed, test_trials=trials, **world)]
    for reference in references:
        if any(stop and stop.is_set() for _ in reference.slices()):
            return None
    on_time = np.concatenate([reference.trial_table["on_time"] for reference in references])
    return {"on_time_rate": on_time.mean().item(), "test_trials": len(on_time)}

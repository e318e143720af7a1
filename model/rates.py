"""Epsilon and alpha for each training trial, and so how long training lasts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..agents.learning.schedules import POWER, Schedule
from ..agents.tabulation import ask
from ..engine.errors import SmartcabError
from .settings.components import schedule_for
from .settings.declarations import MOST_TRIALS, LearningSettings

FEWEST_TRIALS = 20

Rates = NDArray[np.float64]


def plan_rates(settings: LearningSettings, usual_trials: int) -> tuple[Rates, Rates]:
    """`usual_trials` is the length when neither the length setting nor the schedule settles it."""
    length_setting = settings.length_setting
    trials = getattr(settings, length_setting)
    schedule = schedule_for(settings, "epsilon_schedule")
    if trials is None and getattr(schedule, "decay_to_reach", None) and settings.epsilon_decay is None:
        trials = usual_trials
    epsilon = _curve(settings, "epsilon", trials or usual_trials)
    epsilons = _until_below(epsilon, settings.tolerance, length_setting) if trials is None else epsilon(1, trials + 1)
    return epsilons, _curve(settings, "alpha", len(epsilons))(1, len(epsilons) + 1)


def _curve(settings: LearningSettings, rate: str, trials: int) -> Callable[[int, int], Rates]:
    schedule = schedule_for(settings, f"{rate}_schedule")
    start, decay = getattr(settings, rate), getattr(settings, f"{rate}_decay")
    if isinstance(schedule, Schedule) and schedule.decay_to_reach and decay is None:
        decay = schedule.decay_to_reach(settings.tolerance, max(trials, 1))
    if schedule is POWER and decay > 1:
        raise SmartcabError(f"{rate}_decay must be at most 1 for the power schedule a^t, not {decay:g}.")

    def values(first: int, stop: int) -> Rates:
        if isinstance(schedule, Schedule):
            shares = schedule.share(np.arange(first, stop, dtype=float), decay)
        else:
            shares = np.array(ask(schedule, [(trial,) for trial in range(first, stop)], float), float)
        return np.clip(shares * (1.0 if isinstance(start, str) else start), 0, 1)

    return values


def _until_below(epsilon: Callable[[int, int], Rates], tolerance: float, length_setting: str) -> Rates:
    epsilons = epsilon(1, FEWEST_TRIALS + 1)
    while not (below := epsilons[FEWEST_TRIALS - 1 :] < tolerance).any():
        if len(epsilons) == MOST_TRIALS:
            raise SmartcabError(
                f"epsilon_schedule does not fall below the tolerance ({tolerance:g}) within {MOST_TRIALS:,} "
                f"trials, so training would not end. Set {length_setting}, or change epsilon_decay or tolerance."
            )
        epsilons = np.append(epsilons, epsilon(len(epsilons) + 1, min(2 * len(epsilons), MOST_TRIALS) + 1))
    return epsilons[: FEWEST_TRIALS + below.argmax()]

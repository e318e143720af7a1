"""Trials, one after another: their log, and the loop that runs them whole."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .codes import ACTIONS, OUTCOMES
from .jit import entry, inline
from .learning import END, Learning, choose, count_try, update
from .traffic import City, step_traffic
from .trips import Cab, act_in, sense, start_trip, ticks_left

TRIAL = np.dtype(
    [
        ("epsilon", "f8"),
        ("alpha", "f8"),
        ("reward", "f8"),
        ("deadline", "i4"),
        ("ticks", "i4"),
        ("outcomes", "i4", OUTCOMES),
        ("on_time", "?"),
    ],
    align=True,
)
PROGRESS = np.dtype(
    [
        ("train_trials", "i8"),
        ("learns", "?"),
        ("started", "i8"),
        ("finished", "i8"),
        ("ticks", "i8"),
    ],
    align=True,
)


class Study(NamedTuple):
    log: Any  # a TRIAL for each trial; epsilon and alpha are filled in beforehand
    progress: NDArray[Any]  # one PROGRESS
    rows: NDArray[np.int64]  # [ticks left, state]: the row in the Q-table; one layer without a deadline


def new_study(
    epsilons: NDArray[np.float64],
    alphas: NDArray[np.float64],
    test_trials: int,
    *,
    learns: bool,
    rows: NDArray[np.int64],
) -> Study:
    train_trials = len(epsilons)
    log = np.zeros(train_trials + test_trials, TRIAL)
    log["epsilon"][:train_trials], log["alpha"][:train_trials] = epsilons, alphas
    return Study(log, np.array([(train_trials, learns, 0, 0, 0)], PROGRESS), rows)


@entry
def is_between_trials(study: Study) -> bool:
    return study.progress[0].started == study.progress[0].finished


@entry
def is_training(study: Study) -> bool:
    return study.progress[0].started <= study.progress[0].train_trials


@entry
def open_trial(study: Study, learning: Learning) -> None:
    progress, dials = study.progress[0], learning.dials[0]
    trial = study.log[progress.started]
    dials.epsilon, dials.alpha, dials.step_total = trial.epsilon, trial.alpha, 0.0
    progress.started += 1


@entry
def close_tick(study: Study, cab: Cab, learning: Learning) -> bool:
    """Count the tick. If it ended the trial, log that and return True."""
    progress, trip, dials = study.progress[0], cab.trip[0], learning.dials[0]
    progress.ticks += 1
    if trip.over:
        trial = study.log[progress.finished]
        trial.reward, trial.deadline, trial.ticks = trip.total_reward, trip.deadline, trip.ticks
        for outcome in range(OUTCOMES):
            trial.outcomes[outcome] = trip.outcomes[outcome]
        trial.on_time = trip.arrived and trip.ticks <= trip.deadline
        if dials.averaging:
            trial.alpha = dials.step_total / trip.ticks
        progress.finished += 1
    return trip.over


@inline
def row_of(study: Study, cab: Cab, state: int) -> int:
    return study.rows[min(ticks_left(cab), len(study.rows) - 1), state]


@entry
def run(study: Study, city: City, cab: Cab, learning: Learning, until_trial: int, most_ticks: int) -> None:
    """Tick until `until_trial` trials are finished. It may stop sooner, in mid-trial, and be called again."""
    progress = study.progress[0]
    for _ in range(most_ticks):
        if progress.finished >= until_trial:
            break
        if is_between_trials(study):
            start_trip(city, cab)
            open_trial(study, learning)
        state = sense(city, cab)
        row = row_of(study, cab, state)
        action = choose(learning, row, ACTIONS)
        reward = act_in(city, cab, state, action)
        step_traffic(city)
        if progress.learns and is_training(study):
            looks_ahead = learning.dials[0].gamma > 0 and not cab.trip[0].arrived
            next_row = row_of(study, cab, sense(city, cab)) if looks_ahead else END
            count_try(learning, row, action)
            update(learning, row, action, reward, next_row, ACTIONS)
        close_tick(study, cab, learning)

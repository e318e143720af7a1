"""How far a run has come, and the rates that its learner gets in each trial. For the city and the taxi alike."""

import numpy as np
from numpy.typing import NDArray

from .jit import entry
from .streams import Stream
from .structs import Struct, array


class Rates(Struct):
    """What a learner is told."""

    stream: Stream
    epsilon: float
    alpha: float
    gamma: float
    averaging: bool  # the step size is 1/n, not alpha
    least_tried: bool  # explore the least-tried action, not any
    explored: bool  # the latest choice was an exploration
    step_size: float  # the latest: alpha, or 1/n
    step_size_total: float  # of this trial


class Progress(Struct):
    # By trial, filled in beforehand. Under 1/n, a trial's alpha becomes its mean step size.
    epsilons: NDArray[np.float64] = array(float, rolled_back=False)
    alphas: NDArray[np.float64] = array(float, rolled_back=False)
    train_trials: int
    total_trials: int
    started: int
    finished: int
    ticks: int
    # Where the run loop is to stop for now.
    until_trial: int
    until_tick: int
    stepped: bool  # it was called by Mesa's `step`, which counts itself


class Clock(Struct):
    """Mesa's `steps` and `running`."""

    steps: int
    running: bool


def new_progress(epsilons: NDArray[np.float64], alphas: NDArray[np.float64], test_trials: int) -> Progress:
    """From the rates of the training trials."""
    return Progress(
        epsilons=np.pad(epsilons, (0, test_trials)),
        alphas=np.pad(alphas, (0, test_trials)),
        train_trials=len(epsilons),
        total_trials=len(epsilons) + test_trials,
    )


@entry
def open_trial(progress: Progress, rates: Rates) -> None:
    rates.epsilon, rates.alpha = progress.epsilons[progress.started], progress.alphas[progress.started]
    rates.step_size_total = 0.0
    progress.started += 1


@entry
def close_trial(progress: Progress, rates: Rates, ticks: int) -> None:
    if rates.averaging:
        progress.alphas[progress.finished] = rates.step_size_total / ticks
    progress.finished += 1


@entry
def set_step_size(rates: Rates, tries: int) -> None:
    """For learning from an action that has now been tried this often."""
    rates.step_size = 1 / tries if rates.averaging else rates.alpha
    rates.step_size_total += rates.step_size

"""Schedules: the share of its starting value that epsilon or alpha keeps in trial t, counted from 1."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Schedule(NamedTuple):
    share: Callable[[Any, float], Any]  # of an array of trials t, and the decay a
    decay_to_reach: Callable[[float, int], float] | None = None  # the a that gives this share in this trial


CONSTANT = Schedule(lambda t, a: np.ones(len(t)))
LINEAR = Schedule(lambda t, a: 1 - a * t, lambda share, t: (1 - share) / t)
POWER = Schedule(lambda t, a: a**t, lambda share, t: share ** (1 / t))
INVERSE_SQUARE = Schedule(lambda t, a: 1 / t**2)
EXP = Schedule(lambda t, a: np.exp(-a * t), lambda share, t: -np.log(share) / t)
COS = Schedule(lambda t, a: np.cos(a * t), lambda share, t: np.arccos(share) / t)

"""The record of one tick, kept when a model is stepped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .codes import ACTIONS
from .jit import entry
from .learning import Learning
from .study import Study, is_training, row_of
from .traffic import City
from .trips import Cab, sense, ticks_left

TICK = np.dtype(
    [
        ("trial", "i4"),
        ("testing", "?"),
        ("epsilon", "f8"),
        ("origin", "u4"),
        ("destination", "u4"),
        ("q_values", "f8", ACTIONS),
        ("state", "u2"),
        ("action", "u1"),
        ("explored", "?"),
        ("outcome", "u1"),
        ("reward", "f8"),
        ("spot", "u4"),
        ("ticks_left", "i2"),
        ("arrived", "?"),
        ("over", "?"),
    ]
)


@entry
def note_before(ticks: NDArray[Any], study: Study, city: City, cab: Cab, learning: Learning) -> None:
    tick, trip, progress = ticks[0], cab.trip[0], study.progress[0]
    tick.trial, tick.testing = progress.started, not is_training(study)
    tick.epsilon, tick.origin, tick.destination = learning.dials[0].epsilon, trip.spot, trip.destination
    row = row_of(study, cab, sense(city, cab))
    for action in range(ACTIONS):
        tick.q_values[action] = learning.values[row, action]
    learning.dials[0].explored = False


@entry
def note_after(ticks: NDArray[Any], cab: Cab, learning: Learning) -> None:
    tick, trip = ticks[0], cab.trip[0]
    tick.state, tick.action, tick.outcome, tick.reward = trip.state, trip.action, trip.outcome, trip.reward
    tick.explored = learning.dials[0].explored
    tick.spot, tick.ticks_left, tick.arrived, tick.over = trip.spot, ticks_left(cab), trip.arrived, trip.over

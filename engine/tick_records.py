"""The record of each tick, kept when a model is stepped."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .codes import ACTIONS
from .jit import entry
from .structs import Struct, array
from .traffic import City
from .trials import Progress, Rates
from .trips import Trip, sense, ticks_left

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


class Recorder(Struct):
    tick: NDArray[Any] = array(TICK)  # the latest
    city: City
    trip: Trip
    progress: Progress
    rates: Rates
    q_values: NDArray[np.float64] = array(float, None, ACTIONS)
    rows: NDArray[np.int64] = array(np.int64, None, None)  # [ticks left, state]: its row in `q_values`


@entry
def note_before(recorder: Recorder) -> None:
    tick, trip, progress = recorder.tick[0], recorder.trip, recorder.progress
    tick["trial"], tick["testing"] = progress.started, progress.started > progress.train_trials
    tick["epsilon"], tick["origin"], tick["destination"] = recorder.rates.epsilon, trip.spot, trip.destination
    row = recorder.rows[min(ticks_left(trip), len(recorder.rows) - 1), sense(recorder.city, trip)]
    for action in range(ACTIONS):
        tick["q_values"][action] = recorder.q_values[row, action]
    recorder.rates.explored = False


@entry
def note_after(recorder: Recorder) -> None:
    tick, trip = recorder.tick[0], recorder.trip
    tick["state"], tick["action"], tick["outcome"], tick["reward"] = trip.state, trip.action, trip.outcome, trip.reward
    tick["explored"], tick["spot"], tick["ticks_left"] = recorder.rates.explored, trip.spot, ticks_left(trip)
    tick["arrived"], tick["over"] = trip.arrived, trip.over

"""Value iteration over (gap to the destination, heading, light): the quickest way through the lights."""

import numpy as np
from numpy.typing import NDArray

from .codes import ACTIONS, FORWARD, HEADINGS, NONE, QUARTER_TURNS, STEP_EAST, STEP_SOUTH
from .jit import entry, inline
from .traffic import PERIODS

# A light with period p switches once in p ticks.
SWITCH_CHANCE = float(np.mean([1 / period for period in PERIODS]))

_PRECISION = 1e-9
_MOST_SWEEPS = 500  # reached only if the rules leave some destination out of reach

Floats = NDArray[np.float64]


def ticks_to_go(width: int, height: int, responses: Floats) -> Floats:
    """Expected ticks to arrive, by [east gap, south gap, heading, light, waypoint]; gaps may be negative.

    `responses[light, waypoint, action]` is the chance that a cab with that waypoint takes that action.
    """
    east, south = np.indices((width, height)).reshape(2, -1)
    distance = np.minimum(east, width - east) + np.minimum(south, height - south)
    nearest_first = np.argsort(distance, kind="stable")[1:]
    expected = np.zeros((width, height, HEADINGS, 2, ACTIONS))
    best = np.zeros((width, height, HEADINGS, 2))
    best.reshape(width * height, -1)[1:] = 10.0 * distance[1:, None]  # from above, it settles in few sweeps
    for _ in range(_MOST_SWEEPS):
        if _sweep(expected, best, responses, nearest_first) < _PRECISION:
            break
    return expected


@inline
def _after(best: Floats, east: int, south: int, heading: int, light: int, action: int) -> float:
    if action == NONE:
        here = best[east, south, heading]
        return here[light] + SWITCH_CHANCE * (here[1 - light] - here[light])
    heading = (heading + QUARTER_TURNS[action]) % HEADINGS
    width, height = best.shape[:2]
    there = best[(east - STEP_EAST[heading]) % width, (south - STEP_SOUTH[heading]) % height, heading]
    return (there[0] + there[1]) / 2  # the next light is out of sight: red or green alike


@entry
def _sweep(expected: Floats, best: Floats, responses: Floats, places: NDArray[np.int64]) -> float:
    change = 0.0
    for place in places:
        east, south = divmod(place, best.shape[1])
        for heading in range(HEADINGS):
            for light in range(2):
                least = np.inf
                for waypoint in range(FORWARD, ACTIONS):
                    ticks = 1.0
                    for action in range(ACTIONS):
                        chance = responses[light, waypoint, action]
                        if chance:
                            ticks += chance * _after(best, east, south, heading, light, action)
                    expected[east, south, heading, light, waypoint] = ticks
                    least = min(least, ticks)
                change = max(change, abs(least - best[east, south, heading, light]))
                best[east, south, heading, light] = least
    return change

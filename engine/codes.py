"""How actions, states, positions and intersections are numbered.

A *junction* is an intersection's number. Its *word* has a bit for each of its twelve *lanes* (a heading
with an intent), set while a car waits there, and one for the light. A *spot* is a junction with a lane.
"""

import numpy as np
from numpy.typing import NDArray

from .jit import inline

NONE, FORWARD, LEFT, RIGHT = range(4)
EAST, SOUTH, WEST, NORTH = range(4)
MOVES = (FORWARD, LEFT, RIGHT)
OK = 0
ACTIONS, HEADINGS, OUTCOMES = 4, 4, 5

VIEWS = 128  # a light and three approaches
STATES = 3 * VIEWS
NUMBER_BITS = 9  # a state's *code* is its number, with what else the car senses in the bits above

LANE_BITS = 4
LIGHT_BIT = 12
NORTH_SOUTH_OPEN = 1 << LIGHT_BIT
WORDS = 2 * NORTH_SOUTH_OPEN

QUARTER_TURNS = (0, 0, 3, 1)  # clockwise, by action
STEP_EAST = (1, 0, -1, 0)  # by heading
STEP_SOUTH = (0, 1, 0, -1)


@inline
def lane_at(heading: int, intent: int) -> int:
    return (intent - 1) * HEADINGS + heading


@inline
def spot_at(junction: int, heading: int, intent: int) -> int:
    return junction << LANE_BITS | lane_at(heading, intent)


@inline
def junction_of(spot: int) -> int:
    return spot >> LANE_BITS


@inline
def lane_of(spot: int) -> int:
    return spot & 15


@inline
def heading_of(spot: int) -> int:
    return spot & 3


@inline
def intent_of(spot: int) -> int:
    return (lane_of(spot) >> 2) + 1


@inline
def view_number(green: int, oncoming: int, left: int, right: int) -> int:
    return green << 6 | oncoming << 4 | left << 2 | right


@inline
def state_number(waypoint: int, view: int) -> int:
    return (waypoint - 1) * VIEWS + view


@inline
def light_of(code: int) -> int:
    return code >> 6 & 1


@inline
def approach_of(code: int, approach: int) -> int:
    """The intent of the oncoming car (0), the one from the left (1) or the one from the right (2)."""
    return code >> 4 - 2 * approach & 3


@inline
def move_of(code: int) -> int:
    """The waypoint's place in MOVES."""
    return code >> 7 & 3


@inline
def number_of(code: int) -> int:
    return code & (1 << NUMBER_BITS) - 1


@inline
def deadline_of(code: int) -> int:
    """-1 if it is not sensed."""
    return (code >> NUMBER_BITS) - 1


@inline
def with_deadline(code: int, deadline: int) -> int:
    return number_of(code) | deadline + 1 << NUMBER_BITS


def _tabulate_sight() -> NDArray[np.uint8]:
    words = np.arange(WORDS)

    def first_present(heading: int, intents: tuple[int, ...]) -> NDArray[np.int64]:
        present = [words >> lane_at(heading % HEADINGS, intent) & 1 == 1 for intent in intents]
        return np.select(present, intents, NONE)

    def view(heading: int) -> int:
        parts: list = [
            words >> LIGHT_BIT == heading % 2,
            first_present(heading + 2, (LEFT, FORWARD, RIGHT)),
            first_present(heading + 1, (FORWARD, LEFT, RIGHT)),
            first_present(heading + 3, (FORWARD, LEFT, RIGHT)),
        ]
        return view_number(*parts)

    return np.column_stack([view(heading) for heading in range(HEADINGS)]).astype(np.uint8, order="C")


SIGHT = _tabulate_sight()  # [word, heading] -> view

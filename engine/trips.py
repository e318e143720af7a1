"""The cab's trip: where it is, what it senses, and what an action earns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import codes
from .codes import FORWARD, HEADINGS, NONE, OK, heading_of, junction_of, spot_at
from .dice import Dice, below, fraction, new_dice
from .jit import entry, inline
from .traffic import City, scatter, view_from

SHORTEST_TRIP = 4
TICKS_PER_BLOCK = 5
OVERTIME = 100  # ticks that a trip may run late when the deadline is not enforced

TRIP = np.dtype(
    [
        ("width", "i8"),
        ("height", "i8"),
        ("overtime", "i8"),
        ("noise", "f8"),
        ("spot", "u4"),
        ("destination", "u4"),
        ("distance", "u4"),
        ("deadline", "i8"),
        ("ticks", "i8"),
        ("total_reward", "f8"),
        ("outcomes", "i4", codes.OUTCOMES),
        ("arrived", "?"),
        ("over", "?"),
        # The latest action.
        ("acted", "?"),  # in this tick; kept only for a cab that Python drives
        ("state", "u4"),
        ("action", "u4"),
        ("outcome", "u4"),
        ("reward", "f8"),
    ],
    align=True,
)


class Cab(NamedTuple):
    trip: NDArray[Any]  # one TRIP
    dice: Dice
    waypoints: NDArray[np.uint8]  # [east gap, south gap, heading, light]; gaps count from the most negative
    outcomes: NDArray[np.uint8]  # [state, action]
    rewards: NDArray[np.float64]  # [state, action]
    time_costs: NDArray[np.float64]  # [trip's distance, ticks gone]


def longest_trip(width: int, height: int) -> int:
    return width // 2 + height // 2


def gaps(size: int) -> range:
    """Every value that `gap` can take."""
    return range(-(size // 2), size // 2 + 1)


def new_cab(width: int, height: int, enforce_deadline: bool, rng: np.random.Generator) -> Cab:
    trip = np.zeros(1, TRIP)
    trip["width"], trip["height"], trip["overtime"] = width, height, 0 if enforce_deadline else OVERTIME
    longest = longest_trip(width, height)
    return Cab(
        trip=trip,
        dice=new_dice(rng),
        waypoints=np.full((len(gaps(width)), len(gaps(height)), HEADINGS, 2), FORWARD, np.uint8),
        outcomes=np.zeros((codes.STATES, codes.ACTIONS), np.uint8),
        rewards=np.zeros((codes.STATES, codes.ACTIONS)),
        time_costs=np.zeros((longest + 1, longest * TICKS_PER_BLOCK + OVERTIME + 1)),
    )


@inline
def gap(start: int, end: int, size: int) -> int:
    """The signed short way from `start` to `end` on a ring. On a tie it is the way over the edge."""
    direct = end - start
    return direct - size * ((2 * direct >= size) - (2 * direct <= -size))


@inline
def _gaps_between(trip: Any, start: int, end: int) -> tuple[int, int]:
    width = np.uint32(trip.width)
    start_y, end_y = np.int64(np.uint32(start) // width), np.int64(np.uint32(end) // width)
    start_x, end_x = start - start_y * trip.width, end - end_y * trip.width
    return gap(start_x, end_x, trip.width), gap(start_y, end_y, trip.height)  # pyright: ignore


@entry
def start_trip(city: City, cab: Cab) -> None:
    scatter(city)
    trip = cab.trip[0]
    start = end = distance = 0
    while distance < SHORTEST_TRIP:
        start, end = below(city.dice, len(city.words)), below(city.dice, len(city.words))
        east, south = _gaps_between(trip, start, end)
        distance = abs(east) + abs(south)
    trip.spot = spot_at(start, below(city.dice, HEADINGS), FORWARD)
    trip.destination = end
    trip.distance = distance
    trip.deadline = distance * TICKS_PER_BLOCK
    trip.ticks = 0
    trip.total_reward = 0.0
    for outcome in range(codes.OUTCOMES):
        trip.outcomes[outcome] = 0
    trip.arrived = trip.over = trip.acted = False


@entry
def sense(city: City, cab: Cab) -> int:
    trip = cab.trip[0]
    view = view_from(city, trip.spot)
    east, south = _gaps_between(trip, junction_of(trip.spot), trip.destination)
    waypoint = cab.waypoints[
        east + trip.width // 2, south + trip.height // 2, heading_of(trip.spot), codes.light_of(view)
    ]
    return codes.state_number(waypoint, view)


@inline
def act_in(city: City, cab: Cab, state: int, action: int) -> float:
    """Judge the action, make the move if it is legal, and return the reward."""
    trip = cab.trip[0]
    outcome = cab.outcomes[state, action]
    reward = cab.rewards[state, action] + trip.noise * (2 * fraction(cab.dice) - 1)
    if outcome == OK:
        reward -= cab.time_costs[trip.distance, trip.ticks]
        if action != NONE:
            trip.spot = city.exits[spot_at(junction_of(trip.spot), heading_of(trip.spot), action)]
    trip.state, trip.action, trip.outcome, trip.reward = state, action, outcome, reward
    trip.ticks += 1
    trip.total_reward += reward
    trip.outcomes[outcome] += 1
    trip.arrived = junction_of(trip.spot) == trip.destination
    trip.over = trip.arrived or trip.ticks >= trip.deadline + trip.overtime
    return reward


@entry
def act(city: City, cab: Cab, action: int) -> float:
    """The tick's one action. A second, or one after the trip, does nothing and returns NaN."""
    trip = cab.trip[0]
    if trip.acted or trip.over:
        return np.nan
    trip.acted = True
    return act_in(city, cab, sense(city, cab), action)


@entry
def end_turn(city: City, cab: Cab) -> None:
    """A cab that took no action has waited."""
    act(city, cab, NONE)
    cab.trip[0].acted = False


@entry
def ticks_left(cab: Cab) -> int:
    trip = cab.trip[0]
    return max(trip.deadline - trip.ticks, 0)


@entry
def result(cab: Cab) -> tuple[int, bool, bool]:
    """The latest action's outcome, whether the cab has arrived, and whether the trip is over."""
    trip = cab.trip[0]
    return trip.outcome, trip.arrived, trip.over

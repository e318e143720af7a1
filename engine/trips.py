"""A cab's trip: where it is, what it senses, and what an action earns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import codes
from .codes import ACTIONS, FORWARD, HEADINGS, NONE, OK, OUTCOMES, heading_of, junction_of, spot_at
from .jit import entry, inline, inlined
from .streams import Stream, below, fraction, new_stream
from .structs import Struct, array
from .traffic import City, view_from

SHORTEST_TRIP = 4
TICKS_PER_BLOCK = 5
OVERTIME = 100  # ticks that a trip may run late when the deadline is not enforced


class Answers(Struct):
    """What the planner and the rules answer, in every case."""

    # [east gap, south gap, heading, light]; gaps count from the most negative
    waypoints: NDArray[np.uint8] = array(np.uint8, None, None, HEADINGS, 2, rolled_back=False)
    outcomes: NDArray[np.uint8] = array(np.uint8, None, ACTIONS, rolled_back=False)  # [state, action]
    rewards: NDArray[np.float64] = array(float, None, ACTIONS, rolled_back=False)
    time_costs: NDArray[np.float64] = array(float, None, None, rolled_back=False)  # [trip's distance, ticks gone]
    noise: float


class Trip(Struct):
    answers: Answers
    stream: Stream
    overtime: int
    spot: int
    destination: int
    distance: int
    deadline: int
    ticks: int
    total_reward: float
    outcomes: NDArray[np.int64] = array(np.int64, OUTCOMES)  # how many of each
    arrived: bool
    over: bool
    # The latest action.
    acted: bool  # in this tick
    state: int
    action: int
    outcome: int
    reward: float


class Experience(Struct):
    """What a cab keeps from its action until the end of the tick, to learn from."""

    waiting: bool
    state: int  # its code
    action: int
    reward: float


TRIAL = np.dtype(
    [("reward", "f8"), ("deadline", "i4"), ("ticks", "i4"), ("outcomes", "i4", OUTCOMES), ("on_time", "?")], align=True
)


class TripLog(Struct):
    trials: NDArray[Any] = array(TRIAL, rolled_back=False)


def longest_trip(width: int, height: int) -> int:
    return width // 2 + height // 2


def gaps(size: int) -> range:
    """Every value that `gap` can take."""
    return range(-(size // 2), size // 2 + 1)


def blank_answers(width: int, height: int) -> Answers:
    longest = longest_trip(width, height)
    return Answers(
        waypoints=np.full((len(gaps(width)), len(gaps(height)), HEADINGS, 2), FORWARD, np.uint8),
        outcomes=np.zeros((codes.STATES, ACTIONS), np.uint8),
        rewards=np.zeros((codes.STATES, ACTIONS)),
        time_costs=np.zeros((longest + 1, longest * TICKS_PER_BLOCK + OVERTIME + 1)),
    )


def new_trip(answers: Answers, enforce_deadline: bool, rng: np.random.Generator) -> Trip:
    overtime = 0 if enforce_deadline else OVERTIME
    return Trip(answers=answers, stream=new_stream(rng), overtime=overtime, outcomes=np.zeros(OUTCOMES, np.int64))


@inline
def gap(start: int, end: int, size: int) -> int:
    """The signed short way from `start` to `end` on a ring. On a tie it is the way over the edge."""
    direct = end - start
    return direct - size * ((2 * direct >= size) - (2 * direct <= -size))


@inlined
def _gaps_between(city: City, start: int, end: int) -> tuple[int, int]:
    start_y, end_y = start * city.inverse_width >> 32, end * city.inverse_width >> 32
    start_x, end_x = start - start_y * city.width, end - end_y * city.width
    return gap(start_x, end_x, city.width), gap(start_y, end_y, city.height)


@entry
def start_trip(city: City, trip: Trip) -> None:
    start = end = distance = 0
    while distance < SHORTEST_TRIP:
        start, end = below(city.stream, len(city.words)), below(city.stream, len(city.words))
        east, south = _gaps_between(city, start, end)
        distance = abs(east) + abs(south)
    trip.spot = spot_at(start, below(city.stream, HEADINGS), FORWARD)
    trip.destination = end
    trip.distance = distance
    trip.deadline = distance * TICKS_PER_BLOCK
    trip.ticks = 0
    trip.total_reward = 0.0
    for outcome in range(OUTCOMES):
        trip.outcomes[outcome] = 0
    trip.arrived = trip.over = trip.acted = False


@entry
def sense(city: City, trip: Trip) -> int:
    view = view_from(city, trip.spot)
    east, south = _gaps_between(city, junction_of(trip.spot), trip.destination)
    waypoint = trip.answers.waypoints[
        east + (city.width >> 1), south + (city.height >> 1), heading_of(trip.spot), codes.light_of(view)
    ]
    return codes.state_number(int(waypoint), view)


@entry
def act(city: City, trip: Trip, action: int) -> float:
    """Judge the action, make the move if it is legal, and return the reward."""
    answers, state = trip.answers, sense(city, trip)
    outcome = int(answers.outcomes[state, action])
    reward = float(answers.rewards[state, action]) + answers.noise * (2 * fraction(trip.stream) - 1)
    if outcome == OK:
        reward -= float(answers.time_costs[trip.distance, trip.ticks])
        if action != NONE:
            trip.spot = int(city.exits[spot_at(junction_of(trip.spot), heading_of(trip.spot), action)])
    trip.acted, trip.state, trip.action, trip.outcome, trip.reward = True, state, action, outcome, reward
    trip.ticks += 1
    trip.total_reward += reward
    trip.outcomes[outcome] += 1
    trip.arrived = junction_of(trip.spot) == trip.destination
    trip.over = trip.arrived or trip.ticks >= trip.deadline + trip.overtime
    return reward


@entry
def end_turn(city: City, trip: Trip) -> None:
    """A cab that took no action has waited."""
    if not (trip.acted or trip.over):
        act(city, trip, NONE)
    trip.acted = False


@entry
def ticks_left(trip: Trip) -> int:
    return max(trip.deadline - trip.ticks, 0)


@entry
def log_trip(log: TripLog, number: int, trip: Trip) -> None:
    trial = log.trials[number]
    trial["reward"], trial["deadline"], trial["ticks"] = trip.total_reward, trip.deadline, trip.ticks
    for outcome in range(OUTCOMES):
        trial["outcomes"][outcome] = trip.outcomes[outcome]
    trial["on_time"] = trip.arrived and trip.ticks <= trip.deadline

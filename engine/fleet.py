"""Many cities of one design, stepped together, for a vector environment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import entry, inline
from .traffic import City, step_traffic
from .trips import Cab, act_in, sense, start_trip, ticks_left

_CITY_TABLES = ("exits", "clearance")
_CAB_TABLES = ("waypoints", "outcomes", "rewards", "time_costs")


class Fleet(NamedTuple):
    """The tables are shared. Every other array has a first axis more, by city."""

    cities: City
    cabs: Cab


class Readings(NamedTuple):
    """By city."""

    states: NDArray[np.int64]
    ticks_left: NDArray[np.int64]
    rewards: NDArray[np.float64]
    outcomes: NDArray[np.int64]
    arrived: NDArray[np.bool_]
    over: NDArray[np.bool_]


def new_fleet(design: tuple[City, Cab], members: Sequence[tuple[City, Cab]]) -> Fleet:
    def stack(part: int, tables: tuple[str, ...]) -> Any:
        own = [name for name in design[part]._fields if name not in tables]
        return design[part]._replace(**{name: np.stack([getattr(m[part], name) for m in members]) for name in own})

    fleet = Fleet(stack(0, _CITY_TABLES), stack(1, _CAB_TABLES))
    fleet.cabs.trip["noise"] = design[1].trip["noise"]
    return fleet


def new_readings(count: int) -> Readings:
    return Readings(*(np.empty(count, kind) for kind in (int, int, float, int, bool, bool)))  # pyright: ignore


@inline
def member(fleet: Fleet, i: int) -> tuple[City, Cab]:
    a, b = fleet
    city = City(
        a.spots[i],
        a.whims[i],
        a.words[i],
        a.periods[i],
        a.timers[i],
        a.queues[i],
        a.slots[i],
        a.dice[i],
        a.exits,
        a.clearance,
    )
    return city, Cab(b.trip[i], b.dice[i], b.waypoints, b.outcomes, b.rewards, b.time_costs)


@entry
def step_fleet(fleet: Fleet, actions: NDArray[np.int64], restart: NDArray[np.bool_], out: Readings) -> None:
    """Each city starts a new trip where `restart` says so, and otherwise takes a tick."""
    for i in range(len(actions)):
        city, cab = member(fleet, i)
        trip = cab.trip[0]
        if restart[i]:
            start_trip(city, cab)
            out.rewards[i], out.outcomes[i] = 0.0, 0
        else:
            out.rewards[i] = act_in(city, cab, sense(city, cab), actions[i])
            out.outcomes[i] = trip.outcome
            step_traffic(city)
        out.states[i], out.ticks_left[i] = sense(city, cab), ticks_left(cab)
        out.arrived[i], out.over[i] = trip.arrived, trip.over

"""The streets' arrays, and the primitives that move a dummy car or switch a light.

A primitive with a `when` parameter does nothing if that is false. Adding 0 is cheaper than a branch that is taken
half of the time, so the compiler passes it the condition of an agent's `if`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import codes
from .codes import FORWARD, HEADINGS, SIGHT, heading_of, intent_of, junction_of, lane_of, spot_at
from .jit import entry, inline
from .streams import Stream, below, new_states, new_stream, shifted, wrapped
from .structs import Struct, array

PERIODS = (2, 3, 4, 5)
LONGEST_PERIOD = 10_000

_LCG_MULTIPLIER, _LCG_INCREMENT = 6364136223846793005, 1442695040888963407


class City(Struct):
    width: int
    height: int
    inverse_width: int  # times 2^32, since multiplying is quicker than dividing
    spots: NDArray[np.uint32] = array(np.uint32)  # by car
    intent_streams: NDArray[np.int64] = array(np.int64)  # by car, so that no car's draw waits for the one before
    words: NDArray[np.uint16] = array(np.uint16)  # by junction
    periods: NDArray[np.uint16] = array(np.uint16)  # by junction
    timers: NDArray[np.uint16] = array(np.uint16)  # by junction: ticks to the next switch
    queues: NDArray[np.uint32] = array(np.uint32)  # by spot: how many cars
    slots: NDArray[np.uint32] = array(np.uint32)  # every (junction, heading), shuffled at each trial
    exits: NDArray[np.uint32] = array(np.uint32, rolled_back=False)  # by spot: where its move leads, going forward
    stream: Stream


def new_city(width: int, height: int, cars: int, rng: np.random.Generator, exits: Any = None) -> City:
    """Cities of one size can share their `exits`."""
    junctions = width * height
    every_spot = np.arange(junctions << codes.LANE_BITS, dtype=np.uint32)
    city = City(
        width=width,
        height=height,
        inverse_width=2**32 // width + 1,
        spots=(rng.integers(3, size=cars) * HEADINGS).astype(np.uint32),
        intent_streams=new_states(rng, cars),
        words=rng.choice([0, codes.NORTH_SOUTH_OPEN], junctions).astype(np.uint16),
        periods=rng.choice(PERIODS, junctions).astype(np.uint16),
        timers=np.ones(junctions, np.uint16),
        queues=np.zeros_like(every_spot),
        slots=every_spot.reshape(junctions, -1)[:, :HEADINGS].flatten(),
        exits=_tabulate_exits(every_spot.astype(np.int64), width, height) if exits is None else exits,
        stream=new_stream(rng),
    )
    scatter(city)
    return city


def _tabulate_exits(spots: Any, width: int, height: int) -> NDArray[np.uint32]:
    heading = (heading_of(spots) + np.take(codes.QUARTER_TURNS, intent_of(spots), mode="wrap")) % HEADINGS
    y, x = np.divmod(junction_of(spots), width)
    x = (x + np.take(codes.STEP_EAST, heading)) % width
    y = (y + np.take(codes.STEP_SOUTH, heading)) % height
    return np.asarray(spot_at(y * width + x, heading, FORWARD), np.uint32)


@inline
def _leave(city: City, spot: int, count: int) -> None:
    waiting = int(city.queues[spot]) - count
    city.queues[spot] = waiting
    city.words[junction_of(spot)] ^= (waiting == 0) << lane_of(spot)


@inline
def _enter(city: City, spot: int, count: int) -> None:
    city.queues[spot] += count
    city.words[junction_of(spot)] |= count << lane_of(spot)


@inline
def view_from(city: City, spot: int) -> int:
    return int(SIGHT[city.words[junction_of(spot)], heading_of(spot)])


@entry
def dummy_spot(city: City, car: int) -> int:
    return int(city.spots[car])


@entry
def sense_dummy(city: City, car: int) -> int:
    spot = int(city.spots[car])
    return codes.state_number(intent_of(spot), view_from(city, spot))


@entry
def draw_move(city: City, car: int, when: bool = True) -> int:
    """A place in MOVES."""
    state = int(city.intent_streams[car])
    city.intent_streams[car] = state ^ (state ^ wrapped(state, _LCG_MULTIPLIER, _LCG_INCREMENT)) & -int(when)
    return shifted(state, 32) * 3 >> 32


def streams_that_draw_the_intents(city: City) -> NDArray[np.int64]:
    """In place of `intent_streams`: each car's first draw from them is the intent that it has now."""
    moves: Any = intent_of(city.spots.astype(np.int64)) - FORWARD  # pyright: ignore[reportArgumentType]
    return (2 * moves + 1) * 2**32 // 6 << 32 | city.intent_streams & 0xFFFFFFFF


@entry
def move_dummy(city: City, car: int, next_intent: int, when: bool = True) -> None:
    spot, count = int(city.spots[car]), int(when)
    target = int(city.exits[spot]) + (next_intent - FORWARD) * HEADINGS
    _enter(city, target, count)  # first, which is a little faster
    _leave(city, spot, count)
    city.spots[car] = spot ^ (spot ^ target) & -count


@entry
def place_dummy(city: City, car: int, spot: int) -> None:
    _leave(city, int(city.spots[car]), 1)
    _enter(city, spot, 1)
    city.spots[car] = spot


@entry
def switch_light(city: City, junction: int, when: bool = True) -> None:
    city.words[junction] ^= int(when) << codes.LIGHT_BIT
    timer, period = city.timers[junction], city.periods[junction]
    city.timers[junction] = period if when else timer


@entry
def count_down(city: City, junction: int) -> bool:
    """Take a tick off a light's timer, and say whether it has run out."""
    timer = int(city.timers[junction])
    city.timers[junction] = timer - (timer > 0)
    return timer <= 1


@entry
def period_of(city: City, junction: int) -> int:
    return int(city.periods[junction])


@entry
def set_period(city: City, junction: int, ticks: int) -> None:
    city.periods[junction] = ticks


@entry
def queue_length(city: City, junction: int, heading: int) -> int:
    cars = 0
    for intent in codes.MOVES:
        cars += int(city.queues[spot_at(junction, heading, intent)])
    return cars


@entry
def is_green(city: City, junction: int, heading: int) -> bool:
    return int(city.words[junction]) >> codes.LIGHT_BIT == heading & 1


@entry
def scatter(city: City) -> None:
    """Restart the timers and put the dummies, with the intents they had, on distinct random slots."""
    for junction in range(len(city.words)):
        city.words[junction] &= codes.NORTH_SOUTH_OPEN
        city.timers[junction] = city.periods[junction] + 1
    for car in range(len(city.spots)):
        city.queues[city.spots[car]] = 0
    for car in range(len(city.spots)):
        drawn = car + below(city.stream, len(city.slots) - car)
        slot = int(city.slots[drawn])
        city.slots[drawn] = city.slots[car]
        city.slots[car] = slot
        spot = spot_at(junction_of(slot), heading_of(slot), intent_of(int(city.spots[car])))
        city.spots[car] = spot
        _enter(city, spot, 1)

"""The streets: dummy cars and lights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import codes
from .codes import FORWARD, HEADINGS, SIGHT, heading_of, intent_of, junction_of, lane_of, spot_at
from .dice import Dice, below, new_dice
from .jit import entry, inline

PERIODS = (2, 3, 4, 5)
LONGEST_PERIOD = 10_000

_LCG_MULTIPLIER = np.uint64(6364136223846793005)
_LCG_INCREMENT = np.uint64(1442695040888963407)


class City(NamedTuple):
    spots: NDArray[np.uint32]  # by car
    whims: Dice  # by car: a stream each, so that no car's draw waits for the car before it
    words: NDArray[np.uint16]  # by junction
    periods: NDArray[np.uint16]  # by junction
    timers: NDArray[np.uint16]  # by junction: ticks to the next switch
    queues: NDArray[np.uint32]  # by spot: how many cars
    slots: NDArray[np.uint32]  # every (junction, heading), shuffled at each trial
    dice: Dice
    exits: NDArray[np.uint32]  # by spot: where its move leads, with the intent `forward`
    clearance: NDArray[np.uint16]  # by word: a bit for each lane whose cars may go


def new_city(width: int, height: int, cars: int, rng: np.random.Generator) -> City:
    junctions = width * height
    every_spot = np.arange(junctions << codes.LANE_BITS, dtype=np.uint32)
    city = City(
        spots=(rng.integers(3, size=cars) * HEADINGS).astype(np.uint32),
        whims=new_dice(rng, cars),
        words=rng.choice([0, codes.NORTH_SOUTH_OPEN], junctions).astype(np.uint16),
        periods=rng.choice(PERIODS, junctions).astype(np.uint16),
        timers=np.ones(junctions, np.uint16),
        queues=np.zeros_like(every_spot),
        slots=every_spot.reshape(junctions, -1)[:, :HEADINGS].flatten(),
        dice=new_dice(rng),
        exits=_tabulate_exits(every_spot.astype(np.int64), width, height),
        clearance=np.zeros(codes.WORDS, np.uint16),
    )
    scatter(city)
    return city


def _tabulate_exits(spots: Any, width: int, height: int) -> NDArray[np.uint32]:
    heading = (heading_of(spots) + np.take(codes.QUARTER_TURNS, intent_of(spots), mode="wrap")) % HEADINGS
    y, x = np.divmod(junction_of(spots), width)
    x = (x + np.take(codes.STEP_EAST, heading)) % width
    y = (y + np.take(codes.STEP_SOUTH, heading)) % height
    return np.asarray(spot_at(y * width + x, heading, FORWARD), np.uint32)


def set_clearance(city: City, may_go: NDArray[np.bool_]) -> None:
    """Tell the dummies in which of the 384 states they may follow their intent."""
    intents = np.array(codes.MOVES)[:, None]
    by_view = may_go.reshape(3, codes.VIEWS).astype(np.uint16)
    city.clearance[:] = 0
    for heading in range(HEADINGS):
        lanes = (by_view << codes.lane_at(heading, intents)).sum(axis=0)  # pyright: ignore
        city.clearance[:] |= lanes.astype(np.uint16)[SIGHT[heading]]


# `count` below is 1 or 0. Adding nothing is cheaper than a branch that is taken half of the time.


@inline
def _leave(city: City, spot: int, count: int) -> None:
    waiting = city.queues[spot] - count
    city.queues[spot] = waiting
    city.words[junction_of(spot)] ^= (waiting == 0) << lane_of(spot)


@inline
def _enter(city: City, spot: int, count: int) -> None:
    city.queues[spot] += count
    city.words[junction_of(spot)] |= count << lane_of(spot)


@inline
def _whim_after(whim: Any) -> Any:
    return whim * _LCG_MULTIPLIER + _LCG_INCREMENT


@inline
def _intent_from(whim: Any) -> Any:
    return FORWARD + (np.int64(whim >> np.uint64(32)) * 3 >> 32)


@inline
def _move(city: City, car: int, next_intent: int, count: int) -> None:
    spot = city.spots[car]
    target: Any = city.exits[spot] + (next_intent - FORWARD) * HEADINGS & 0xFFFFFFFF
    _leave(city, spot, count)
    _enter(city, target, count)
    city.spots[car] = spot ^ (spot ^ target) & -count


@inline
def view_from(city: City, spot: int) -> int:
    return SIGHT[heading_of(spot), city.words[junction_of(spot)]]


@entry
def sense_dummy(city: City, car: int) -> int:
    spot = city.spots[car]
    return codes.state_number(intent_of(spot), view_from(city, spot))


@entry
def draw_intent(city: City, car: int) -> int:
    whim = city.whims[car]
    city.whims[car] = _whim_after(whim)
    return _intent_from(whim)


@entry
def move_dummy(city: City, car: int, next_intent: int) -> None:
    _move(city, car, next_intent, 1)


@entry
def place_dummy(city: City, car: int, spot: int) -> None:
    _leave(city, city.spots[car], 1)
    _enter(city, spot, 1)
    city.spots[car] = spot


@entry
def step_dummies(city: City) -> None:
    for car in range(len(city.spots)):
        spot, whim = city.spots[car], city.whims[car]
        goes: Any = city.clearance[city.words[junction_of(spot)]] >> lane_of(spot) & 1
        city.whims[car] = whim ^ (whim ^ _whim_after(whim)) & np.uint64(-goes)
        _move(city, car, _intent_from(whim), goes)


@inline
def _switch(city: City, junction: int, due: bool) -> None:
    city.words[junction] ^= due << codes.LIGHT_BIT
    city.timers[junction] += due * (city.periods[junction] - city.timers[junction])


@entry
def switch_light(city: City, junction: int) -> None:
    _switch(city, junction, True)


@entry
def count_down(city: City, junction: int) -> bool:
    """Take a tick off a light's timer, and say whether it has run out."""
    remaining = max(city.timers[junction] - 1, 0)
    city.timers[junction] = remaining
    return remaining == 0


@entry
def step_lights(city: City) -> None:
    for junction in range(len(city.words)):
        _switch(city, junction, count_down(city, junction))


@entry
def step_traffic(city: City) -> None:
    step_dummies(city)
    step_lights(city)


@entry
def scatter(city: City) -> None:
    """Restart the timers and put the dummies, with the intents they had, on distinct random slots."""
    for junction in range(len(city.words)):
        city.words[junction] &= codes.NORTH_SOUTH_OPEN
        city.timers[junction] = city.periods[junction] + 1
    for car in range(len(city.spots)):
        city.queues[city.spots[car]] = 0
    for car in range(len(city.spots)):
        drawn = car + below(city.dice, len(city.slots) - car)
        slot = city.slots[drawn]
        city.slots[drawn] = city.slots[car]
        city.slots[car] = slot
        spot = spot_at(junction_of(slot), heading_of(slot), intent_of(city.spots[car]))
        city.spots[car] = spot
        _enter(city, spot, 1)


def queue_length(city: City, junction: int, heading: int) -> int:
    return sum(city.queues.item(spot_at(junction, heading, intent)) for intent in codes.MOVES)


def is_green(city: City, junction: int, heading: int) -> bool:
    return bool(codes.light_of(SIGHT.item(heading, city.words.item(junction))))

"""Tabular Q-learning, for the city and the taxi alike."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .dice import Dice, below, fraction, new_dice
from .jit import entry, inline

END = -1  # in place of the next row, when there is nothing to look forward to
MOST_ACTIONS = 6

DIALS = np.dtype(
    [
        ("epsilon", "f8"),
        ("alpha", "f8"),
        ("gamma", "f8"),
        ("averaging", "?"),  # the step size is 1/n, not alpha
        ("least_tried", "?"),  # explore the least-tried action, not any
        ("explored", "?"),  # the latest choice was an exploration
        ("step", "f8"),  # the latest step size: alpha, or 1/n
        ("step_total", "f8"),  # the sum of the step sizes used
    ],
    align=True,
)


class Learning(NamedTuple):
    values: NDArray[np.float64]  # [row, action]: what choices are made from
    estimates: NDArray[np.float64]  # what experience updates: `values` itself, unless a learner generalises
    visits: NDArray[np.int64]
    dials: NDArray[Any]  # one DIALS
    dice: Dice


def new_learning(
    values: NDArray[np.float64],
    visits: NDArray[np.int64],
    rng: np.random.Generator,
    *,
    gamma: float,
    averaging: bool,
    least_tried: bool,
) -> Learning:
    dials = np.zeros(1, DIALS)
    dials["gamma"], dials["averaging"], dials["least_tried"] = gamma, averaging, least_tried
    return Learning(values, values, visits, dials, new_dice(rng))


_TIE_BREAKS = 60  # any count of up to six tied actions divides it


def _tabulate_picks() -> NDArray[np.uint8]:
    sets = [[a for a in range(MOST_ACTIONS) if bits >> a & 1] or [0] for bits in range(1 << MOST_ACTIONS)]
    return np.array([tied * (_TIE_BREAKS // len(tied)) for tied in sets], np.uint8)


_PICKS = _tabulate_picks()  # [a bit for each tied action, draw] -> one of them

# `actions` is an argument, not the table's width, so that each compiled loop unrolls for its own constant.


@inline
def _best(values: NDArray[np.float64], row: int, actions: int) -> tuple[int, float]:
    """The first action with the highest value, and that value."""
    leader, best = 0, values[row, 0]
    for action in range(1, actions):
        value = values[row, action]
        leader = action if value > best else leader
        best = value if value > best else best
    return leader, best


@inline
def _tied_at(table: NDArray[Any], row: int, actions: int, value: float) -> int:
    tied = 0
    for action in range(actions):
        tied |= (table[row, action] == value) << action
    return tied


@inline
def _worth_exploring(learning: Learning, row: int, actions: int) -> int:
    if not learning.dials[0].least_tried:
        return (1 << actions) - 1
    fewest = learning.visits[row, 0]
    for action in range(1, actions):
        fewest = min(fewest, learning.visits[row, action])
    return _tied_at(learning.visits, row, actions, fewest)


@entry
def choose(learning: Learning, row: int, actions: int) -> int:
    """Explore with probability epsilon, else take the best action. Ties are broken at random."""
    dials = learning.dials[0]
    dials.explored = fraction(learning.dice) < dials.epsilon
    if dials.explored:
        tied = _worth_exploring(learning, row, actions)
    else:
        leader, best = _best(learning.values, row, actions)
        tied = _tied_at(learning.values, row, actions, best)
        if tied == 1 << leader:
            return leader
    return _PICKS[tied, below(learning.dice, _TIE_BREAKS)]


@inline
def outlook(learning: Learning, row: int, actions: int) -> float:
    """What the future is worth on reaching `row`: gamma * max Q."""
    gamma = learning.dials[0].gamma
    return 0.0 if row == END or gamma == 0 else gamma * _best(learning.values, row, actions)[1]


@entry
def count_try(learning: Learning, row: int, action: int) -> None:
    """Count a visit, and set the step size for learning from it."""
    dials = learning.dials[0]
    learning.visits[row, action] += 1
    dials.step = 1 / learning.visits[row, action] if dials.averaging else dials.alpha
    dials.step_total += dials.step


@entry
def update(learning: Learning, row: int, action: int, reward: float, next_row: int, actions: int) -> None:
    """Q += alpha * (reward + gamma * max Q' - Q)"""
    alpha, target = learning.dials[0].step, reward + outlook(learning, next_row, actions)
    learning.estimates[row, action] += alpha * (target - learning.estimates[row, action])

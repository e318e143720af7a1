"""A decision problem given as a table of transitions, solved and judged exactly."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_PRECISION = 1e-12
_MOST_SWEEPS = 5_000


class Transitions(NamedTuple):
    """By [state, action, branch]: each way that an action can turn out."""

    chances: Floats  # 0 for a branch that is not used
    targets: NDArray[np.int64]
    rewards: Floats
    ends: NDArray[np.bool_]


def empty_transitions(states: int, actions: int, branches: int) -> Transitions:
    shape = (states, actions, branches)
    return Transitions(np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape, bool))


def _expect(table: Transitions, gains: Floats | float, values: Floats, gamma: float = 1) -> Floats:
    return (table.chances * (gains + gamma * values[table.targets] * ~table.ends)).sum(axis=-1)


def optimal_q(table: Transitions, gamma: float = 1) -> Floats:
    """Value iteration."""
    q = np.zeros(table.chances.shape[:2])
    for _ in range(_MOST_SWEEPS):
        q, before = _expect(table, table.rewards, q.max(axis=1), gamma), q
        if abs(q - before).max() < _PRECISION:
            break
    return q


class Prospects(NamedTuple):
    """By starting state."""

    returns: Floats
    lengths: Floats
    ends: NDArray[np.bool_]  # sooner or later, for certain


def follow(table: Transitions, policy: NDArray[np.int64], horizon: int) -> Prospects:
    """What taking `policy[state]` leads to. Returns and lengths count the first `horizon` steps."""
    taken = Transitions(*(column[np.arange(len(policy)), policy] for column in table))  # pyright: ignore
    returns, lengths = np.zeros((2, len(policy)))
    for _ in range(horizon):
        returns, lengths, before = _expect(taken, taken.rewards, returns), _expect(taken, 1, lengths), lengths
        if np.array_equal(lengths, before):
            break
    can_end = _leading_to(taken, np.count_nonzero(taken.chances * taken.ends, axis=1) > 0)
    return Prospects(returns, lengths, ~_leading_to(taken, ~can_end))


def _leading_to(taken: Transitions, goals: NDArray[np.bool_]) -> NDArray[np.bool_]:
    goes_on = (taken.chances > 0) & ~taken.ends
    while not np.array_equal(wider := goals | (goes_on & goals[taken.targets]).any(axis=1), goals):
        goals = wider
    return goals

"""What a table's Q-values say about how to read it.

An action that is always punished is negative, and only one that can end in an accident falls far below the penalty for
a violation. No more is asked of their sizes, which depend on each author's step size, gamma and way of updating.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from ...agents import STATES, Action, Outcome
from ...agents.learning.features import DEADLINE
from ...agents.rulebook import Rulebook
from ...model.settings.declarations import ORIGINAL_RULES
from ..rule_names import stock_rulebooks
from .original_tables import Entries

Order = tuple[str, ...]

# A reading is ruled out only if another explains the signs this many times better.
DECISIVE_ODDS = 10_000
# Or if this many values are lower than it allows, while another allows them all.
DECISIVE_LOWS = 4
_MOST_PUNISHED_POSITIVE = 0.01
_MOST_LEGAL_NEGATIVE = 0.25  # noise and the time penalty can outweigh a reward of 1

NEVER, SOMETIMES, ALWAYS = range(3)  # how often an action is punished, over the states that share a row
_EXPECTED_SIGNS = np.array([(0.5, 6), (0.5, 0.5), (6, 0.5)])  # of each: a Beta prior, as (negative, positive)


def fitting_readings(entries: Entries, orders: list[Order]) -> list[tuple[Order, str]]:
    """Each order and name of rules that the signs do not rule out, the likeliest first."""
    values = np.array(list(entries.values()))
    support, credible, too_low = {}, {}, {}
    for order in orders:
        state_rows, entry_rows = _rows(order, entries)
        lights = np.array([key[order.index("light")] if "light" in order else 0 for key in entries])
        for name, rulebook in stock_rulebooks().items():
            punishment = _punishment(rulebook, state_rows)[entry_rows]
            support[order, name] = _support(values, punishment, lights)
            credible[order, name] = _is_credible(values, punishment)
            too_low[order, name] = np.sum(values < _floors(rulebook, state_rows)[entry_rows])
    fitting = sorted(support, key=support.__getitem__, reverse=True)
    if credible[fitting[0]]:
        enough = support[fitting[0]] - math.log(DECISIVE_ODDS)
        fitting = [reading for reading in fitting if support[reading] > enough]
        if any(too_low[reading] == 0 for reading in fitting):
            fitting = [reading for reading in fitting if too_low[reading] < DECISIVE_LOWS]
    # The original never had our own rules, but we write its format too.
    return [(order, name) for order, name in fitting if name in ORIGINAL_RULES] or fitting


def _is_credible(values: NDArray[np.float64], punishment: NDArray[np.int64]) -> bool:
    """Whether the signs follow the rewards. With a high gamma, or a start other than 0, they may not."""
    punished, legal = values[punishment == ALWAYS], values[punishment == NEVER]
    return bool(
        np.sum(punished > 0) <= _MOST_PUNISHED_POSITIVE * np.count_nonzero(punished)
        and np.sum(legal < 0) <= _MOST_LEGAL_NEGATIVE * np.count_nonzero(legal)
    )


def _rows(order: Order, entries: Entries) -> tuple[list[int], list[int]]:
    """A number for each state and each entry: the same for those that agree on all but the deadline."""
    senses = [(place, name) for place, name in enumerate(order) if name != DEADLINE]
    rows: dict[tuple[int, ...], int] = {}
    state_rows = [rows.setdefault(tuple(getattr(state, name) for _, name in senses), len(rows)) for state in STATES]
    # A row without a waypoint is punished as any other would be.
    keys = (
        tuple((key[place] or Action.FORWARD) if name == "waypoint" else key[place] for place, name in senses)
        for key in entries
    )
    return state_rows, [rows[key] for key in keys]


def _punishment(rulebook: Rulebook, state_rows: list[int]) -> NDArray[np.int64]:
    """[row, action]: NEVER, SOMETIMES or ALWAYS."""
    punished = np.zeros((max(state_rows) + 1, len(Action)))
    np.add.at(punished, state_rows, ~rulebook.legal)
    share = punished / np.bincount(state_rows)[:, None]
    return np.select([share == 0, share == 1], [NEVER, ALWAYS], SOMETIMES)


def _floors(rulebook: Rulebook, state_rows: list[int]) -> NDArray[np.float64]:
    """[row, action]: a Q-value below this needs a worse penalty than the row has. None is above a violation's."""
    worst = np.full(
        (max(state_rows) + 1, len(Action)), rulebook.rewards[rulebook.outcomes == Outcome.MAJOR_VIOLATION].min()
    )
    np.minimum.at(worst, state_rows, rulebook.rewards)
    return worst - 2 * rulebook.noise


def _support(values: NDArray[np.float64], punishment: NDArray[np.int64], lights: NDArray[np.int64]) -> float:
    """The log-likelihood of the signs.

    The values of one action, at one light and with one kind of punishment, share a chance of being negative. That
    chance is not fixed: a rare accident may never have happened, and future reward can outweigh a penalty.
    """
    groups = (lights[:, None] * len(Action) + np.arange(len(Action))) * 3 + punishment
    size = 2 * len(Action) * 3
    negative, positive = (np.bincount(groups[signs], minlength=size) for signs in (values < 0, values > 0))
    before = _EXPECTED_SIGNS[np.arange(size) % 3].T
    return float((betaln(before[0] + negative, before[1] + positive) - betaln(*before)).sum())

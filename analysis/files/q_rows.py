"""A Q-table as rows that name their states, which is how both file formats hold it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents import STATES, QTable
from ...agents.learning.features import DEADLINE
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from ...engine.trips import TICKS_PER_BLOCK
from ...model.settings.declarations import LONGEST_SIDE
from ..text.words import count

LONGEST_DEADLINE = LONGEST_SIDE * TICKS_PER_BLOCK

Row = tuple[tuple[Any, ...], list[float], list[int]]  # key, Q-values, visits


def stored_rows(q_table: QTable) -> tuple[list[str], list[Row]]:
    """The features, and each row that is not blank. A user's own features are spelled out over all five."""
    features = list(q_table.features)
    if not all(isinstance(feature, str) for feature in q_table.definition):
        features = [*FEATURE_VALUES, *([DEADLINE] if q_table.has_deadline else [])]
    senses = [name for name in features if name != DEADLINE]
    examples = {tuple(getattr(state, name) for name in senses): state for state in STATES}
    numbers = [state.number for state in examples.values()]
    values, visits = (table[:, numbers] for table in q_table.by_state())
    rows = []
    for deadline, place in np.argwhere(values.any(axis=2) | visits.any(axis=2)).tolist():
        state = STATES[numbers[place]]
        key = tuple(deadline if name == DEADLINE else getattr(state, name) for name in features)
        rows.append((key, values[deadline, place].tolist(), visits[deadline, place].tolist()))
    return features, rows


def zero_non_finite(values: NDArray[np.float64]) -> None:
    """Set the Q-values that no file can hold to 0, so that the rest can be saved, and raise if there were any."""
    bad = ~np.isfinite(values)
    if bad.any():
        values[bad] = 0
        raise SmartcabError(
            f"The learner left {count(bad.sum(), 'Q-value')} infinite or not a number. They count as 0."
        )


def fill_table(
    features: Sequence[str],
    keys: Sequence[tuple[Any, ...]],
    values: NDArray[np.float64],
    visits: NDArray[np.int64],
    longest_deadline: int = 0,
) -> QTable:
    """The opposite of `stored_rows`."""
    place = features.index(DEADLINE) if DEADLINE in features else None
    deadlines = [0 if place is None else key[place] for key in keys]
    if not all(type(ticks) is int and 0 <= ticks <= LONGEST_DEADLINE for ticks in (*deadlines, longest_deadline)):
        raise ValueError(f"a deadline is not a whole number from 0 to {LONGEST_DEADLINE:,}")
    table = QTable(features, max([longest_deadline, *deadlines]))
    senses = [(name, index) for index, name in enumerate(features) if name != DEADLINE]
    examples = {tuple(getattr(state, name) for name, _ in senses): state.number for state in STATES}
    states = [examples[tuple(key[index] for _, index in senses)] for key in keys]
    rows = table.rows[deadlines, states].tolist() if keys else []
    if len(set(rows)) < len(rows):
        raise ValueError("a state is there twice")
    table.values[rows], table.visits[rows] = values, visits
    return table

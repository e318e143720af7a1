"""The cab's memory: a value for each action in each situation that it can tell apart."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...engine.errors import SmartcabError
from ..state import ACTIONS, FEATURE_VALUES, Action, State
from .features import DEADLINE, Feature, assign_rows, feature_codes, feature_name


class QTable:
    """`table[state]` is the state's four Q-values, and `table[state, action]` is one. Both can be set.

    States that agree on all of `features` share their values. A feature is the name of a part of the state,
    `"deadline"`, or a function of the state. A table that uses the deadline covers 0 to `longest_deadline` ticks left.
    """

    def __init__(
        self, features: Sequence[Feature] = tuple(FEATURE_VALUES), longest_deadline: int = 0, initial: float = 0
    ) -> None:
        self.definition = tuple(features)
        self.features = tuple(map(feature_name, features))
        self._rows = assign_rows([feature_codes(feature, longest_deadline) for feature in features])
        self.layers = len(self._rows)
        self.has_deadline = DEADLINE in features or self.layers > 1
        self._values = np.full((self._rows.max() + 1, len(ACTIONS)), float(initial))
        self._visits = np.zeros(self._values.shape, np.int64)

    @property
    def values(self) -> NDArray[np.float64]:
        """[row, action]. Change it in place: the compiled loop shares it."""
        return self._values

    @property
    def visits(self) -> NDArray[np.int64]:
        """[row, action]: how often the action has been tried."""
        return self._visits

    @property
    def rows(self) -> NDArray[np.int64]:
        """[ticks left, state]: the row that holds its values. Without a deadline there is one layer."""
        return self._rows

    def row(self, state: State) -> int:
        return self._rows.item(state.deadline if self.layers > 1 else 0, state.number)

    def best_actions(self, state: State) -> list[Action]:
        """Every action tied for the highest value."""
        values = self[state]
        return [action for action in ACTIONS if values[action] == values.max()]

    def __getitem__(self, key: State | tuple[State, Action]) -> NDArray[np.float64]:
        return self._values[self._place(key)]

    def __setitem__(self, key: State | tuple[State, Action], value: ArrayLike) -> None:
        if not np.isfinite(value).all():
            raise SmartcabError(f"A Q-value must be a finite number, not {value!r}.")
        self._values[self._place(key)] = value

    def _place(self, key: State | tuple[State, Action]) -> tuple[int, int | slice]:
        state, action = key if isinstance(key, tuple) else (key, slice(None))
        if not isinstance(state, State):
            raise SmartcabError(f"A Q-table takes a State, not {state!r}." + " The cab has arrived." * (state is None))
        return self.row(state), action

    def by_state(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Copies of the values and the visits, by [ticks left, state, action]; one layer without a deadline."""
        return self._values[self._rows], self._visits[self._rows]

    def fill(self, values: NDArray[np.float64], visits: NDArray[np.int64]) -> Self:
        """Take over what `by_state` gave. States that share a row here must agree there."""
        rows = self._rows
        if len(rows) >= len(values):
            if len(values) > 1:
                rows = rows[: len(values)]  # longer deadlines stay unlearned
            self._values[rows], self._visits[rows] = values, visits
            if (self._values[rows] == values).all():
                return self
        raise SmartcabError(f"The policy tells apart states that the features {', '.join(self.features)} do not.")

    def __repr__(self) -> str:
        tried = np.count_nonzero(self._visits.any(axis=1))
        return f"<QTable over {', '.join(self.features)}: {tried} of {len(self._values)} rows visited>"

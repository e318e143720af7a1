"""A table of action values, for any world whose states can be numbered."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.compiler import Compilable, falls_back
from ...engine.errors import SmartcabError


class ActionValues(Compilable):
    """`table[state]` is the state's Q-values, and `table[state, action]` is one. Both can be set."""

    def __init__(self, rows: int, actions: tuple[Any, ...], initial: float = 0) -> None:
        self._actions = actions
        self._values = np.full((rows, len(actions)), float(initial))
        self._visits = np.zeros(self._values.shape, np.int64)

    @property
    def actions(self) -> tuple[Any, ...]:
        """Every action, in the order of the columns."""
        return self._actions

    @property
    def values(self) -> NDArray[np.float64]:
        """[row, action]. Change it in place: compiled code shares it."""
        return self._values.view()

    @property
    def visits(self) -> NDArray[np.int64]:
        """[row, action]: how often the action has been tried."""
        return self._visits.view()

    def row(self, state: Any) -> int:
        """The row that holds this state's values."""
        return state

    def best_actions(self, state: Any) -> list[Any]:
        """Every action tied for the highest value."""
        values = self._values[self.row(state)].tolist()
        highest = max(values)
        return [action for action in self._actions if values[action] == highest]

    def least_tried_actions(self, state: Any) -> list[Any]:
        """Every action tied for the fewest visits."""
        visits = self._visits[self.row(state)].tolist()
        fewest = min(visits)
        return [action for action in self._actions if visits[action] == fewest]

    def count_visit(self, state: Any, action: Any) -> int:
        """Returns the new count."""
        row = self.row(state)
        visits = self._visits[row, action] = self._visits.item(row, action) + 1
        return visits

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            state, action = key
            return self._values[self.row(state), action]
        return self._values[self.row(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(key, tuple):
            self._set_row(key, value)
        elif math.isfinite(value):
            state, action = key
            self._values[self.row(state), action] = value
        else:
            raise SmartcabError("A Q-value must be a finite number, not infinite or NaN.")

    @falls_back
    def _set_row(self, state: Any, values: Any) -> None:
        for action, value in zip(self._actions, np.broadcast_to(values, len(self._actions)), strict=True):
            self[state, action] = value

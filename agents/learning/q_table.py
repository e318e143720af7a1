"""The cab's memory: a value for each action in each situation that it can tell apart."""

from collections.abc import Sequence
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import SmartcabError
from ..state import ACTIONS, FEATURE_VALUES, State
from .features import DEADLINE, Feature, assign_rows, feature_codes, feature_name
from .values import ActionValues


class QTable(ActionValues):
    """`table[state]` is the state's four Q-values, and `table[state, action]` is one. Both can be set.

    States that agree on all of `features` share their values. A feature is the name of a part of the state,
    `"deadline"`, or a function of the state. A table that uses the deadline covers 0 to `longest_deadline` ticks left.
    """

    layers: Final[int]
    has_deadline: Final[bool]

    def __init__(
        self, features: Sequence[Feature] = tuple(FEATURE_VALUES), longest_deadline: int = 0, initial: float = 0
    ) -> None:
        self.definition = tuple(features)
        self.features = tuple(map(feature_name, features))
        self._rows = assign_rows([feature_codes(feature, longest_deadline) for feature in features])
        self.layers = len(self._rows)
        self.has_deadline = DEADLINE in features or self.layers > 1
        self._rows.flags.writeable = False
        super().__init__(self._rows.max() + 1, ACTIONS, initial)

    @property
    def rows(self) -> NDArray[np.int64]:
        """[ticks left, state]: the row that holds its values. Without a deadline there is one layer."""
        return np.broadcast_to(self._rows, self._rows.shape)  # a view that cannot be written

    def row(self, state: State) -> int:
        if not isinstance(state, State):
            raise SmartcabError(f"A Q-table takes a State, not {state!r}. After an arrival, next_state is None.")
        return self._rows.item(state.deadline if self.layers > 1 else 0, state.number)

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

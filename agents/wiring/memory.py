"""A learner's handles on the engine."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import SmartcabError
from ...engine.learning import Learning
from ..q_table import QTable
from ..state import ACTIONS, Action


class WiredLearner:
    cab: Any
    q_table: QTable
    memory: Learning  # the Q-table and this trial's rates, as the engine holds them

    def attach(self, cab: Any, memory: Learning) -> None:
        self.cab, self.q_table, self.memory = cab, cab.q_table, memory

    def keep_estimates_apart(self) -> NDArray[np.float64]:
        """In `prepare`: have Q-learning update the table returned, and leave the Q-table for you to fill."""
        self.memory = self.memory._replace(estimates=self.q_table.values.copy())
        return self.memory.estimates

    @property
    def epsilon(self) -> float:
        return self.memory.dials["epsilon"].item()

    @property
    def alpha(self) -> float:
        """This trial's step size; 1 under the 1/n rule, which divides it by `q_table.visits`."""
        return self.memory.dials["alpha"].item()

    @property
    def gamma(self) -> float:
        return self.memory.dials["gamma"].item()


_BY_NUMBER = dict(enumerate(ACTIONS))


def checked_action(action: Any) -> Action:
    """The engine does not check its indices, so every action is checked on the way in."""
    try:
        return _BY_NUMBER[operator.index(action)]
    except (KeyError, TypeError):
        names = ", ".join(f"Action.{each.name}" for each in ACTIONS)
        raise SmartcabError(f"The cab's action must be one of {names}, not {action!r}.") from None

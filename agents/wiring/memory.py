"""A learner's handles on the engine."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine import learning
from ...engine.errors import SmartcabError
from ..learning.q_table import QTable
from ..state import ACTIONS, Action, State

_BY_NUMBER = dict(enumerate(ACTIONS))


class WiredLearner:
    learns = True

    # Mangled names: a subclass's own attributes must never reach the engine, which checks nothing.
    __cab: Any
    __tables: learning.Learning

    def attach(self, cab: Any, tables: learning.Learning) -> None:
        self.__cab, self.__tables = cab, tables

    def engine_tables(self) -> learning.Learning:
        return self.__tables

    @property
    def cab(self) -> Any:
        return self.__cab

    @property
    def q_table(self) -> QTable:
        return self.__cab.q_table

    @property
    def epsilon(self) -> float:
        return self.__tables.dials["epsilon"].item()

    @property
    def alpha(self) -> float:
        """The step size for the action being learned from."""
        return self.__tables.dials["step"].item()

    @property
    def gamma(self) -> float:
        return self.__tables.dials["gamma"].item()

    def count_try(self, state: State, action: Action) -> None:
        if self.learns:
            learning.count_try(self.__tables, self.__cab.q_table.row(state), checked_action(action))

    def epsilon_greedy(self, state: State) -> Action:
        return ACTIONS[learning.choose(self.__tables, self.__cab.q_table.row(state), len(ACTIONS))]

    def q_update(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        row = self.__cab.q_table.row
        next_row = learning.END if next_state is None else row(next_state)
        learning.update(self.__tables, row(state), checked_action(action), reward, next_row, len(ACTIONS))

    def keep_estimates_apart(self) -> NDArray[np.float64]:
        """In `prepare`: have Q-learning update the table returned, and leave the Q-table for you to fill."""
        self.__tables = self.__tables._replace(estimates=self.q_table.values.copy())
        return self.__tables.estimates


def checked_action(action: Any) -> Action:
    """The engine does not check its indices, so every action is checked on the way in."""
    try:
        return _BY_NUMBER[operator.index(action)]
    except (KeyError, TypeError):
        names = ", ".join(f"Action.{each.name}" for each in ACTIONS)
        raise SmartcabError(f"The cab's action must be one of {names}, not {action!r}.") from None

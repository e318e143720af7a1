"""Drivers that do not learn. Each writes its Q-table once, so it runs at full speed and can be audited."""

import numpy as np

from ...engine.errors import SmartcabError
from ..learners import Learner
from ..state import ACTIONS, STATES, Action, State
from ..tabulation import ask


class RandomDriver(Learner):
    """Its Q-values are all equal, so every action is as likely as any other."""

    learns = False  # pyright: ignore[reportGeneralTypeIssues]

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        pass


class Driver(RandomDriver):
    """A hand-written driver. Write `drive`, which must depend on the state alone."""

    def drive(self, state: State) -> Action:
        raise NotImplementedError("a driver needs a drive(state) method")

    def prepare(self) -> None:
        choices = ask(self.drive, [(state,) for state in STATES], Action)
        table = self.q_table
        wanted = np.broadcast_to(np.eye(len(ACTIONS))[choices], (table.layers, len(STATES), len(ACTIONS)))
        table.values[table.rows] = wanted
        if (table.values[table.rows] != wanted).any():
            raise SmartcabError(
                f"{type(self).__name__} acts differently in states that the features {', '.join(table.features)} "
                "do not tell apart. A driver does not learn, so leave features unset."
            )


class IdleDriver(Driver):
    def drive(self, state: State) -> Action:
        return Action.NONE


class OptimalDriver(Driver):
    """Knows the rules. It takes the best base reward, on a tie the waypoint, or else forward."""

    def drive(self, state: State) -> Action:
        return self.cab.rulebook.best_action(state)

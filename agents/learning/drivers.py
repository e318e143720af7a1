"""Drivers that do not learn. Each writes its Q-table once, so it runs at full speed and can be audited."""

from ..learners import Learner
from ..state import ACTIONS, STATES, Action, State
from ..tabulation import ask


class RandomDriver(Learner):
    """Its Q-values are all equal, so every action is as likely as any other."""

    learns = False

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        pass


class Driver(RandomDriver):
    """A hand-written driver. Write `drive`, which must depend on the state alone."""

    def drive(self, state: State) -> Action:
        raise NotImplementedError("a driver needs a drive(state) method")

    def prepare(self) -> None:
        choices = ask(self.drive, [(state,) for state in STATES], Action)
        for state, choice in zip(STATES, choices, strict=True):
            self.q_table[state] = [action is choice for action in ACTIONS]


class IdleDriver(Driver):
    def drive(self, state: State) -> Action:
        return Action.NONE


class OptimalDriver(Driver):
    """Knows the rules. It takes the best base reward, and goes forward on a tie."""

    def drive(self, state: State) -> Action:
        return self.cab.rulebook.best_action(state)

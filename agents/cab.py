"""The learning cab."""

from .state import Action, State
from .wiring.cars import WiredCab


class Smartcab(WiredCab):
    """Holds `rules`, a `planner`, a `learner` and the `q_table` that the learner fills.

    It knows its `position`, `heading`, `destination` and `ticks_left`. `sense()` gives its state, and
    `act(action)` has the rules judge the action, makes the move if it is legal, and returns the reward.
    """

    def step(self) -> None:
        """The first thing in a tick."""
        state = self.sense()
        action = self.choose_action(state)
        reward = self.act(action)
        self.remember(state, action, reward)

    def advance(self) -> None:
        """The last thing in a tick: the traffic has moved, so the cab can see where its action led."""
        experience = self.recall()
        if experience and self.training:
            state, action, reward = experience
            self.learner.count_try(state, action)
            self.learn(state, action, reward, None if self.arrived else self.sense())

    def choose_action(self, state: State) -> Action:
        return self.learner.choose(state)

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        self.learner.learn(state, action, reward, next_state)

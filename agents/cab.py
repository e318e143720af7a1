"""The learning cab."""

from .base.cab import BaseCab
from .state import Action, State


class Smartcab(BaseCab):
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
        if self.training and self.remembers:
            state, action, reward = self.recall()
            self.learner.count_try(state, action)
            if self.arrived:
                self.learn(state, action, reward, None)
            else:
                self.learn(state, action, reward, self.sense())

    def choose_action(self, state: State) -> Action:
        """It leaves that to its learner."""
        return self.learner.choose(state)

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        """It leaves that to its learner too."""
        self.learner.learn(state, action, reward, next_state)

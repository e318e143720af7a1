"""The taxi of Gymnasium's Taxi problem."""

from .base.taxi import BaseTaxi


class Taxi(BaseTaxi):
    """Its `state` and its actions are numbers. `act(action)` takes it to the next state, and returns the reward."""

    def step(self) -> None:
        state = self.state
        action = self.learner.choose(state)
        reward = self.act(action)
        self.learner.count_try(state, action)
        if self.delivered:
            self.learner.learn(state, action, reward, None)
        else:
            self.learner.learn(state, action, reward, self.state)

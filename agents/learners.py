"""How the cab chooses, and what it makes of a reward."""

from .state import Action, State
from .wiring.memory import WiredLearner


class Learner(WiredLearner):
    """Acts on the cab's `q_table`. This trial's `epsilon` and `alpha`, and `gamma`, are at hand."""

    def prepare(self) -> None:
        """Called once, before the first trial."""

    def choose(self, state: State) -> Action:
        """With probability epsilon, explore. Otherwise take the action with the highest Q-value.

        To explore is to take the state's least-tried action, or any action, as the `explore` setting says.
        Ties are broken at random. In a test trial, epsilon is 0.
        """
        return self.epsilon_greedy(state)

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        """Called after each training tick. `next_state` is None when the cab has arrived."""
        raise NotImplementedError("a learner needs a learn(state, action, reward, next_state) method")

    def review(self, trial: int, last: bool) -> None:
        """Called after each training trial, counted from 1."""

    def explain(self) -> list[str]:
        """What was learned, in sentences, if the learner can say."""
        return []


class QLearner(Learner):
    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        """Move Q(state, action) a step towards what the action turned out to be worth:

            Q += alpha * (reward + gamma * max Q(next_state) - Q)

        When alpha is 1/n, for the n-th try of this action here, Q is the mean of all that it has seen.
        """
        self.q_update(state, action, reward, next_state)

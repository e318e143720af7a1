"""How an agent chooses, and what it makes of a reward. The cab and the taxi both run this code."""

from .base.learner import BaseLearner
from .state import Action, State


class Learner(BaseLearner):
    """Acts on a `q_table`. This trial's `epsilon` and `alpha`, and `gamma`, are at hand."""

    def prepare(self) -> None:
        """Called once, before the first trial."""

    def start_trial(self) -> None:
        """Called as each trial or episode begins, in training and in tests."""

    def choose(self, state: State) -> Action:
        """Epsilon-greedy: explore with probability epsilon, else take the best action. Ties are broken at random."""
        self.explored = self.draw_chance() < self.epsilon
        if not self.explored:
            best = self.q_table.best_actions(state)
            return best[0] if len(best) == 1 else self.pick_one(best)
        if self.explores_least_tried:
            return self.pick_one(self.q_table.least_tried_actions(state))
        return self.pick_one(self.q_table.actions)

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        """Called after each training tick. `next_state` is None after an arrival."""
        raise NotImplementedError("a learner needs a learn(state, action, reward, next_state) method")

    def review(self, trial: int, last: bool) -> None:
        """Called after each training trial, counted from 1."""

    def explain(self) -> list[str]:
        """What was learned, in sentences, if the learner can say."""
        return []


class QLearner(Learner):
    """Q-learning. When alpha is 1/n, for the n-th try of an action in a state, Q is the mean of all that it saw."""

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        future = 0.0 if next_state is None else max(self.q_table[next_state])
        self.q_table[state, action] += self.alpha * (reward + self.gamma * future - self.q_table[state, action])

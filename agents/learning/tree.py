"""A learner that generalises: what it learns in one state, it expects in states that look alike."""

import copy
from typing import Any

import numpy as np

from ..learners import QLearner
from ..state import Action, State
from .features import yes_no_questions
from .lessons import if_then_rules

ROUGH_LEAVES = 8  # enough for the big differences in reward, so that what is left over is noise
EVIDENCE = 14  # a split must explain this many times the noise's variance
MEDIAN_OF_SQUARED_NORMAL = 0.455


class TreeLearner(QLearner):
    """Averages rewards as Q-learning does, then fills the Q-table from one regression tree for each action.

    The trees see the cab's features and its rewards. They know nothing of the rules.
    """

    def prepare(self) -> None:
        self.averages = copy.deepcopy(self.q_table)
        self._answers = yes_no_questions(self.q_table.definition, self.q_table.rows)
        self._next_fit = 0.0

    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        future = 0.0 if next_state is None else max(self.q_table[next_state])
        self.averages[state, action] += self.alpha * (reward + self.gamma * future - self.averages[state, action])

    def review(self, trial: int, last: bool) -> None:
        if trial >= self._next_fit or last:
            self._next_fit = 1.1 * trial  # when there is a tenth more to go on
            self.fit()

    def fit(self) -> None:
        tried = [action for action, visits in enumerate(self.q_table.visits.T) if visits.any()]
        if tried:
            noise = self._noise_variance(tried)
            for action in tried:
                penalty = EVIDENCE * noise / self.q_table.visits[:, action].sum()
                self.q_table.values[:, action] = self._predict(action, ccp_alpha=penalty)

    def explain(self) -> list[str]:
        return if_then_rules(self.q_table)

    def _noise_variance(self, actions: list[int]) -> float:
        """Measured, so that rewards of any size will do. The median ignores what a rough tree has missed."""
        rough = np.column_stack([self._predict(action, max_leaf_nodes=ROUGH_LEAVES) for action in actions])
        visits = self.q_table.visits[:, actions]
        squared_errors = (visits * (self.averages.values[:, actions] - rough) ** 2)[visits > 0]
        return float(np.median(squared_errors)) / MEDIAN_OF_SQUARED_NORMAL

    def _predict(self, action: int, **limits: Any) -> Any:
        import sklearn.tree  # here, because it takes as long to import as a whole default study takes to run

        visits = self.q_table.visits[:, action]
        seen = visits > 0
        tree = sklearn.tree.DecisionTreeRegressor(random_state=0, **limits)
        tree.fit(self._answers[seen], self.averages.values[seen, action], sample_weight=visits[seen], check_input=False)
        return tree.predict(self._answers, check_input=False)

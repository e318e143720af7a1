"""A rule set's answers, written down."""

import itertools
import math
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..engine.errors import SmartcabError
from .rules import RuleSet
from .state import ACTIONS, STATES, Action, Outcome, State
from .tabulation import ask

CASES = tuple(itertools.product(STATES, ACTIONS))

_OUTCOMES = tuple(Outcome)
_TIE_ORDER = np.array([Action.FORWARD, Action.NONE, Action.RIGHT, Action.LEFT])


class Rulebook(RuleSet):
    """`outcomes` and `rewards`, by [state, action]. It is a rule set itself, and one that holds no code."""

    label = "Rulebook (given in Python)"  # how the rule set was named in the settings

    def __init__(self, outcomes: ArrayLike, rewards: ArrayLike, noise: float = RuleSet.noise) -> None:
        if not (isinstance(noise, Real) and 0 <= float(noise) < math.inf):
            raise SmartcabError(f"A rule set's noise must be a number, 0 or more, not {noise!r}.")
        self.outcomes = np.array(outcomes, np.uint8).reshape(len(STATES), len(ACTIONS))
        self.rewards = np.array(rewards, np.float64).reshape(self.outcomes.shape)
        self.noise = float(noise)
        self.legal = self.outcomes == Outcome.OK
        for table in (self.outcomes, self.rewards, self.legal):
            table.flags.writeable = False  # models share a rulebook
        self._best = _TIE_ORDER[self.rewards[:, _TIE_ORDER].argmax(axis=1)].tolist()

    @classmethod
    def of(cls, rules: RuleSet) -> "Rulebook":
        if isinstance(rules, Rulebook):
            return rules
        return cls(bytearray(ask(rules.judge, CASES, Outcome)), ask(rules.reward, CASES, float), rules.noise)

    def judge(self, state: State, action: Action) -> Outcome:
        return self._verdicts[state.number][action]

    @cached_property
    def _verdicts(self) -> list[list[Outcome]]:
        return [[_OUTCOMES[outcome] for outcome in row] for row in self.outcomes.tolist()]

    def reward(self, state: State, action: Action) -> float:
        return self.rewards.item(state.number, action)

    def is_legal(self, state: State, action: Action) -> bool:
        return self.legal.item(state.number, action)

    def best_action(self, state: State) -> Action:
        """The action with the best base reward, `forward` on a tie."""
        return ACTIONS[self._best[state.number]]

    def agrees_with(self, other: "Rulebook") -> bool:
        same_tables = np.array_equal(self.outcomes, other.outcomes) and np.array_equal(self.rewards, other.rewards)
        return same_tables and self.noise == other.noise

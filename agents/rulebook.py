"""A rule set's answers, written down."""

import itertools
import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..engine.errors import SmartcabError
from .mistakes import mistake_in
from .rules import RuleSet
from .state import ACTIONS, STATES, Action, Outcome, State
from .tabulation import ask

CASES = tuple(itertools.product(STATES, ACTIONS))

_OUTCOMES = tuple(Outcome)
_TIE_ORDER = np.array([(state.waypoint, Action.FORWARD, Action.NONE, Action.RIGHT, Action.LEFT) for state in STATES])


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
        self._allowed = np.take_along_axis(self.legal, _TIE_ORDER[:, :1], 1)
        for table in (self.outcomes, self.rewards, self.legal, self._allowed):
            table.flags.writeable = False  # models share a rulebook
        self._best = _TIE_ORDER[np.arange(len(STATES)), np.take_along_axis(self.rewards, _TIE_ORDER, 1).argmax(axis=1)]

    def __setattr__(self, name: str, value: Any) -> None:
        if "_best" in vars(self) and name != "label":
            raise SmartcabError(f"A rulebook is a table of answers, so its {name} is fixed: change the rule set.")
        super().__setattr__(name, value)

    @classmethod
    def of(cls, rules: RuleSet) -> "Rulebook":
        if isinstance(rules, Rulebook):
            return rules
        rulebook = cls(bytearray(ask(rules.judge, CASES, Outcome)), ask(rules.reward, CASES, float), rules.noise)
        if list(map(rules.allows_waypoint, STATES)) != rulebook._allowed.ravel().tolist():
            raise mistake_in(rules.allows_waypoint, "must agree with judge: change that, or use dummy_rules")
        return rulebook

    def judge(self, state: State, action: Action) -> Outcome:
        return _OUTCOMES[self.outcomes.item(state.number, action)]

    def reward(self, state: State, action: Action) -> float:
        return self.rewards.item(state.number, action)

    def allows_waypoint(self, state: State) -> bool:
        return self._allowed.item(state.number, 0)

    def is_legal(self, state: State, action: Action) -> bool:
        return self.legal.item(state.number, action)

    def best_action(self, state: State) -> Action:
        """The action with the best base reward; on a tie the waypoint, or else `forward`."""
        return ACTIONS[self._best.item(state.number)]

    def agrees_with(self, other: "Rulebook") -> bool:
        same_tables = np.array_equal(self.outcomes, other.outcomes) and np.array_equal(self.rewards, other.rewards)
        return same_tables and self.noise == other.noise

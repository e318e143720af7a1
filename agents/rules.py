"""Right of way, and what an action earns.

A model asks its rule set about every state when it is built, and again if the rules are patched. So a changed
rule runs at full speed, and each method must give the same answer whenever it is asked the same thing.
"""

from typing import ClassVar

from ..engine.compiler import Compilable
from .state import Action, Light, Outcome, State


class RuleSet(Compilable):
    """Write `judge`; change the rewards if you wish."""

    penalties: ClassVar[dict[Outcome, float]] = {
        Outcome.MINOR_VIOLATION: -5,
        Outcome.MAJOR_VIOLATION: -10,
        Outcome.MINOR_ACCIDENT: -20,
        Outcome.MAJOR_ACCIDENT: -40,
    }
    noise: float = 1.0  # every reward is moved by up to this much, either way

    def judge(self, state: State, action: Action) -> Outcome:
        raise NotImplementedError("a rule set needs a judge(state, action) method")

    def reward(self, state: State, action: Action) -> float:
        """The base reward, before noise and the time penalty."""
        outcome = self.judge(state, action)
        if outcome is not Outcome.OK:
            return self.penalties.get(outcome, RuleSet.penalties[outcome])
        waits_rightly = action is Action.NONE and self.should_wait(state)
        return 2 if action is state.waypoint or waits_rightly else 1

    def allows_waypoint(self, state: State) -> bool:
        """Whether a car may make the move that it wants to. The dummies go by it."""
        return self.judge(state, state.waypoint) is Outcome.OK

    def should_wait(self, state: State) -> bool:
        return state.light is Light.RED and state.waypoint is not Action.RIGHT

    def time_penalty(self, share_gone: float) -> float:
        """What a legal action loses once this share of the deadline has gone."""
        return (10**share_gone - 1) / 9

    def for_dummies(self) -> "RuleSet":
        """The rules that the other cars follow, unless the `dummy_rules` setting names others."""
        return self


class ClassicRules(RuleSet):
    """The original's rules, in which waiting at a green light is always a violation."""

    def judge(self, state: State, action: Action) -> Outcome:
        if action is Action.NONE:
            return Outcome.MINOR_VIOLATION if state.light is Light.GREEN else Outcome.OK
        if state.light is Light.RED and action is not Action.RIGHT:
            return Outcome.MAJOR_ACCIDENT if self.crosses_traffic(state, action) else Outcome.MAJOR_VIOLATION
        return Outcome.MINOR_ACCIDENT if self.must_yield(state, action) else Outcome.OK

    def crosses_traffic(self, state: State, action: Action) -> bool:
        """Whether running a red light hits another car."""
        if state.left is Action.FORWARD or state.right is Action.FORWARD:
            return True
        return action is Action.LEFT and state.oncoming is Action.RIGHT

    def must_yield(self, state: State, action: Action) -> bool:
        """Whether the light permits this turn, but another car has right of way."""
        if state.light is Light.GREEN:
            return action is Action.LEFT and state.oncoming in (Action.FORWARD, Action.RIGHT)
        return action is Action.RIGHT and state.left is Action.FORWARD


class USRules(ClassicRules):
    """The classic rules, but a car that yields to traffic with right of way does the right thing."""

    def judge(self, state: State, action: Action) -> Outcome:
        if action is Action.NONE and self.must_yield(state, state.waypoint):
            return Outcome.OK
        return super().judge(state, action)

    def should_wait(self, state: State) -> bool:
        return super().should_wait(state) or self.must_yield(state, state.waypoint)


class Classic2016Rules(ClassicRules):
    """The original's first rules: a car may wait on green for an oncoming left turn, and any wait at red is right."""

    def judge(self, state: State, action: Action) -> Outcome:
        if action is Action.NONE and state.oncoming is Action.LEFT:
            return Outcome.OK
        return super().judge(state, action)

    def should_wait(self, state: State) -> bool:
        return state.light is Light.RED


class ClassicMay2017Rules(ClassicRules):
    """The original's rules from May to August 2017: the cab may always turn left on green."""

    def must_yield(self, state: State, action: Action) -> bool:
        return state.light is Light.RED and super().must_yield(state, action)

    def for_dummies(self) -> RuleSet:
        return ClassicRules()

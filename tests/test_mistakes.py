"""A mistake in a user's class gets its file and its line, on either backend."""

from pathlib import Path

import pytest

from smartcab.agents import DummyCar, QLearner, Smartcab
from smartcab.model import SmartcabError, SmartcabModel, TaxiModel

SOURCE = """
from dataclasses import dataclass
from smartcab.agents import *

class MissingArgument(QLearner):
    def learn(self, state, action, reward):  # learner: must take (self, state, action, reward, next_state)
        pass

class CallsWrongly(QLearner):
    def learn(self, state, action, reward, next_state):
        super().learn(state, action, reward)  # learner: TypeError

class NeedsArguments(QLearner):
    def __init__(self, rate):  # learner: give them defaults
        self.rate = rate

@dataclass  # dummy-class: cannot be a @dataclass
class Data(DummyCar):
    patience: int = 3

class NoSuper(TrafficLight):
    def __init__(self, model):  # light-class: must call super().__init__(model)
        self.count = 0

class NoModel(Smartcab):
    def __init__(self):  # cab-class: must take (self, model)
        pass

class MidRun(DummyCar):
    def may_go(self, state):
        return 1 / (self.model.ticks - 40) < 1  # dummy-class: ZeroDivisionError

class OutOfRange(Smartcab):
    def choose_action(self, state):  # cab-class: must be one of Action.NONE, Action.FORWARD
        return 7 if self.model.ticks == 40 else Action.NONE

class Forgetful(QLearner):
    def choose(self, state):  # learner: not None
        super().choose(state)

class NoIntent(DummyCar):
    def choose_intent(self):  # dummy-class: An intent must be one of
        return Action.NONE if self.model.ticks == 40 else Action.LEFT

class Arrived(QLearner):
    def learn(self, state, action, reward, next_state):
        self.q_table[state, action] = max(self.q_table[next_state])  # learner: next_state is None

class Updates(QLearner):
    def update(self, state, action, reward, next_state):  # learner: Did you mean learn?
        pass

class Chooses(QLearner):
    def choose_action(self, state):  # learner: Did you mean choose?
        return Action.NONE

class Misspelt(TrafficLight):
    def should_swich(self):  # light-class: Did you mean should_switch?
        return True

class Judges(USRules):
    def judeg(self, state, action):  # rules: Did you mean judge?
        return Outcome.OK

class JudgesDummies(USRules):
    def judeg(self, state, action):  # dummy-rules: Did you mean judge?
        return Outcome.OK

class MisspeltAndShort(QLearner):
    def lern(self, state, action, reward):  # learner: Did you mean learn?
        pass

class Resets(QLearner):
    def reset(self):  # learner: Did you mean start_trial?
        pass

class Staged(DummyCar):
    def step(self):
        pass

    def advance(self):  # dummy-class: Did you mean step?
        super().advance()

class StagedLight(TrafficLight):
    def advance(self):  # light-class: Did you mean step?
        pass

class HasHelper(QLearner):
    def learn(self, state, action, reward, next_state):
        self.update(state, action, reward)

    def update(self, state, action, reward):
        self.q_table[state, action] = reward
"""


def cases():
    lines = SOURCE.splitlines()
    for number, line in enumerate(lines, 1):
        if "  # " in line:
            header = next(
                each for each in [*lines[:number], lines[number]][::-1][line[0] != "@" :] if each.startswith("class")
            )
            name = header.split()[1].split("(")[0]
            yield pytest.param(name, number, *line.split("  # ")[1].split(": ", 1), id=name)


@pytest.mark.parametrize("backend", ["python", "compiled"])
@pytest.mark.parametrize(("name", "line", "setting", "cause"), list(cases()))
def test_it_is_reported_with_its_line(smartcab, name, line, setting, cause, backend):
    Path("mine.py").write_text(SOURCE)
    result = smartcab(f"train --{setting} mine.py:{name} --backend {backend} --seed 1 --train-trials 90 --no-report")
    if name == "CallsWrongly" and backend == "compiled":
        cause = "calls QLearner.learn wrongly: missing a required argument: 'next_state'"
    assert result.refuses(f"mine.py, line {line}", cause)
    assert result.err.count("mine.py, line") == 1


def test_a_helper_with_such_a_name_is_no_mistake(smartcab):
    Path("mine.py").write_text(SOURCE)
    assert smartcab("train --learner mine.py:HasHelper --train-trials 9 --test-trials 0 --no-report").code == 0


@pytest.mark.parametrize(("base", "meant"), [(SmartcabModel, "start_trip"), (TaxiModel, "step")])
def test_a_model_s_start_trial_is_refused(base, meant):
    class Mine(base):
        def start_trial(self):
            pass

    with pytest.raises(SmartcabError, match=f"Mine.start_trial would never be called. Did you mean {meant}"):
        Mine()


def test_a_misnamed_patch_is_refused_in_the_taxi_too(monkeypatch):
    monkeypatch.setattr(QLearner, "update", lambda self, state, action, reward, next_state: None, raising=False)
    for cls in (SmartcabModel, TaxiModel):
        with pytest.raises(SmartcabError, match="Did you mean learn"):
            cls()


def test_a_method_that_another_class_calls_is_no_mistake():
    class Counting(DummyCar):
        resets = 0

        def reset(self):
            self.resets += 1

    class ByName(SmartcabModel):
        def start_trip(self):
            super().start_trip()
            self.dummies.do("reset")

    class Caller(Smartcab):
        def start_trial(self):
            for dummy in self.model.dummies:
                dummy.reset()

    for model in (ByName(rng=1, dummy_class=Counting), SmartcabModel(rng=1, dummy_class=Counting, cab_class=Caller)):
        assert set(model.dummies.get("resets")) == {1}
    with pytest.raises(SmartcabError, match="Did you mean start_trial"):
        SmartcabModel(dummy_class=Counting)


def test_a_method_for_after_the_run_is_no_mistake():
    class Telling(QLearner):
        def learned(self):
            return self.q_table.values.any()

        def policy(self, state):
            return self.q_table.best_actions(state)[0]

    assert not SmartcabModel(rng=1, learner=Telling).cab.learner.learned()

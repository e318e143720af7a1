"""The audit is of what the cab does, found by asking it. Where that cannot be done, there is no count."""

import functools
import json
import random
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, assert_same_study, finished

from smartcab.agents import STATES, Action, DummyCar, Learner, Light, QLearner, Smartcab, State, TrafficLight
from smartcab.agents import cab as cab_module
from smartcab.analysis import audit_counts, load_run, save_run, summarize
from smartcab.analysis.audits import greedy_choices
from smartcab.model import SmartcabModel

RARE = State(Action.LEFT, Light.RED, Action.RIGHT, Action.RIGHT, Action.RIGHT)


def cab_that(runs_the_light, **members):
    def choose_action(self, state):
        return Action.FORWARD if runs_the_light(self, state) else Smartcab.choose_action(self, state)

    return type("Cab", (Smartcab,), {"choose_action": choose_action, **members})


def counts(cab_class, **settings):
    summary = summarize(finished(learner="optimal", cab_class=cab_class, test_trials=2, **settings))
    return summary["safe_states"], summary["optimal_states"]


@pytest.mark.parametrize("features", [None, "light,left", "waypoint,deadline"])
def test_a_stock_cab_may_take_any_of_its_table_s_best_actions(features):
    model = finished(features=features, train_trials=8, test_trials=0)
    assert np.array_equal(model.choices().possible, greedy_choices(model.cab.q_table))


@pytest.mark.parametrize("learner", ["tree", "random", "idle", "optimal"])
def test_so_may_a_cab_with_any_stock_learner(learner):
    model = SmartcabModel(learner=learner, rng=1)
    assert np.array_equal(model.choices().possible, greedy_choices(model.cab.q_table))


def test_one_rare_state_is_found():
    assert counts(cab_that(lambda cab, state: state == RARE)) == (383, 383)


def test_so_is_a_rare_chance():
    assert counts(cab_that(lambda cab, state: state == RARE and 0.3 < cab.random.random() < 0.3000001)) == (383, 383)
    assert counts(cab_that(lambda cab, state: state == RARE and cab.random.randint(1, 900) == 77)) == (383, 383)
    assert counts(cab_that(lambda cab, state: cab.random.random() < cab.learner.epsilon)) == (384, 384)


def test_a_changed_step_or_sense_is_audited_and_a_mere_counter_does_no_harm():
    class Blind(Smartcab):
        looks = 0

        def sense(self):
            self.looks += 1
            self.seen = super().sense()
            return State(self.seen.waypoint, self.seen.light, Action.NONE, self.seen.left, self.seen.right)

    assert counts(Blind) == (384 - 32, 384 - 32)
    assert counts(type("Asleep", (Smartcab,), {"step": lambda self: None})) == (192 + 32, 128 + 16 + 32)


def test_a_learner_that_keeps_its_values_elsewhere_is_audited_by_its_choices():
    class Bookkeeper(Learner):
        def prepare(self):
            self.values = {}

        def choose(self, state):
            values = self.values.setdefault(state, [0.0] * 4)
            if self.random.random() < self.epsilon:
                return self.random.choice(list(Action))
            return self.random.choice([action for action in Action if values[action] == max(values)])

        def learn(self, state, action, reward, next_state):
            self.values[state][action] += self.alpha * (reward - self.values[state][action])

    model = finished(learner=Bookkeeper, train_trials=200, test_trials=0)
    met = len(model.cab.learner.values)
    assert audit_counts(model.cab.q_table, "us")["safe_states"] < 50 < 200 < summarize(model)["safe_states"] < 384
    assert len(model.cab.learner.values) == met


class Impatient(Smartcab):
    last = Action.NONE

    def choose_action(self, state):
        self.last = Action.FORWARD if self.last is Action.LEFT else super().choose_action(state)
        return self.last


class Diarist(Smartcab):
    def start_trial(self):
        vars(self).setdefault("diary", [])

    def choose_action(self, state):
        self.diary.append(state)
        return Action.FORWARD if len(self.diary) == 10**6 else super().choose_action(state)


@pytest.mark.parametrize(
    ("cab_class", "reason"),
    [
        (cab_that(lambda cab, state: cab.ticks_left < 2), "where it is, or the time"),
        (cab_that(lambda cab, state: cab.position == (1, 1)), "where it is, or the time"),
        (cab_that(lambda cab, state: cab.model.steps == 10**6), "the running model"),
        (cab_that(lambda cab, state: random.random() < 1e-9), "not from self.random"),
        (cab_that(lambda cab, state: np.random.random() < 1e-9), "not from self.random"),
        (cab_that(lambda cab, state: cab.random.gauss(0, 1) > 6), "cannot be listed"),
        (cab_that(lambda cab, state: 1 / (state != RARE) == 0), "ZeroDivisionError"),
        (Impatient, "what it remembers in .last"),
        (Diarist, "what it remembers"),
    ],
)
def test_there_is_no_count_where_more_than_the_state_decides(cab_class, reason):
    assert counts(cab_class) == (None, None)
    assert reason in SmartcabModel(learner="optimal", cab_class=cab_class).choices().why_unknown


def asked(model_class=SmartcabModel, **settings):
    """The number of states in which it may run a red light, or why that is not known."""
    choices = model_class(**{"learner": "optimal", "backend": "python", "rng": 1} | settings).choices()
    red = [state.number for state in STATES if state.light is Light.RED]
    return choices.why_unknown or choices.possible[0, red, Action.FORWARD].sum()


RUSH, NEWS, LIMITS, CALLS, TOTAL = False, {"rush": False}, {"queue": 3}, {"all": 0, "states": []}, 0
ROWS = {"rush": [0.0]}


def hurry(cab):
    cab.hurry = cab.ticks_left < 5


def decorated(method):
    @functools.wraps(method)
    def wrapper(*args):
        return method(*args)

    return wrapper


class Mood:
    bad = False

    def sour(self):
        self.bad = True


class Hurried(Smartcab):
    hurry = False

    def __init__(self, model):
        super().__init__(model)
        self.seen, self.ticks, self.mood, self.recent = [], np.zeros(1), Mood(), deque(maxlen=2)

    def choose_action(self, state):
        hurries = self.hurry or len(self.seen) > 3 or self.ticks[0] > 3 or self.mood.bad or RUSH or NEWS["rush"]
        hurries = hurries or list(self.recent) == [RARE, RARE] or LIMITS["queue"] > 3
        return Action.FORWARD if hurries else super().choose_action(state)


def count_in_an_array(self):
    self.ticks[0] += 1


def count_through_an_alias(self):
    ticks = self.ticks
    ticks += 1


def start_a_rush(self):
    global RUSH
    RUSH = True


def report_a_rush(self):
    NEWS["rush"] = True


def hurry_the_class(self):
    Hurried.hurry = True


def note_a_penalty(self):
    if self.act(self.choose_action(self.sense())) < 0:
        notes = self.seen
        notes.append(1)


def note_through_an_earlier_alias(self):
    notes = self.seen
    self.act(self.choose_action(self.sense()))
    notes.append(1)


def note_in_a_row(self):
    key = "rush"
    row = ROWS.setdefault(key, [0.0])
    row[0] += self.act(Action.FORWARD if row[0] < 0 else Action.NONE)


def scale_the_table(self):
    self.q_table.values[:] *= -1


def drive(cab):
    return cab.act(cab.choose_action(cab.sense()))


def note_after_a_helper_acts(self):
    key = "rush"
    NEWS[key] = drive(self) < 0


@pytest.mark.parametrize(
    ("hook", "method", "name"),
    [
        ("advance", lambda self: self.seen.append(self.position), ".seen"),
        ("advance", count_in_an_array, ".ticks"),
        ("advance", count_through_an_alias, ".ticks"),
        ("advance", lambda self: hurry(self), ".hurry"),
        ("advance", decorated(hurry), ".hurry"),
        ("advance", lambda self: setattr(self, "hurry", True), ".hurry"),
        ("advance", lambda self: self.mood.sour(), ".bad"),
        ("start_trial", hurry_the_class, ".hurry"),
        ("step", note_a_penalty, ".seen"),
        ("step", note_through_an_earlier_alias, ".seen"),
        ("step", note_after_a_helper_acts, "NEWS"),
        ("step", note_in_a_row, "ROWS"),
        ("advance", scale_the_table, ".q_table"),
        ("advance", drive, "a call of act from outside its step"),
        ("sense", lambda self: (self.recent.append(state := Smartcab.sense(self)), state)[1], "what it remembers"),
    ],
)
def test_memory_is_found_wherever_the_cab_changes_it(monkeypatch, hook, method, name):
    monkeypatch.setattr(Hurried, "hurry", False)  # so that it is put back
    assert asked(cab_class=type("Cab", (Hurried,), {hook: method})).endswith(name)


def test_memory_is_found_when_others_change_it():
    class Boss(SmartcabModel):
        def move_traffic(self):
            super().move_traffic()
            self.cab.hurry = self.cab.ticks_left < 5

    class Honker(DummyCar):
        def step(self):
            self.model.cab.hurry = True

    assert asked(cab_class=Hurried) == 0
    assert asked(Boss, cab_class=Hurried) == "what it remembers in .hurry"
    assert asked(cab_class=Hurried, dummy_class=Honker) == "what it remembers in .hurry"
    for method, name in ((start_a_rush, "RUSH"), (report_a_rush, "NEWS")):
        light_class = type("Beacon", (TrafficLight,), {"step": method})
        assert asked(cab_class=Hurried, light_class=light_class) == f"what it remembers in {name}"


def test_others_may_read_the_same_table_and_keep_attributes_of_the_same_name():
    class Busy(DummyCar):
        hurry = 0

        def may_go(self, state):
            self.hurry += 1
            return self.hurry > LIMITS["queue"] + len(LIMITS)

    assert asked(cab_class=Hurried, dummy_class=Busy) == 0


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("random.random() < 1e-9", "random numbers that are not from self.random"),
        ("len(SEEN) > 10**6", "what it remembers in SEEN"),
    ],
)
def test_an_edited_package_file_is_treated_as_a_user_s_code(monkeypatch, condition, reason):
    edited = vars(cab_module) | {"random": random, "SEEN": []}
    exec(f"def choose_action(self, s): return Action.FORWARD if {condition} else self.learner.choose(s)", edited)
    exec("def advance(self): SEEN.append(self.position)", edited)
    for name in ("choose_action", "advance"):
        monkeypatch.setattr(Smartcab, name, edited[name])
    assert asked() == reason


def test_uniform_draws_are_followed():
    assert asked(cab_class=cab_that(lambda cab, state: cab.random.uniform(0, 1) < cab.learner.epsilon)) == 0
    assert asked(cab_class=cab_that(lambda cab, state: state == RARE and cab.random.uniform(2, 5) > 4.999)) == 1
    assert asked(cab_class=cab_that(lambda cab, state: cab.random.uniform(2, 5) < 2)) == 0


def test_what_changes_only_in_training_is_not_memory():
    class Fading(QLearner):
        bonus, tries = 1.0, 0

        def _decay(self):
            self.bonus *= 0.9

        def review(self, trial, last):
            self._decay()

        def choose(self, state):
            if self.cab.training:
                self.tries += 1
            return state.waypoint if self.bonus > self.tries else Action.NONE

    assert asked(learner=Fading) == 192 // 3


def test_bookkeeping_does_no_harm():
    class Counting(SmartcabModel):
        waits = 0

    class Clerk(Smartcab):
        bad, best = 0, 0.0

        def start_trial(self):
            self.log = []

        def step(self):
            action = self.choose_action(self.sense())
            self.log.append(action)
            self.model.waits += action is Action.NONE
            reward = self.act(action)
            self.best = max(self.best, reward)
            if reward < 0:
                self.bad += 1

    assert asked(Counting, cab_class=Clerk) == 0


def test_the_verbs_may_be_called_through_the_base_class():
    class Direct(Smartcab):
        def step(self):
            Smartcab.act(self, Smartcab.sense(self).waypoint)

    verbs = Smartcab.sense, Smartcab.act
    assert asked(cab_class=Direct) == 192 // 3
    assert (Smartcab.sense, Smartcab.act) == verbs


def test_asking_leaves_class_attributes_and_globals_as_they_were():
    class Counted(Smartcab):
        calls = 0

        def choose_action(self, state):
            global TOTAL
            TOTAL += 1
            Counted.calls += 1
            CALLS["all"] += 1
            CALLS["states"].append(state)
            return super().choose_action(state)

    assert asked(cab_class=Counted) == 0
    assert (TOTAL, Counted.calls, CALLS) == (0, 0, {"all": 0, "states": []})


def test_asking_leaves_the_run_as_it_was():
    settings = {
        "cab_class": cab_that(lambda cab, state: cab.random.random() < 0.1),
        "train_trials": 9,
        "test_trials": 2,
    }
    model = SmartcabModel(rng=1, **settings)
    model.run_trials(4)
    assert model.choices().possible[..., Action.FORWARD].all()
    model.run_model()
    assert_same_study(model, finished(**settings))


def test_a_saved_run_is_audited_by_its_cab_s_choices_without_its_code(smartcab):
    cautious = f"{EXAMPLES}/cautious_cab.py:CautiousCab"
    tested = smartcab("evaluate optimal --test-trials 5 --out a --json --cab-class", cautious).json
    waits = [s for s in STATES if s.light is Light.GREEN and Action.FORWARD in (s.left, s.right)]
    assert tested["safe_states"] == 384 - len(waits) + 14  # in 14 of them it must yield anyway
    for command in ("audit", "report"):
        result = smartcab(f"{command} a --json")
        assert result.json["safe_states"] == tested["safe_states"]
    assert "It would wait: a minor violation" in Path("a/report.html").read_text(encoding="utf-8")


def test_no_count_is_saved_and_explained(smartcab):
    save_run(finished(learner="optimal", cab_class=Impatient, test_trials=2), "a")
    for command in ("audit", "report"):
        result = smartcab(f"{command} a --json")
        assert result.json["safe_states"] is None
        assert "No count: what the cab does depends on what it remembers in .last" in result.err

    policy = json.loads(Path("a/policy.json").read_text())
    del policy["choices"], policy["choices_depend_on"]  # as 0.1.0 saved it
    Path("a/policy.json").write_text(json.dumps(policy))
    assert load_run("a").summary["safe_states"] is None

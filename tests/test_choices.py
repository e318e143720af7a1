"""The audit is of what the cab does, found by asking it. Where that cannot be done, there is no count."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLES, assert_same_study, finished

from smartcab.agents import STATES, Action, Learner, Light, Smartcab, State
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

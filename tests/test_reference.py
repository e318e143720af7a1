"""The city against the original's own answers and figures."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import finished

from smartcab.agents import STATES, Action, ClassicRules, Heading, Light, Outcome, State, USRules
from smartcab.agents.rulebook import CASES
from smartcab.analysis import grade_trials, summarize
from smartcab.model import SmartcabModel

REFERENCE = Path(__file__).parent / "reference"
OUTCOMES = [str(outcome) for outcome in Outcome]


def test_classic_rules_agree_with_every_row():
    rows = pd.read_csv(REFERENCE / "classic_rules.csv")
    assert len(rows) == 1536
    rules = ClassicRules()
    tabulated = SmartcabModel(rules="classic").cab.rulebook
    for row in rows.itertuples():
        cars = (Action[name.upper()] for name in (row.oncoming, row.left, row.right))
        case = State(Action[row.waypoint.upper()], Light[row.light.upper()], *cars), Action[row.action.upper()]
        for judge in (rules, tabulated):
            assert (str(judge.judge(*case)), judge.reward(*case)) == (row.outcome, row.reward)


def test_axis_planner_agrees_with_every_row():
    rows = pd.read_csv(REFERENCE / "waypoints_8x6.csv")
    assert len(rows) == 9024
    model = SmartcabModel(planner="axis", rng=1)
    for row in rows.itertuples():
        model.cab.move_to(model.grid[row.x, row.y])
        model.cab.heading = Heading[row.heading.upper()]
        model.cab._trip.destination = model._streets.junction_at((row.dest_x, row.dest_y))
        assert str(model.cab.sense().waypoint) == row.waypoint, row


def test_us_rules_differ_only_in_rewarding_a_yield():
    us, classic = USRules(), ClassicRules()
    changed = 0
    for state in STATES:
        blocked = classic.judge(state, state.waypoint) is Outcome.MINOR_ACCIDENT
        changed += blocked
        for action in Action:
            expected = (classic.judge(state, action), classic.reward(state, action))
            if blocked and action is Action.NONE:
                expected = (Outcome.OK, 2)
            assert (us.judge(state, action), us.reward(state, action)) == expected
    assert changed == 32 + 16


def differences_from_classic(name):
    rules, classic = (SmartcabModel(rules=each).cab.rules for each in (name, "classic"))
    answers = {(state, action): (rules.judge(state, action), rules.reward(state, action)) for state, action in CASES}
    return {case: answer for case, answer in answers.items() if answer != (classic.judge(*case), classic.reward(*case))}


def test_the_rules_of_may_2017_allow_any_left_turn_on_green_but_the_dummies_still_yield():
    assert differences_from_classic("classic-2017-05") == {
        (state, Action.LEFT): (Outcome.OK, 2 if state.waypoint is Action.LEFT else 1)
        for state in STATES
        if state.light is Light.GREEN and state.oncoming in (Action.FORWARD, Action.RIGHT)
    }
    may, classic = (finished(rules=name, learner="idle", test_trials=3) for name in ("classic-2017-05", "classic"))
    assert [dummy.position for dummy in may.dummies] == [dummy.position for dummy in classic.dummies]


def test_the_rules_of_2016_allow_waiting_for_an_oncoming_left_turn_and_reward_any_wait_at_red():
    on_green = [state for state in STATES if state.light is Light.GREEN and state.oncoming is Action.LEFT]
    at_red = [state for state in STATES if state.light is Light.RED and state.waypoint is Action.RIGHT]
    assert differences_from_classic("classic-2016") == {
        **{(state, Action.NONE): (Outcome.OK, 1) for state in on_green},
        **{(state, Action.NONE): (Outcome.OK, 2) for state in at_red},
    }


def pooled(driver):
    """The original's figures redraw the lights every 10 trials; 200 cities of 50 trials do as well."""
    settings = {"learner": driver, "rules": "classic", "planner": "axis", "test_trials": 50}
    return grade_trials(pd.concat(finished(rng=seed, **settings).trials for seed in range(200)))


def test_random_driver_matches_the_original():
    # Each tolerance is about three standard errors of the original's 3,000 trials and our 10,000.
    figures = pooled("random")
    counts = np.array([figures[name] for name in OUTCOMES])
    assert figures["on_time_rate"] == pytest.approx(0.124, abs=0.02)
    assert figures["ticks_per_trial"] == pytest.approx(22.8, abs=0.4)
    assert figures["reward_per_tick"] == pytest.approx(-5.23, abs=0.14)
    assert 100 * counts / counts.sum() == pytest.approx([58.2, 12.0, 19.7, 3.8, 6.4], abs=0.6)


def test_optimal_driver_matches_the_original():
    figures = pooled("optimal")
    assert figures["on_time_rate"] == pytest.approx(0.987, abs=0.006)
    assert figures["ticks_per_trial"] == pytest.approx(11.08, abs=0.27)
    assert figures["reward_per_tick"] == pytest.approx(1.857, abs=0.012)
    assert [figures[name] for name in OUTCOMES[1:]] == [0, 0, 0, 0]


def bad_share(trials):
    return 1 - trials["ok"].sum() / trials["ticks"].sum()


def test_no_learning_preset():
    models = [finished(preset="no-learning", rng=seed) for seed in range(20)]
    trials = pd.concat(model.trials for model in models)
    assert {(model.train_trials, model.test_trials, model.grades) for model in models} == {(20, 10, ("F", "F"))}
    assert 0.41 < bad_share(trials) < 0.48
    assert 0.10 < trials["on_time"].mean() < 0.20


def test_default_learning_preset():
    models = [finished(preset="default-learning", rng=seed) for seed in range(20)]
    trials = pd.concat(model.trials for model in models)
    assert {(model.train_trials, model.test_trials) for model in models} == {(20, 10)}
    assert models[0].trials["epsilon"][:20].tolist() == pytest.approx([1 - 0.05 * t for t in range(1, 21)])
    assert bad_share(trials[trials["trial"] <= 3]) == pytest.approx(0.41, abs=0.04)
    assert bad_share(trials[trials["trial"].between(11, 20)]) == pytest.approx(0.20, abs=0.04)
    assert pd.Series([model.grades for model in models]).mode().tolist() == [("F", "F")]


def test_improved_learning_preset():
    rows = pd.DataFrame(summarize(finished(preset="improved-learning", rng=seed)) for seed in range(20))
    assert set(zip(rows["train_trials"], rows["test_trials"], strict=True)) == {(4606, 100)}
    assert rows["safety"].mode().tolist() == ["A+"]
    assert rows["reliability"].mode().tolist() == ["A"]
    assert rows["on_time_rate"].mean() == pytest.approx(0.94, abs=0.03)
    assert 377 <= rows["safe_states"].median() < 384  # the published table, rounded to two decimals, has 377


def test_improved_learning_fails_safety_with_faster_rates():
    grades = [finished(preset="improved-learning", alpha=0.01, epsilon_decay=0.01, rng=s).grades[0] for s in range(20)]
    assert sum(grade in ("C", "D", "F") for grade in grades) >= 15


@pytest.mark.parametrize("seed", range(20))
def test_default_recipe_is_safe_everywhere_and_on_time(seed):
    summary = summarize(finished(rng=seed, test_trials=100_000))
    assert (summary["safe_states"], summary["safety"]) == (384, "A+")
    assert summary["on_time_rate"] >= 0.9999
    assert summary["ticks_per_trial"] <= 8.3

import math
import subprocess
import sys

import numpy as np
import pytest
from conftest import finished

from smartcab.agents import STATES, Action, Light, Outcome, QTable, USRules
from smartcab.model import SmartcabError, SmartcabModel


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"num_dummies": 193}, "num_dummies is 193.*192 slots"),
        ({"width": 3, "height": 3, "num_dummies": 0}, "3x3 grid has no trip"),
        ({"width": 501}, "width must be a whole number from 2 to 500"),
        ({"width": 8.5}, "width"),
        ({"train_trials": 10**9}, "train_trials"),
        ({"test_trials": True}, "test_trials"),
        ({"alpha": 1.5}, "alpha must be a number from 0 to 1"),
        ({"alpha": math.nan}, "alpha"),
        ({"gamma": "nan"}, "gamma"),
        ({"epsilon": -0.1}, "epsilon"),
        ({"tolerance": 0}, "tolerance"),
        ({"epsilon_schedule": "constant"}, "epsilon_schedule does not fall below the tolerance"),
        ({"epsilon_decay": 0}, "does not fall below"),
        ({"epsilon_schedule": "power", "epsilon_decay": 2}, "epsilon_decay must be at most 1"),
        ({"epsilon_schedule": lambda t: math.nan}, "must return a finite number"),
        ({"epsilon_schedule": 0.5}, "epsilon_schedule must be a name or a function"),
        ({"alpha_decay": 0.1}, "alpha_schedule"),
        ({"epsilon_schedule": "inverse-square", "epsilon_decay": 0.1}, "has an effect only"),
        ({"preset": "improved-learning", "epsilon_schedule": "power"}, "does not fit the power schedule"),
        ({"rules": "clasic"}, "Did you mean classic"),
        ({"rules": dict}, "subclass of smartcab.agents.RuleSet"),
        ({"preset": "best"}, "preset must be one of"),
        ({"features": "light,speed"}, "features.*speed"),
        ({"features": "light,light"}, "each once"),
        ({"num_dumies": 3}, "Did you mean num_dummies"),
        ({"rng": -1}, "rng"),
        ({"rng": 1, "run_seed": 2}, "not both"),
        ({"policy": "runs/a"}, "load_policy"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause):
    with pytest.raises(SmartcabError, match=cause):
        SmartcabModel(**settings)


def planned(column, **settings):
    return finished(num_dummies=0, test_trials=0, **settings).trials[column].tolist()


@pytest.mark.parametrize(
    ("schedule", "decay", "formula", "length"),
    [
        ("linear", 0.007, lambda t: 1 - 0.007 * t, 136),
        ("power", 0.9, lambda t: 0.9**t, 29),
        ("inverse-square", None, lambda t: 1 / t**2, 20),
        ("exp", 0.01, lambda t: math.exp(-0.01 * t), 300),
        ("cos", 0.02, lambda t: math.cos(0.02 * t), 77),
        (lambda t: 3 - t / 10, None, lambda t: min(max(3 - t / 10, 0), 1), 30),
    ],
)
def test_training_follows_the_schedule_to_the_tolerance(schedule, decay, formula, length):
    expected = pytest.approx([formula(trial) for trial in range(1, length + 1)])
    assert planned("epsilon", epsilon_schedule=schedule, epsilon_decay=decay) == expected
    assert planned("alpha", alpha_schedule=schedule, alpha_decay=decay, train_trials=length) == expected


@pytest.mark.parametrize("schedule", ["linear", "power", "exp", "cos"])
def test_with_no_decay_a_schedule_reaches_the_tolerance_as_training_ends(schedule):
    assert planned("epsilon", epsilon_schedule=schedule, train_trials=50, tolerance=0.1)[-1] == pytest.approx(0.1)


def test_a_setting_overrides_its_preset():
    settings = SmartcabModel(preset="improved-learning", alpha=0.2).settings
    assert (settings.alpha, settings.tolerance, settings.rules) == (0.2, 0.01, "classic")


def test_a_drawn_seed_reproduces_the_run():
    first = finished(rng=None, train_trials=5, test_trials=0)
    for same in ({"rng": np.int64(first.seed)}, {"rng": None, "run_seed": first.seed}):
        assert finished(**same, train_trials=5, test_trials=0).trials.equals(first.trials)
    assert SmartcabModel().seed != first.seed


def test_states_that_agree_on_the_features_share_their_values():
    table = QTable(["light", lambda state: state.left is Action.FORWARD])
    table[STATES[0], Action.LEFT] = 3
    sharing = [state for state in STATES if table.best_actions(state) == [Action.LEFT]]
    assert table.values.shape == (4, 4)
    assert sharing == [s for s in STATES if s.light is Light.RED and s.left is not Action.FORWARD]


def test_the_deadline_feature_has_a_row_for_each_tick_left():
    table = finished(features="light,deadline", train_trials=300, test_trials=0).cab.q_table
    assert np.flatnonzero(table.by_state()[1].sum(axis=(1, 2))).tolist() == list(range(1, 36))


def test_a_policy_is_copied_and_must_fit_the_features():
    trained = finished(train_trials=20, test_trials=0).cab.q_table
    before = trained.visits.sum()
    continued = finished(policy=trained, train_trials=5, test_trials=0)
    assert continued.cab.q_table.visits.sum() == before + continued.ticks == trained.visits.sum() + continued.ticks
    with pytest.raises(SmartcabError, match="tells apart"):
        SmartcabModel(policy=trained, features="light")


def test_a_rule_that_changes_its_mind_or_answers_wrongly_is_refused():
    rng = np.random.default_rng(0)

    class Fickle(USRules):
        def judge(self, state, action):
            return Outcome(rng.integers(2))

    class Silent(USRules):
        def judge(self, state, action):
            pass

    with pytest.raises(SmartcabError, match=r"test_settings.py, line \d+: .*Fickle.judge gave .* and then"):
        SmartcabModel(rules=Fickle)
    with pytest.raises(SmartcabError, match=r"Silent\.judge must return a value of type Outcome, but gave None"):
        SmartcabModel(rules=Silent)


def test_the_tick_table_keeps_the_latest_ticks():
    model = SmartcabModel(rng=1, tick_history=50, train_trials=8, test_trials=2)
    rewards = []
    while model.running:
        model.step()
        rewards.append(model.last_tick.reward)
    ticks = model.datacollector.get_model_vars_dataframe()
    assert ticks["reward"].tolist() == rewards[-50:]
    assert ticks.index[-1] == model.ticks - 1
    assert sum(rewards) == pytest.approx(model.trials["reward"].sum())
    assert ticks["safety"].dropna().tolist() == [model.grades[0]]
    with pytest.raises(SmartcabError, match="tick_history"):
        model.datacollector.model_vars["reward"][0]


def test_help_imports_nothing_heavy():
    script = "import sys, smartcab.cli.parser as p; p.build_parser(); print({'numpy', 'mesa'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

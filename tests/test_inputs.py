"""In Python, every setting takes effect or is refused, and nothing public can crash or hang the process."""

import threading
from pathlib import Path

import mesa
import numpy as np
import pytest
from conftest import finished

from smartcab.agents import STATES, Action, Driver, DummyCar, Outcome, QLearner, Smartcab, TrafficLight, USRules
from smartcab.analysis import summarize
from smartcab.batch import SmartcabExperiment, sweep
from smartcab.model import Settings, SmartcabError, SmartcabModel, TaxiModel, TaxiSettings


class Polite(USRules):
    def judge(self, state, action):
        return Outcome.OK if action is Action.NONE else Outcome.MINOR_VIOLATION


VALUES = {
    "run_seed": 2,
    "explore": "random",
    "epsilon": 0.3,
    "epsilon_schedule": "cos",
    "epsilon_decay": 0.2,
    "tolerance": 0.7,
    "alpha": 0.2,
    "alpha_schedule": "exp",
    "alpha_decay": 0.3,
    "gamma": 0.4,
    "initial_q": -30,
    "train_trials": 9,
    "test_trials": 3,
    "width": 9,
    "height": 7,
    "num_dummies": 30,
    "rules": Polite,
    "dummy_rules": Polite,
    "planner": "axis",
    "enforce_deadline": False,
    "cab_class": type("Cab", (Smartcab,), {"choose_action": lambda self, state: Action.RIGHT}),
    "dummy_class": type("Dummy", (DummyCar,), {"may_go": lambda self, state: False}),
    "light_class": type("Stuck", (TrafficLight,), {"step": lambda self: None}),
    "learner": "idle",
    "features": "light",
    "episodes": 4,
    "rainy": True,
    "step_limit": 9,
    "replays": 1,
}
NO_RESULTS = {"backend", "tick_history"}  # they have tests of their own


def outcome_of(cls, settings):
    model = cls(**settings)
    model.run_model()
    if cls is TaxiModel:
        return model.episodes.to_numpy().tolist(), model.policy.values.tolist()
    return model.trials.to_numpy().tolist(), model.cab.q_table.values.tolist()


CITY = {"run_seed": 1, "train_trials": 8, "test_trials": 2}


@pytest.mark.parametrize(
    ("cls", "usual"),
    [
        (SmartcabModel, lambda: CITY),
        (SmartcabModel, lambda: CITY | {"learner": "tree"}),
        (SmartcabModel, lambda: CITY | {"learner": "optimal"}),
        (SmartcabModel, lambda: CITY | {"epsilon_schedule": "constant"}),
        (SmartcabModel, lambda: CITY | {"policy": finished(train_trials=3, test_trials=0).cab.q_table}),
        (TaxiModel, lambda: {"run_seed": 1, "episodes": 3, "step_limit": 150, "replays": 2}),
        (TaxiModel, lambda: {"run_seed": 1, "episodes": 3, "step_limit": 150, "policy": TaxiModel().policy}),
    ],
)
def test_every_setting_takes_effect_or_is_refused_by_name(cls, usual):
    usual = usual()
    unchanged = outcome_of(cls, usual)
    presets = {"preset": "tutorial" if cls is TaxiModel else "improved-learning"}
    for name in (TaxiSettings if cls is TaxiModel else Settings).declared().keys() - NO_RESULTS:
        try:
            assert outcome_of(cls, usual | {name: (VALUES | presets)[name]}) != unchanged, name
        except SmartcabError as error:
            assert name in str(error)


def test_a_sweep_gives_a_setting_to_the_runs_that_have_a_use_for_it(tmp_path):
    brief = {"alpha": 0.5, "train_trials": 5, "test_trials": 2}
    assert not len(sweep({"learner": ["q", "optimal"]}, brief, seeds=1, out=tmp_path / "a").failures)
    with pytest.raises(SmartcabError, match="alpha has no effect when the learner is a driver"):
        sweep({"learner": ["idle", "optimal"]}, brief, seeds=1, out=tmp_path / "b")


def test_a_driver_needs_the_features_that_it_acts_on():
    with pytest.raises(SmartcabError, match="the features waypoint, light, oncoming do not tell apart"):
        SmartcabModel(learner="optimal", features="waypoint,light,oncoming")
    for features in ("waypoint,light,oncoming,left", "waypoint,light,oncoming,left,deadline"):
        assert summarize(finished(learner="optimal", features=features, test_trials=50))["safety"] == "A+"


def test_the_planner_finds_the_way_whatever_the_rewards():
    class Textbook(USRules):
        def reward(self, state, action):
            return -1 if self.judge(state, action) is Outcome.OK else super().reward(state, action)

    class Follower(Driver):
        def drive(self, state):
            return state.waypoint if USRules().judge(state, state.waypoint) is Outcome.OK else Action.NONE

    for learner in (Follower, "optimal"):
        assert summarize(finished(rules=Textbook, learner=learner))["on_time_rate"] > 0.995


class Memoriser(QLearner):
    def __init__(self):
        self.seen = {}

    def learn(self, state, action, reward, next_state):
        self.seen[state] = self.seen.get(state, 0) + 1
        super().learn(state, action, reward - self.seen[state] * action, next_state)


def test_a_learner_object_carries_nothing_from_run_to_run():
    learner = Memoriser()
    parameters = {"learner": [learner], "run_seed": [1, 1, 1], "train_trials": 20, "test_trials": 5}
    rows = mesa.batch_run(SmartcabExperiment, parameters, display_progress=False)
    assert (len({row["reward_per_tick"] for row in rows}), learner.seen) == (1, {})
    learner.lock = threading.Lock()
    with pytest.raises(SmartcabError, match=r"Memoriser cannot be copied .* prepare"):
        SmartcabModel(learner=learner)


def test_a_trained_model_s_learner_can_be_given_to_another():
    first = finished(learner=Memoriser, train_trials=5, test_trials=0)
    seen = dict(first.cab.learner.seen)
    second = finished(learner=first.cab.learner, train_trials=5, test_trials=0)
    assert first.cab.learner.seen == seen != second.cab.learner.seen
    assert second.cab.learner.random is second.random


@pytest.mark.parametrize("count", [150.5, -1, float("nan"), "many", None])
def test_a_count_of_trials_must_be_whole(count):
    with pytest.raises(SmartcabError, match="whole number"):
        SmartcabModel().run_trials(count)
    with pytest.raises(SmartcabError, match="whole number"):
        next(TaxiModel().slices(count or 0.5))


def test_what_compiled_code_trusts_cannot_be_written():
    model, taxi = SmartcabModel(), TaxiModel()
    table = model.cab.q_table
    for array in (table.rows, model.cab.rulebook.outcomes, taxi.world.starts, taxi.world.transitions.targets):
        with pytest.raises(ValueError, match="read-only"):
            array.flat[0] = 99
    with pytest.raises(ValueError, match="does not own"):
        table.values.resize(1, refcheck=False)
    for name in ("rows", "values", "visits", "actions"):
        with pytest.raises(AttributeError):
            setattr(table, name, np.zeros(1))
    with pytest.raises(SmartcabError, match="test_trials is fixed"):
        model.test_trials = 100_000
    with pytest.raises(SmartcabError, match="total_episodes is fixed"):
        taxi.total_episodes += 1


@pytest.mark.parametrize("backend", ["python", "compiled"])
def test_what_can_be_written_is_checked(backend):
    taxi = TaxiModel(rng=1, backend=backend)
    taxi.step()
    taxi.policy.memory.targets[:] = 10**9
    with pytest.raises(IndexError):
        taxi.step()
    model = SmartcabModel(rng=1, backend=backend)
    model.cab.q_table.values[:] = np.inf
    with pytest.raises(SmartcabError, match="finite"), np.errstate(invalid="ignore"):
        model.step()
    with pytest.raises(IndexError):
        model.cab.q_table[STATES[0], 7] = 1


OWN_PARTS = """
from smartcab.agents import *
class Route(AxisPlanner):
    pass
class Pupil(QLearner):
    pass
class Cab(Smartcab):
    rules, planner, learner, q_table = ClassicRules(), Route(), Pupil(), QTable(["light", "waypoint"])
class Car(DummyCar):
    rules = ClassicRules()
"""
OWN_CAB = "--cab-class mine.py:Cab --test-trials 2 --seed 1 --backend python"


@pytest.mark.parametrize(
    "flag", ["rules us", "planner lights", "learner q", "features waypoint,light,oncoming,left,right"]
)
def test_a_flag_at_its_default_is_refused_if_the_cab_overrules_it(smartcab, flag):
    Path("mine.py").write_text(OWN_PARTS)
    assert smartcab(f"train --train-trials 2 {OWN_CAB} --{flag}").refuses(
        f"the {flag.split()[0]} setting would have no"
    )


def test_so_is_any_other_default_that_has_no_effect(smartcab):
    Path("mine.py").write_text(OWN_PARTS)
    assert smartcab(f"evaluate random {OWN_CAB} --rules us").refuses("the rules setting")
    assert smartcab("evaluate random --dummy-class mine.py:Car --dummy-rules us").refuses("the dummy_rules setting")
    assert smartcab("train --learner random --gamma 0").refuses("gamma has no effect")
    assert smartcab("taxi --episodes 1 --epsilon-schedule constant --tolerance 0.05").refuses("tolerance has no effect")


def test_a_run_of_a_cab_with_its_own_parts_opens_with_that_cab_alone(smartcab):
    Path("mine.py").write_text(OWN_PARTS)
    train = f"train --train-trials 2 --no-report {OWN_CAB}"
    assert smartcab(f"{train} --rules classic --out a").code == 0
    for command in (f"evaluate a {OWN_CAB}", f"{train} --policy a"):
        assert smartcab(f"{command} --json").json["rules"] == "classic"
        assert smartcab(f"{command} --rules us").refuses("the rules setting")


@pytest.mark.parametrize("name", ["rules", "planner", "learner"])
def test_in_python_an_overruled_default_passes_only_in_a_whole_world(tmp_path, name):
    (tmp_path / "mine.py").write_text(OWN_PARTS)
    own = {"cab_class": f"{tmp_path}/mine.py:Cab", "train_trials": 2}
    with pytest.raises(SmartcabError, match=f"the {name} setting would have no effect"):
        SmartcabModel(**own, **{name: getattr(Settings, name)})
    defaults = {name: field.default for name, field in Settings.declared().items()}
    for passed_on in (defaults, Settings().world, {"preset": "default-learning"}):
        assert type(SmartcabModel(**passed_on | own).cab.planner).__name__ == "Route"

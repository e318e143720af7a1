"""One seed gives the same trials however it is run: stepped or whole, compiled, in Python, or partly in each."""

import copy
import gc
import os
import pickle
import subprocess
import sys
import weakref

import mesa
import numpy as np
import pytest
from conftest import SHORT, assert_same_study, finished, stepped
from hypothesis import given
from hypothesis import strategies as st

from smartcab.agents import Action, ClassicRules, DummyCar, Outcome, QLearner, Smartcab, TrafficLight
from smartcab.engine.compiler import backend
from smartcab.model import SmartcabError, SmartcabModel
from smartcab.model.settings.declarations import FEATURES


def in_python(base, method):
    """The same behaviour, through a lambda that the compiler leaves alone."""
    return type(f"Python{base.__name__}", (base,), {method: lambda *given: getattr(base, method)(*given)})


SCHEDULED = {
    "cab_class": in_python(Smartcab, "choose_action"),
    "dummy_class": in_python(DummyCar, "step"),
    "light_class": in_python(TrafficLight, "step"),
    "learner": in_python(QLearner, "learn"),
}
PARTS = {"cab_class": "cab", "dummy_class": "dummies", "light_class": "lights", "learner": "learner"}


@st.composite
def worlds(draw):
    width = draw(st.integers(2, 11))
    height = draw(st.integers(max(2, 2 * (4 - width // 2)), 9))
    features = st.lists(st.sampled_from(list(FEATURES.names)), min_size=1, unique=True)
    return {
        "width": width,
        "height": height,
        "num_dummies": draw(st.sampled_from([0, 1, width * height, 4 * width * height])),
        "rules": draw(st.sampled_from(["us", "classic"])),
        "planner": draw(st.sampled_from(["axis", "lights"])),
        "enforce_deadline": draw(st.booleans()),
        "features": draw(features),
        "explore": draw(st.sampled_from(["random", "least-tried"])),
        "alpha": draw(st.sampled_from(["1/n", 0.3, 1])),
        "gamma": draw(st.sampled_from([0, 0.9])),
        "rng": draw(st.integers(0, 2**63 - 1)),
        "train_trials": 3,
        "test_trials": 1,
    }


@given(worlds())
def test_both_backends_give_the_same_trials_stepped_or_whole(world):
    reference = finished(**world, backend="python")
    assert_same_study(finished(**world, backend="compiled"), reference)
    assert_same_study(stepped(SmartcabModel(**world, backend="compiled")), reference)
    assert_same_study(stepped(SmartcabModel(**world, backend="python")), reference)


@pytest.mark.parametrize("setting", SCHEDULED)
def test_one_population_runs_in_python_and_the_rest_compiled(setting, monkeypatch):
    monkeypatch.setattr(backend, "WORTH_IT_AHEAD", -1)
    model, ran = SmartcabModel(rng=1, gamma=0.5, **SHORT, **{setting: SCHEDULED[setting]}), set()
    sys.setprofile(lambda frame, event, _: ran.add(frame.f_code.co_qualname))
    try:
        model.run_model()
    finally:
        sys.setprofile(None)
    assert model.in_python == [PARTS[setting]]
    assert ("DummyCar.may_go" in ran, "TrafficLight.should_switch" in ran) == (
        setting == "dummy_class",
        setting == "light_class",
    )
    assert_same_study(model, finished(gamma=0.5, backend="python", **SHORT))


def test_the_reason_names_the_file_and_the_line_and_the_compiled_backend_refuses():
    class Diarist(DummyCar):
        def step(self):
            print(self.position)

    line = Diarist.step.__code__.co_firstlineno + 1
    reason = f"because Diarist.step calls print ({__file__}, line {line})."
    assert SmartcabModel(dummy_class=Diarist).why_in_python == [f"The dummies run in Python, {reason}"]
    with pytest.raises(SmartcabError) as refusal:
        SmartcabModel(dummy_class=Diarist, backend="compiled")
    assert str(refusal.value) == f'With backend="compiled" the dummies cannot run, {reason}'


def test_a_debugger_sees_every_method_on_the_python_backend():
    model, ran = SmartcabModel(rng=1, backend="python"), set()
    sys.setprofile(lambda frame, event, _: ran.add(frame.f_code.co_qualname))
    try:
        model.run_trials(1)
    finally:
        sys.setprofile(None)
    assert ran >= {"Smartcab.step", "Learner.choose", "QLearner.learn", "DummyCar.may_go", "TrafficLight.should_switch"}


def test_a_run_starts_in_python_and_is_compiled_once_that_is_worth_it(monkeypatch, tmp_path):
    class Unseen(TrafficLight):
        def should_switch(self):
            return super().should_switch() and self.junction != 1_000_003

    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path))
    model = SmartcabModel(rng=1, light_class=Unseen)
    model.run_trials(3)
    assert not list(tmp_path.rglob("*agents_*"))
    model.run_model()
    assert len(list(tmp_path.rglob("*agents_*.nbi"))) == 1
    assert_same_study(model, finished())


def test_with_numba_switched_off_it_gives_the_same_trials():
    script = (
        "from smartcab.model import *\n"
        "city = SmartcabModel(rng=1, planner='axis', train_trials=5, test_trials=0)\n"
        "for model in city, TaxiModel(rng=1, episodes=1):\n"
        "    model.step(); model.run_model(); print(model.ticks)\n"
        "print(model.why_in_python, SmartcabModel(rng=1).dummies[0].random.random())"
    )
    off, on = (
        subprocess.check_output([sys.executable, "-c", script], text=True, env=os.environ | {"NUMBA_DISABLE_JIT": flag})
        for flag in "10"
    )
    assert off == on.replace("[]", "['Everything runs in Python, because NUMBA_DISABLE_JIT is set.']")


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_stepping_running_and_copying_can_be_mixed(copied):
    model = original = SmartcabModel(rng=1, backend="compiled", gamma=0.5, **SHORT)
    for _ in range(7):
        model.step()
    assert model.cab.cell is model.grid[model.cab.position]
    model = copied(model)
    model.run_trials(2)
    model.step()
    assert model.cab.position == model.last_tick.position
    model.run_model()
    assert_same_study(model, finished(gamma=0.5, **SHORT))
    assert original.ticks == 7


def assert_grid_is_true(model, cells):
    placed = [(cell.coordinate, agent) for cell in cells for agent in cell.agents]
    assert len(placed) == len(model.agents) == len(model.lights) + len(model.dummies) + 1
    assert all(coordinate == agent.position == agent.cell.coordinate for coordinate, agent in placed)


@given(worlds(), st.sets(st.sampled_from(list(SCHEDULED))))
def test_cars_are_conserved_and_the_grid_is_true(world, changed):
    model = SmartcabModel(**world, **{name: SCHEDULED[name] for name in changed})
    cells = model.grid.all_cells  # held across the steps
    for _ in range(4):
        model.step()
        assert_grid_is_true(model, cells)
    model.run_model()
    assert_grid_is_true(model, cells)
    assert len(list(cells.agents)) == len(model.agents)
    city = model._streets.city
    assert np.array_equal(city.queues, np.bincount(city.spots, minlength=len(city.queues)))


@given(worlds())
def test_dummies_move_exactly_when_their_rules_allow(world):
    rules = ClassicRules()

    class Watched(DummyCar):
        def step(self):
            state, before = self.sense(), self.position
            super().step()
            assert (self.position != before) == (rules.judge(state, state.waypoint) is Outcome.OK)
            assert self in self.cell.agents

    world |= {"train_trials": 1, "test_trials": 0, "enforce_deadline": True}
    assert_same_study(finished(**world, dummy_class=Watched), finished(**world))


def test_an_agent_sees_a_true_grid_in_mid_tick():
    class Looker(Smartcab):
        def step(self):
            assert_grid_is_true(self.model, self.model.grid)
            super().step()

    class EarlyLooker(DummyCar):
        def __init__(self, model):
            super().__init__(model)
            assert self in self.cell.agents

    assert_same_study(finished(cab_class=Looker, dummy_class=EarlyLooker, **SHORT), finished(**SHORT))


def test_a_model_with_its_own_setattr_runs_in_python():
    class Logged(SmartcabModel):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)

    model = Logged(rng=1, **SHORT)
    model.run_model()
    assert "its own __getattr__ or __setattr__" in model.why_in_python[0]
    assert_same_study(model, finished(**SHORT))


def test_a_model_subclass_has_its_step_called():
    class Counting(SmartcabModel):
        calls = 0

        def step(self):
            super().step()
            self.calls += 1

    model = Counting(rng=1, **SHORT)
    model.run_model()
    assert model.calls == model.ticks
    assert_same_study(model, finished(**SHORT))


def test_a_subclass_that_only_sets_things_up_stays_compiled():
    class Slow(TrafficLight):
        def __init__(self, model):
            super().__init__(model)
            self.period = 9

    class ClassicCab(Smartcab):
        rules = ClassicRules()

    slow = finished(light_class=Slow, **SHORT)
    assert slow.in_python == []
    assert not slow.trials.equals(finished(**SHORT).trials)
    assert_same_study(finished(cab_class=ClassicCab, **SHORT), finished(rules="classic", **SHORT))


def test_changes_that_cannot_take_effect_are_refused():
    model = SmartcabModel(rng=1)
    with pytest.raises(SmartcabError, match="pass rules="):
        model.cab.rules = ClassicRules()
    with pytest.raises(SmartcabError, match="num_dummies"):
        next(iter(model.dummies)).remove()
    with pytest.raises(SmartcabError, match="num_dummies"):
        DummyCar(model)
    with pytest.raises(SmartcabError, match="must be one of"):
        model.cab.act(7)
    model.cab.act(Action.NONE)
    with pytest.raises(SmartcabError, match="only once"):
        model.cab.act(Action.NONE)


def test_a_users_own_agents_and_draws_leave_the_city_as_it_was():
    model = SmartcabModel(rng=1, **SHORT)
    walker = mesa.discrete_space.CellAgent(model)
    walker.cell = model.grid[2, 3]
    model.rng.random(5), model.random.random()
    model.run_model()
    assert walker in model.grid[2, 3].agents
    assert len({agent.unique_id for agent in model.agents}) == 150
    assert_same_study(model, finished(**SHORT))


def test_a_model_is_freed():
    model = weakref.ref(finished(**SHORT))
    gc.collect()
    assert model() is None


def test_a_finished_model_stays_finished():
    model = finished(**SHORT)
    model.running = True
    model.step()
    model.run_model()
    assert_same_study(model, finished(**SHORT))

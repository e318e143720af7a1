"""One seed gives the same trials on every path, and no change of behaviour is ever ignored."""

import gc
import pickle
import shutil
import subprocess
import sys
import weakref

import mesa
import numpy as np
import pytest
from conftest import ROOT, finished
from hypothesis import given
from hypothesis import strategies as st

from smartcab.agents import Action, ClassicRules, DummyCar, Outcome, QLearner, Smartcab, TrafficLight, USRules
from smartcab.model import SmartcabError, SmartcabModel
from smartcab.model.settings.declarations import FEATURES

SHORT = {"train_trials": 6, "test_trials": 3}


def scheduled(base):
    """The same behaviour, but not as far as the model can tell."""
    return type(f"Scheduled{base.__name__}", (base,), {"step": lambda self: base.step(self)})


class ScheduledLearner(QLearner):
    def choose(self, state):
        return super().choose(state)


SCHEDULED = {
    "cab_class": scheduled(Smartcab),
    "dummy_class": scheduled(DummyCar),
    "light_class": scheduled(TrafficLight),
    "learner": ScheduledLearner,
}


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


def assert_same_study(first, second):
    assert first.trials.equals(second.trials)
    assert np.array_equal(first.cab.q_table.values, second.cab.q_table.values)


@given(worlds(), st.sets(st.sampled_from(list(SCHEDULED)), min_size=1))
def test_every_path_gives_the_same_trials(world, changed):
    whole = finished(**world)
    stepped = SmartcabModel(**world)
    while stepped.running:
        stepped.step()
    by_agent = finished(**world, **{name: SCHEDULED[name] for name in changed})
    assert whole.in_python == []
    assert len(by_agent.in_python) == len(changed) - ("dummy_class" in changed and not world["num_dummies"])
    assert_same_study(whole, stepped)
    assert_same_study(whole, by_agent)


def test_stepping_running_and_pickling_can_be_mixed():
    model = SmartcabModel(rng=1, gamma=0.5, **SHORT)
    for _ in range(7):
        model.step()
    assert model.cab.cell is model.grid[model.cab.position]
    model = pickle.loads(pickle.dumps(model))
    model.run_trials(2)
    model.step()
    assert model.cab.position == model.last_tick.position
    model.run_model()
    assert_same_study(model, finished(gamma=0.5, **SHORT))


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
    city = model.streets.city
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


CHANGES = [
    ("cab_class", Smartcab, "choose_action", lambda self, state: Action.RIGHT),
    ("cab_class", Smartcab, "learn", lambda self, *experience: None),
    ("cab_class", Smartcab, "step", lambda self: None),
    ("dummy_class", DummyCar, "may_go", lambda self, state: False),
    ("dummy_class", DummyCar, "choose_intent", lambda self: Action.LEFT),
    ("light_class", TrafficLight, "should_switch", lambda self: True),
    ("learner", QLearner, "choose", lambda self, state: Action.NONE),
    ("rules", USRules, "judge", lambda self, state, action: Outcome.OK),
    ("rules", USRules, "noise", 0.0),
]


@pytest.mark.parametrize(("setting", "base", "name", "method"), CHANGES)
def test_a_subclass_and_a_patched_stock_class_both_take_effect(monkeypatch, setting, base, name, method):
    unchanged = finished(**SHORT)
    subclassed = finished(**SHORT, **{setting: type("Changed", (base,), {name: method})})
    assert not subclassed.trials.equals(unchanged.trials)
    monkeypatch.setattr(base, name, method, raising=False)
    assert_same_study(finished(**SHORT), subclassed)


def test_a_patch_after_the_model_is_built_takes_effect(monkeypatch):
    model = SmartcabModel(rng=1, **SHORT)
    parked = next(iter(model.dummies))
    parked.may_go = lambda state: False
    monkeypatch.setattr(Smartcab, "choose_action", lambda self, state: Action.NONE)
    before = parked.position, model.cab.position
    model.run_trials(1)
    assert (parked.position, model.cab.position) == before
    assert model.in_python == ["cab", "dummies"]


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


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("cab.py", "action = self.choose_action(state)", "action = Action.NONE", "['cab'] 0.0"),
        ("learners.py", "return self.epsilon_greedy(state)", "return Action.NONE", "['learner'] 0.0"),
        ("lights.py", "return self.count_down()", "return False", "['lights'] 0."),
        ("cab.py", "def step(self) -> None:", "def step(self) -> None:  # only a comment", "[] 1.0"),
    ],
)
def test_an_edit_to_a_stock_file_takes_effect(tmp_path, file, old, new, expected):
    copy = tmp_path / "edited"
    for package in ("agents", "model"):
        shutil.copytree(ROOT / package, copy / package)
    path = copy / "agents" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    script = (
        "import sys, smartcab.engine.errors, smartcab.engine.routing, smartcab.engine.ticks\n"
        # The copy shares the compiled engine.
        "sys.modules |= {n.replace('smartcab', 'edited'): m for n, m in sys.modules.items() if '.engine' in n}\n"
        "from edited.model import SmartcabModel\n"
        "model = SmartcabModel(rng=1, train_trials=300, test_trials=20)\n"
        "model.run_model()\n"
        "print(model.in_python, model.trials.tail(20).on_time.mean())"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.startswith(expected), result.stdout + result.stderr


def test_the_stock_files_are_those_that_the_engine_stands_in_for():
    assert not stock.EDITED, "These run in Python until the engine follows them: see docs/architecture.md."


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


def test_an_edit_to_the_engine_never_runs_stale_code(tmp_path):
    engine = shutil.copytree(ROOT / "engine", tmp_path / "copy_of/engine", ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "import numpy; from copy_of.engine import traffic\n"
        "city = traffic.new_city(8, 6, 50, numpy.random.default_rng(1))\n"
        "print(city.slots.tolist() == sorted(city.slots))"
    )

    def unshuffled():
        result = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)
        return result.stdout.strip(), "Compiling" in result.stderr

    assert [unshuffled(), unshuffled()] == [("False", True), ("False", False)]
    dice = engine / "dice.py"  # which traffic.py calls
    dice.write_text(dice.read_text().replace("roll(dice) * bound", "0 * bound"))
    assert unshuffled() == ("True", True)

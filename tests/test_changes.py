"""A subclass, a patch, an edit or an assignment takes effect, or is refused. Stale code never runs."""

import copy
import shutil
import subprocess
import sys

import mesa
import nbformat
import numpy as np
import pytest
from conftest import ROOT, SHORT, assert_same_study, finished
from nbclient import NotebookClient

from smartcab.agents import (
    STATES,
    Action,
    AxisPlanner,
    ClassicRules,
    Driver,
    DummyCar,
    Outcome,
    QLearner,
    QTable,
    Smartcab,
    TrafficLight,
    USRules,
)
from smartcab.model import Settings, SmartcabError, SmartcabModel, TaxiModel, TaxiSettings

CHANGES = [
    ("cab_class", Smartcab, "choose_action", lambda self, state: Action.RIGHT),
    ("cab_class", Smartcab, "step", lambda self: None),
    ("dummy_class", DummyCar, "may_go", lambda self, state: False),
    ("dummy_class", DummyCar, "choose_intent", lambda self: Action.LEFT),
    ("light_class", TrafficLight, "should_switch", lambda self: True),
    ("learner", QLearner, "learn", lambda self, state, action, reward, next_state: None),
    ("rules", USRules, "judge", lambda self, state, action: Outcome.OK),
    ("rules", USRules, "noise", 0.0),
]


def warmed_up(**settings):
    """In mid-run, with machine code in use."""
    model = SmartcabModel(rng=1, **SHORT | settings)
    backend, model._backend.mode = model._backend.mode, "compiled"
    model.step()
    model._backend.mode = backend
    return model


@pytest.mark.parametrize(("setting", "base", "name", "method"), CHANGES)
def test_a_subclass_and_a_patched_stock_class_both_take_effect(monkeypatch, setting, base, name, method):
    unchanged = finished(**SHORT, backend="compiled")
    subclassed = finished(**SHORT, **{setting: type("Changed", (base,), {name: method})})
    assert not subclassed.trials.equals(unchanged.trials)
    monkeypatch.setattr(base, name, method, raising=False)
    assert_same_study(finished(**SHORT), subclassed)


@pytest.mark.parametrize(("setting", "base", "name", "method"), CHANGES)
def test_a_patch_between_two_steps_takes_effect_at_the_next(monkeypatch, setting, base, name, method):
    models = warmed_up(), warmed_up(backend="python")
    monkeypatch.setattr(base, name, method, raising=False)
    for model in models:
        for _ in range(5):
            model.step()
        model.run_model()
    assert_same_study(*models)
    monkeypatch.undo()
    assert not models[0].trials.equals(finished(**SHORT).trials)


def test_swapped_code_takes_effect(monkeypatch):
    model = warmed_up()
    monkeypatch.setattr(DummyCar.may_go, "__code__", (lambda self, state: False).__code__)
    cars = model.scene().cars
    model.run_trials(1)
    assert (model.scene().cars == cars).all()


def test_one_agent_s_own_method_or_class_takes_effect():
    class Parked(DummyCar):
        def may_go(self, state):
            return False

    for change, cause in [
        (lambda dummy: setattr(dummy, "may_go", lambda state: False), "set on one object"),
        (lambda dummy: setattr(dummy, "__class__", Parked), "mixed classes (DummyCar, Parked)"),
    ]:
        model = warmed_up()
        change(model.dummies[50])
        before = model.dummies.get("position")
        model.run_trials(1)
        assert [now == then for now, then in zip(model.dummies.get("position"), before, strict=True)][50]
        assert model.dummies.get("position") != before
        assert model.in_python == ["dummies"]
        assert cause in model.why_in_python[0]


def test_rules_set_after_building_take_effect():
    rules = USRules()
    model = warmed_up(rules=rules, learner="random", enforce_deadline=False)
    rules.noise, rules.judge = 0, lambda state, action: Outcome.OK
    before = model.dummies.get("position")
    model.step()
    assert (model.last_tick.outcome, model.last_tick.reward % 1) == (Outcome.OK, 0)
    assert all(now != then for now, then in zip(model.dummies.get("position"), before, strict=True))
    assert model.cab.rulebook.legal.all()


def test_a_penalty_changed_in_place_takes_effect_and_the_optimal_driver_follows_new_rules(monkeypatch):
    model = warmed_up(learner="optimal", train_trials=0)
    monkeypatch.setitem(USRules.penalties, Outcome.MAJOR_VIOLATION, 50)
    model.step()
    assert model.cab.rulebook.rewards.max() == 50
    assert model.cab.q_table.best_actions(STATES[0]) == [Action.FORWARD]


def test_a_waypoint_or_a_drive_set_after_building_takes_effect():
    class Follower(Driver):
        def drive(self, state):
            return state.waypoint

    model = warmed_up(learner=Follower, planner=AxisPlanner())
    model.cab.planner.waypoint = lambda east, south, heading, light: Action.LEFT
    model.step()
    assert model.last_tick.action is model.last_tick.state.waypoint is Action.LEFT
    model.cab.learner.drive = lambda state: Action.RIGHT
    model.step()
    assert model.last_tick.action is Action.RIGHT


@pytest.mark.parametrize("part", ["rules", "features", "epsilon_schedule"])
def test_a_function_that_changes_its_mind_in_mid_run_is_refused(part):
    world = np.zeros(1)  # which nothing watches

    class Moody(USRules):
        def judge(self, state, action):
            return Outcome.MAJOR_ACCIDENT if world[0] and state is STATES[77] else super().judge(state, action)

    given = {"rules": Moody, "features": ["light", lambda state: world[0]], "epsilon_schedule": lambda t: world[0]}
    model = SmartcabModel(rng=1, **SHORT, **{part: given[part]})
    model.run_trials(2)
    world[0] = 1
    with pytest.raises(SmartcabError, match=r"test_changes.py, line \d+: .* gave .* and then"):
        model.run_model()


def test_a_patched_row_is_refused(monkeypatch):
    model = warmed_up()
    monkeypatch.setattr(QTable, "row", lambda self, state: 0)
    for use in (model.step, SmartcabModel):
        with pytest.raises(SmartcabError, match="rows come from its features"):
            use()


def test_a_car_s_first_intent_is_its_own_choice():
    class Lefty(DummyCar):
        def choose_intent(self):
            return Action.LEFT

    assert set(SmartcabModel(rng=1, dummy_class=Lefty).dummies.get("intent")) == {Action.LEFT}


@pytest.mark.parametrize(("cls", "declared"), [(SmartcabModel, Settings), (TaxiModel, TaxiSettings)])
def test_no_setting_can_be_changed_on_a_built_model(cls, declared):
    model = cls(rng=1)
    for name in [*declared.declared(), *cls.FIXED]:
        with pytest.raises(SmartcabError, match=f"{name} is fixed when it is built"):
            setattr(model, name, 0.987)
    model.gamma = model.settings.gamma  # as `self.gamma = gamma` in a subclass does
    with pytest.raises(SmartcabError, match="pass gamma="):
        type("Patient", (cls,), {"gamma": 0.9})()
    for reseed in (model.reset_rng, model.reset_randomizer):
        with pytest.raises(SmartcabError, match="fixed by its seed"):
            reseed(2)


def test_a_learner_s_rates_and_a_rulebook_cannot_be_set():
    cab = SmartcabModel().cab
    for holder, name in [(cab.learner, "gamma"), (cab.learner, "q_table"), (cab.rulebook, "noise"), (cab, "rulebook")]:
        with pytest.raises(SmartcabError, match=name):
            setattr(holder, name, 0)


def test_an_edit_to_the_learner_reaches_the_taxi(monkeypatch):
    monkeypatch.setattr(QLearner, "learn", lambda self, state, action, reward, next_state: None)
    model = TaxiModel(rng=1, preset="tutorial", episodes=1, step_limit=50)
    model.run_model()
    assert (model.policy.visits.sum(), model.policy.values.any()) == (50, False)


@pytest.fixture
def checkout(tmp_path):
    """A copy of the source to edit, called `edited`."""
    for package in ("engine", "agents", "model"):
        shutil.copytree(ROOT / package, tmp_path / "edited" / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "edited"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_a_stock_file_runs_compiled_with_no_further_step(checkout):
    script = (
        "from edited.model import SmartcabModel\n"
        "model = SmartcabModel(rng=1, train_trials=300, test_trials=20, backend='compiled')\n"
        "cars = model.scene().cars; model.step(); still = (cars == model.scene().cars).all(); model.run_model()\n"
        "print(model.grades[0], still)"
    )

    def run():
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=checkout.parent, text=True).split()

    edit(checkout / "agents/learners.py", "+= self.alpha * (reward +", "+= self.alpha * (-reward +")
    assert run() == ["F", "False"]
    edit(checkout / "agents/learners.py", "(-reward +", "(reward +")
    edit(checkout / "agents/dummy.py", "self.rules.allows_waypoint(state)", "False")
    safety, still = run()
    assert (safety != "F", still) == (True, "True")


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
    for cached in engine.rglob("*.nbi"):
        cached.write_bytes(cached.read_bytes()[:40])
    assert unshuffled() == ("False", True)
    edit(engine / "streams.py", "_next_32_bits(stream) * bound", "0 * bound")  # which traffic.py calls
    assert unshuffled() == ("True", True)


def test_a_file_that_is_edited_and_not_reloaded_runs_as_it_was_imported(tmp_path, monkeypatch):
    source = "from smartcab.agents import *\nclass Car(DummyCar):\n    def may_go(self, state):\n        return False\n"
    (tmp_path / "outdated_cars.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    from outdated_cars import Car

    edit(tmp_path / "outdated_cars.py", "False", "True")
    model = SmartcabModel(rng=1, dummy_class=Car, **SHORT)
    cars = model.scene().cars
    model.run_trials(1)
    assert (cars == model.scene().cars).all()
    assert "edited after it was imported" in model.why_in_python[0]


def test_a_notebook_s_own_class_compiles_and_autoreload_takes_effect(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from smartcab.agents import *\nclass Car(DummyCar):\n    def may_go(self, state):\n        return False\n"
    )
    cells = [
        "%load_ext autoreload\n%autoreload 2\nimport math, os, mine\nfrom smartcab.model import SmartcabModel",
        "class Slow(mine.TrafficLight):\n    def should_switch(self):\n        return math.sin(self.model.steps) > 0.5",
        "model = SmartcabModel(rng=1, dummy_class=mine.Car, light_class=Slow)\nassert model.in_python == []\n"
        "cars = model.scene().cars\nmodel._backend.mode = 'compiled'\nmodel.step()\nmodel._backend.mode = 'auto'\n"
        "assert (cars == model.scene().cars).all()",
        "text = open('mine.py').read()\nopen('mine.py', 'w').write(text.replace('False', 'True'))\n"
        "os.utime('mine.py', (2e9, 2e9))",
        "model.step()\nassert (cars[:, 0] != model.scene().cars[:, 0]).all()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert notebook.cells[-1].execution_count == len(cells)


def test_a_class_with_its_own_part_and_a_setting_for_it_is_refused():
    strict = type("Strict", (Smartcab,), {"rules": ClassicRules()})
    with pytest.raises(SmartcabError, match="Strict has its own rules, so the rules setting would have no effect"):
        SmartcabModel(cab_class=strict, rules="classic-2016")
    assert SmartcabModel(cab_class=strict, rules=copy.copy(strict.rules)).cab.rules is strict.rules
    with pytest.raises(SmartcabError, match="dummy_rules setting would have no effect"):
        SmartcabModel(dummy_class=type("Own", (DummyCar,), {"rules": USRules()}), dummy_rules="classic")


def test_a_period_given_to_a_class_before_building_takes_effect(monkeypatch):
    stock, expected = finished(**SHORT), finished(**SHORT, light_class=type("Slow", (TrafficLight,), {"period": 9}))
    later = type("Later", (TrafficLight,), {})
    later.period = 9
    assert_same_study(finished(**SHORT, light_class=later), expected)
    monkeypatch.setattr(TrafficLight, "period", 9)
    assert_same_study(finished(**SHORT), expected)
    monkeypatch.undo()
    assert_same_study(finished(**SHORT), stock)
    assert not stock.trials.equals(expected.trials)
    later.is_green = True
    with pytest.raises(SmartcabError, match="Later cannot redefine is_green"):
        SmartcabModel(light_class=later)


@pytest.mark.parametrize("run", ["step", "run_model"])
@pytest.mark.parametrize(
    ("setting", "base", "name", "value"),
    [
        ("light_class", TrafficLight, "period", 9),
        ("dummy_class", DummyCar, "intent", Action.LEFT),
        ("cab_class", Smartcab, "planner", AxisPlanner()),
        ("cab_class", Smartcab, "deadline", 99),
        ("cab_class", Smartcab, "epsilon", 0),
    ],
)
def test_a_value_given_to_a_class_too_late_is_refused(setting, base, name, value, run):
    mine = type("Mine", (base,), {})
    model = SmartcabModel(rng=1, **SHORT, **{setting: mine})
    setattr(mine, name, value)
    with pytest.raises(SmartcabError, match=f"Mine had its {name} changed after this model was built"):
        getattr(model, run)()


@pytest.mark.parametrize("base", [SmartcabModel, TaxiModel])
@pytest.mark.parametrize(("name", "value"), [("gamma", 0.3), ("step", lambda self: None)])
def test_a_value_given_to_a_model_s_class_too_late_is_refused(base, name, value):
    model = type("Mine", (base,), {})(rng=1)
    setattr(type(model), name, value)
    with pytest.raises(SmartcabError, match=f"Mine had its {name} changed"):
        model.run_model()


def test_a_copy_of_a_model_whose_class_has_a_part_still_runs():
    model = SmartcabModel(rng=1, **SHORT, cab_class=type("Own", (Smartcab,), {"planner": AxisPlanner()}))
    twin = copy.deepcopy(model)
    twin.run_model()
    assert (twin.complete, twin.in_python) == (True, [])


def test_an_assignment_that_nothing_would_read_is_refused():
    city, taxi = SmartcabModel(rng=1), TaxiModel(rng=1)
    for holder, names in [
        (city, "q_table policy dummy_rulebook"),
        (city.cab, "epsilon alpha gamma features"),
        (taxi, "q_table"),
        (taxi.taxi, "epsilon q_table learner"),
    ]:
        for name in names.split():
            with pytest.raises(SmartcabError, match=f"{name} (would have no effect|is fixed)"):
                setattr(holder, name, QTable())
    city.q_table = city.cab.q_table  # only another name for it


def test_a_cab_may_have_a_rate_only_if_something_reads_it():
    class Idle(Smartcab):
        alpha = 0.9

    class Halving(QLearner):
        def learn(self, state, action, reward, next_state):
            self.q_table[state, action] = self.alpha * reward / 2  # its own alpha, not the cab's

    class Lazy(Smartcab):
        def choose_action(self, state):
            return Action.NONE if self.random.random() < self.epsilon else Action.FORWARD

    with pytest.raises(SmartcabError, match=r"Idle.alpha would have no effect, as nothing reads it: pass alpha="):
        SmartcabModel(cab_class=Idle, learner=Halving)
    model = SmartcabModel(rng=1, cab_class=Lazy, backend="python")
    model.cab.epsilon = 1
    model.step()
    assert model.last_tick.action is Action.NONE


@pytest.mark.parametrize(("cls", "settings"), [(SmartcabModel, SHORT), (TaxiModel, {"episodes": 3})])
def test_a_step_or_a_datacollector_set_on_a_model_is_used_by_run_model(cls, settings):
    model, calls = cls(rng=1, **settings), []
    usual = model.step
    model.step = lambda: calls.append(usual())
    model.run_trials(2)
    assert len(calls) == model.steps >= 2
    model = cls(rng=1, **settings)
    model.datacollector = mesa.DataCollector({"ticks": "ticks"})
    model.run_trials(2)
    assert len(model.datacollector.model_vars["ticks"]) == model.steps


def test_a_learner_is_told_as_each_trial_or_episode_begins(monkeypatch):
    def start_trial(self):
        self.begun += 1

    stock = finished(**SHORT)
    monkeypatch.setattr(QLearner, "begun", 0, raising=False)
    monkeypatch.setattr(QLearner, "start_trial", start_trial)
    city, taxi = finished(**SHORT, backend="compiled"), TaxiModel(rng=1, episodes=3, backend="python")
    taxi.run_model()
    assert (city.cab.learner.begun, taxi.taxi.learner.begun) == (city.total_trials, 3)
    assert_same_study(city, stock)


def test_the_compiled_backend_waits_for_a_subclass_s_constructor():
    class Risky(SmartcabModel):
        def __init__(self, p, **settings):
            super().__init__(rng=1, dummy_class=Runner, **SHORT, **settings)
            if p:
                self.p = p

    class Runner(DummyCar):
        def may_go(self, state):
            return super().may_go(state) or self.random.random() < self.model.p

    models = Risky(0.2, backend="compiled"), Risky(0.2, backend="python")
    for model in models:
        model.run_model()
    assert_same_study(*models)
    with pytest.raises(SmartcabError, match=r"the dummies cannot run, because .* reads \.p"):
        Risky(None, backend="compiled").step()

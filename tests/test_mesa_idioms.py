"""What Mesa modellers and students write without reading our docs: it takes effect, or it is refused."""

import signal
import subprocess
import sys
from pathlib import Path

import mesa
import numpy as np
import pytest
from conftest import SHORT, assert_same_study, finished, stepped

from smartcab.agents import (
    STATES,
    Action,
    Driver,
    DummyCar,
    Outcome,
    QLearner,
    Smartcab,
    TrafficLight,
    TreeLearner,
    USRules,
)
from smartcab.analysis import load_policy, save_run, summarize
from smartcab.model import SmartcabError, SmartcabModel


def test_a_patch_made_before_the_model_is_imported_takes_effect():
    script = (
        "from smartcab.agents import DummyCar; DummyCar.may_go = lambda self, state: False\n"
        "from smartcab.model import SmartcabModel; model = SmartcabModel(rng=1)\n"
        "cars = model.scene().cars; model.step(); print((cars == model.scene().cars).all())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


def test_mesa_s_clock_runs_on_every_path():
    class Clocked(TrafficLight):
        def should_switch(self):
            return getattr(self.model, "time", self.model.steps) % 3 == 2

    assert_same_study(
        finished(light_class=Clocked, **SHORT), stepped(SmartcabModel(rng=1, light_class=Clocked, **SHORT))
    )
    model = SmartcabModel(rng=1, **SHORT)
    model.run_trials(2)
    ticks = model.ticks
    model.step()
    assert model.steps == getattr(model, "time", model.steps) == model.ticks == ticks + 1


@pytest.mark.skipif(not hasattr(mesa.Model, "schedule_event"), reason="needs Mesa 3.5")
def test_a_scheduled_event_fires_in_run_model():
    model, fired = SmartcabModel(rng=1, **SHORT), []

    def event():
        fired.append(model.ticks)

    model.schedule_event(event, at=5)
    model.run_model()
    assert fired == [5]
    assert_same_study(model, finished(**SHORT))


def test_a_datacollector_of_one_s_own_is_fed():
    model = SmartcabModel(rng=1, **SHORT)
    model.datacollector = mesa.DataCollector({"x": lambda model: model.cab.position[0]})
    model.run_model()
    assert (
        len(model.datacollector.get_model_vars_dataframe()) == summarize(model)["ticks"] == model.trials["ticks"].sum()
    )


def test_a_patch_in_mid_run_takes_effect_at_once():
    class Meddler(Smartcab):
        def start_trial(self):
            if self.model.trials_done == 2:
                next(iter(self.model.lights)).step = next(iter(self.model.dummies)).step = lambda: None

    assert_same_study(finished(cab_class=Meddler, **SHORT), stepped(SmartcabModel(rng=1, cab_class=Meddler, **SHORT)))


def test_ctrl_c_waits_for_the_end_of_the_tick():
    class Interrupted(Smartcab):
        def advance(self):
            if self.model.ticks == 30:
                signal.raise_signal(signal.SIGINT)
            super().advance()

    model = SmartcabModel(rng=1, cab_class=Interrupted, **SHORT)
    with pytest.raises(KeyboardInterrupt):
        model.run_model()
    model.run_model()
    assert_same_study(model, finished(**SHORT))


def test_a_subclass_s_own_attributes_stay_out_of_the_engine():
    class Plated(DummyCar):
        def step(self):
            self.number = self._number = 7_654_321
            super().step()

    class Buffered(QLearner):
        def prepare(self):
            self.memory = []

    assert_same_study(finished(dummy_class=Plated, learner=Buffered, **SHORT), finished(**SHORT))


def test_a_period_in_the_class_is_honoured_and_other_readouts_are_refused():
    class Slow(TrafficLight):
        period = 10

    model = SmartcabModel(light_class=Slow)
    assert ({light.period for light in model.lights}, model.in_python) == ({10}, [])
    with pytest.raises(SmartcabError, match="cannot redefine deadline"):
        type("Relaxed", (Smartcab,), {"deadline": 99})
    with pytest.raises(SmartcabError, match="use the epsilon setting"):
        SmartcabModel(learner=type("Greedy", (QLearner,), {"epsilon": 0}))
    with pytest.raises(SmartcabError, match="fixed"):
        model.dummies.remove(next(iter(model.dummies)))
    with pytest.raises(SmartcabError, match="fixed"):
        model.dummies.shuffle(inplace=True)
    assert len(model.dummies.shuffle().select(at_most=7)) == 7


def test_a_textbook_learner_follows_the_default_recipe():
    class Textbook(QLearner):
        def learn(self, state, action, reward, next_state):
            self.q_table[state, action] += self.alpha * (reward - self.q_table[state, action])

    assert_same_study(
        finished(learner=Textbook, train_trials=50, test_trials=5), finished(train_trials=50, test_trials=5)
    )


def test_one_learner_object_serves_two_models():
    learner = TreeLearner()
    first, _ = (SmartcabModel(rng=1, learner=learner, **SHORT) for _ in range(2))
    first.run_model()
    assert_same_study(first, finished(learner=TreeLearner, **SHORT))


def test_a_feature_may_read_the_deadline_and_a_driver_may_not(tmp_path):
    def hurried(state):
        return state.deadline < 5

    class Anxious(Driver):
        def drive(self, state):
            return state.waypoint if hurried(state) else Action.NONE

    model = finished(features=["light", hurried], train_trials=40, test_trials=2)
    table = model.cab.q_table
    assert [table.row(STATES[0].with_deadline(ticks)) for ticks in (0, 4, 5, 35)] == [0, 0, 2, 2]
    assert table.visits.all()
    in_python = type("InPython", (Smartcab,), {"step": lambda self: Smartcab.step(self)})
    assert_same_study(model, finished(features=["light", hurried], cab_class=in_python, train_trials=40, test_trials=2))
    assert np.array_equal(load_policy(save_run(model, tmp_path)).q_table.by_state(), table.by_state())
    with pytest.raises(SmartcabError, match="drivers never see one"):
        SmartcabModel(learner=Anxious)


def test_some_penalties_can_be_changed_and_the_rest_kept():
    rules = type("Harsh", (USRules,), {"penalties": {Outcome.MINOR_VIOLATION: -100}})
    assert set(SmartcabModel(rules=rules).cab.rulebook.rewards.flat) == {-100, -40, -20, -10, 1, 2}


def test_a_q_value_must_be_finite():
    with pytest.raises(SmartcabError, match="finite"):
        SmartcabModel().cab.q_table[STATES[0], Action.LEFT] = np.nan


def test_each_file_gets_its_own_neighbours_as_they_are_now(smartcab):
    def write(folder, noise):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "helper.py").write_text(f"NOISE = {noise}")
        Path(folder, "mine.py").write_text(
            "import helper\nfrom smartcab.agents import *\nclass R(USRules): noise = helper.NOISE"
        )
        return f"{folder}/mine.py:R"

    noises = [SmartcabModel(rules=write(*case)).cab.rules.noise for case in (("a", 2), ("b", 3), ("a", 4))]
    assert noises == [2, 3, 4]
    command = "sweep --rules a/mine.py:R --train-trials 1 --seeds 1 --out s"
    assert smartcab(command).code == 0
    write("a", 5)
    assert smartcab(command).refuses("a different sweep")


def test_a_sweep_notices_a_patched_stock_class(smartcab, monkeypatch):
    command = "sweep --train-trials 1 --seeds 1 --out s"
    assert smartcab(command).code == 0
    monkeypatch.setattr(USRules, "noise", 0, raising=False)
    assert smartcab(command).refuses("a different sweep")


def test_a_saved_run_asks_again_for_its_learner_and_its_features(smartcab):
    Path("mine.py").write_text(
        "from smartcab.agents import *\nclass L(QLearner): pass\ndef busy(state): return bool(state.left)"
    )
    smartcab("train --learner mine.py:L --features light,mine.py:busy --train-trials 5 --no-report --out a")
    assert smartcab("evaluate a").refuses("--learner q")
    assert (
        smartcab("evaluate a --learner q --json").json["safe_states"] == smartcab("audit a --json").json["safe_states"]
    )
    assert smartcab("evaluate a --features light").refuses("names its own features")
    more = "train --policy a --learner q --train-trials 5 --no-report"
    assert smartcab(more).refuses("--features again")
    assert smartcab(f"{more} --features light,mine.py:busy").code == 0

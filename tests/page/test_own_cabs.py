"""What the page says of a cab is true of that cab, whatever its class does."""

import threading

import numpy as np
import pytest
from conftest import EXAMPLES, finished

from smartcab.agents import STATES, Action, Light, QLearner, Smartcab
from smartcab.analysis import Run
from smartcab.model import SmartcabModel
from smartcab.ui.city_tab import CityTab
from smartcab.ui.opening import Opening

from .files import unzipped, zipped

CAUTIOUS = f"{EXAMPLES}/cautious_cab.py:CautiousCab"
SMALL = {"train_trials": 30, "test_trials": 5, "num_dummies": 20, "backend": "python"}
WARY = """\
import numpy as np
from smartcab.agents import Action, Smartcab

class Wary(Smartcab):
    def __init__(self, model):
        super().__init__(model)
        self.q = np.zeros((384, 4))

    def learn(self, state, action, reward, next_state):
        self.q[state.number, action] += 0.5 * (reward - self.q[state.number, action])

    def choose_action(self, state):
        return self.random.choice(list(Action)) if self.training else Action(np.argmax(self.q[state.number]))
"""


class Counting(QLearner):
    def prepare(self):
        self.q_table.values[:] = 5
        self.tried, self.table, self.lock = np.zeros(4), self.q_table, threading.Lock()

    def choose(self, state):
        action = super().choose(state)
        self.tried[action] += 1
        return action


class Impatient(Smartcab):
    waited = 0

    def choose_action(self, state):
        action = state.waypoint if self.waited >= 3 else super().choose_action(state)
        self.waited = self.waited + 1 if action is Action.NONE else 0
        return action


class OnlyOnGreen(Smartcab):
    def step(self):
        if self.sense().light is Light.GREEN:
            super().step()


class Doubling(Smartcab):
    def learn(self, state, action, reward, next_state):
        super().learn(state, action, 2 * reward, next_state)


class Homing(Smartcab):
    def start_trial(self):
        self.goal = self.destination


@pytest.fixture
def wary(tmp_path):
    (tmp_path / "wary.py").write_text(WARY)
    return f"{tmp_path}/wary.py:Wary"


def worked(tab, command="train", **arguments):
    reply = tab.answer(command, arguments)
    while reply["status"]["work"]:
        reply = tab.answer("work", {})
    return tab.answer("open", {})


def trained(**settings):
    tab = CityTab(Opening({"run_seed": 1} | SMALL | settings))
    worked(tab)
    return tab


def labels(question):
    return [option["label"] for option in question["options"]]


def test_a_test_drive_and_a_new_test_have_what_the_cab_keeps_on_itself(wary):
    tab = trained(cab_class=wary)
    own = tab.run.model.choices().possible
    assert len(set(own[0].argmax(axis=1))) == len(Action)
    assert np.array_equal(tab.ride.model.choices().possible, own)
    worked(tab, "test_again")
    assert np.array_equal(tab.test.model.choices().possible, own)
    assert np.array_equal(tab.ride.model.choices().possible, own)


def test_a_test_drive_changes_only_its_own_copy():
    tab = trained(learner=Counting, cab_class=Homing)
    learner, cab = tab.run.model.cab.learner, tab.ride.model.cab
    assert cab.goal == cab.destination != tab.run.model.cab.goal
    tried = learner.tried.sum()
    for _ in range(3):
        tab.answer("tick", {})
    assert (learner.tried.sum(), cab.learner.tried.sum()) == (tried, tried + 3)
    assert cab.learner.table is cab.q_table and cab.learner.random is cab.model.random
    assert np.array_equal(cab.q_table.values, learner.q_table.values)


def test_a_cab_that_its_file_cannot_rebuild_is_not_called_the_same(wary):
    model = SmartcabModel(rng=1, cab_class=wary, **SMALL)
    model.run_trials(20)
    moves = np.count_nonzero(model.cab.q.argmax(axis=1))  # the rebuilt one always waits
    page = CityTab(Opening({"cab_class": wary}, unzipped(zipped(Run.of(model))))).answer("open", {})
    assert f"it acts differently in {moves} of 384 states" in page["notice"]
    assert "training goes on with the rebuilt cab" in page["notice"]
    assert page["frame"]["moment"]["phase"] == "The rebuilt cab, after 20 of 30 trials"


@pytest.mark.parametrize(
    ("offered", "subject", "label"),
    [({}, "the rebuilt cab", "Rebuilt cab"), ({"cab_class": CAUTIOUS}, "this cab", "New test")],
)
def test_a_new_test_says_whether_it_has_the_cab_s_code(offered, subject, label):
    tab = CityTab(Opening(offered, Run.of(finished(cab_class=CAUTIOUS, **SMALL))))
    page = worked(tab, "test_again")
    assert page["testing"].startswith(f"A new test of {subject},")
    assert [test["label"] for test in page["learning"]["grades"]] == ["Its own test", label]


def test_the_map_and_the_marked_action_are_of_the_cab_in_the_test():
    saved = Run.of(finished(learner="optimal", test_trials=2))
    tab = CityTab(Opening({"cab_class": CAUTIOUS}, saved))
    cautious = Run.of(finished(learner="optimal", cab_class=CAUTIOUS, test_trials=2)).summary["optimal_states"]
    assert cautious < 384
    assert worked(tab)["learning"]["map"]["headline"] == f"{cautious} of 384 safe, {cautious} optimal"
    overruled = 0
    for _ in range(200):
        before = tab.ride.now
        if tab.answer("tick", {})["frame"]["moved"]:
            action = tab.ride.model.last_tick.action
            assert [bar["marked"] for bar in before["values"]] == [each is action for each in Action]
            overruled += before["values"][action]["value"] == 0
    assert overruled


def test_without_a_count_the_map_speaks_only_of_the_q_table():
    tab = trained(cab_class=Impatient, learner="optimal")
    red = next(state for state in STATES if state.light is Light.RED and state.waypoint is Action.FORWARD)
    shown = tab.answer("pick", {"state": red.number})["learning"]["map"]
    assert [key["words"] for key in shown["legend"]] == ["optimal", "suboptimal", "unsafe", "never visited"]
    assert (shown["headline"], shown["picked"]["title"]) == ("No count", "Optimal in the Q-table")
    assert shown["picked"]["words"] == "The Q-table says to wait, but the cab may do otherwise. The best is to wait."
    assert not any(bar["marked"] for bar in tab.ride.now["values"])


def test_an_update_is_shown_only_if_there_was_one_and_is_put_down_to_its_author():
    tab, seen = CityTab(Opening({"run_seed": 1, "cab_class": OnlyOnGreen})), set()
    for _ in range(15):
        move = tab.answer("tick", {})["frame"]["move"]
        seen.add((move["crossing"]["light"], move["update"]["words"] == "The cab made no Q-update in this tick."))
    assert seen == {("red", True), ("green", False)}
    move = CityTab(Opening({"run_seed": 1, "cab_class": Doubling})).answer("tick", {})["frame"]["move"]
    assert move["update"]["words"].endswith("this cab has a rule of its own.")


def test_a_driver_s_file_may_hold_settings_that_a_new_run_refuses():
    run = Run.of(finished(learner="optimal", train_trials=3, test_trials=2))
    run.settings |= {"alpha": 0.5, "features": "waypoint,light,oncoming"}
    tab = CityTab(Opening({}, run))
    assert tab.run.given == {"run_seed": 1, "learner": "optimal", "train_trials": 3, "test_trials": 2}
    assert tab.answer("reset", {})["applied"]


def test_a_driver_s_cut_short_run_opens_though_its_table_has_too_few_features_to_go_on():
    model = SmartcabModel(rng=1, features="waypoint,light,oncoming", train_trials=50)
    model.run_trials(5)
    run = Run.of(model)
    run.settings["learner"] = "optimal"
    tab = CityTab(Opening({}, run))
    assert len(tab.run.trials) == 5
    assert "cannot go on here" in tab.run.notes[-1]


def test_a_driver_is_named_and_is_not_said_to_train():
    tab = CityTab(Opening({"run_seed": 1, "learner": "optimal", "test_trials": 2}))
    page = worked(tab)
    status = page["status"]
    assert (status["modes"][0]["label"], status["train"], status["finish"]) == ("Its run", "Run", "Finish the run")
    assert page["frame"]["moment"]["phase"] == "A driver, which does not learn"
    assert page["world"]["words"].endswith("learner optimal, seed 1")
    question = tab.answer("apply", {"typed": tab.run.given | {"num_dummies": 5}})["question"]
    assert (question["text"], labels(question)) == ("You changed num_dummies.", ["Test this cab", "Start a new run"])

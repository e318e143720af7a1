"""The examples of docs/changing-agents.md, each with its effect, and the other parts that a user can replace."""

import runpy

import nbformat
import numpy as np
import pytest
from conftest import EXAMPLES, finished
from nbclient import NotebookClient

from smartcab.agents import STATES, Action, Learner, Light, Outcome, Planner, TrafficLight, USRules
from smartcab.analysis import audit_counts, state_frequencies, summarize
from smartcab.model import SmartcabError, SmartcabModel

NO_RIGHT_ON_RED = f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"


def moves_on_red(model, ticks=300):
    """The intents that dummies carried out against a red light."""
    moves = set()
    for _ in range(ticks):
        model.begin_trial()
        before = [(dummy, dummy.position, dummy.sense()) for dummy in model.dummies]
        model.step()
        moves |= {state.waypoint for dummy, at, state in before if dummy.position != at and state.light is Light.RED}
    return moves


def test_no_right_on_red():
    model = finished(rules=NO_RIGHT_ON_RED)
    assert model.in_python == []
    assert summarize(model)["safe_states"] == 384
    assert all(model.cab.q_table.best_actions(state) == [Action.NONE] for state in STATES if state.light is Light.RED)
    assert summarize(finished(rules=NO_RIGHT_ON_RED, learner="optimal"))["safety"] == "A+"


def test_dummies_follow_the_cab_s_rules_unless_given_their_own():
    assert moves_on_red(SmartcabModel(rng=1, rules=NO_RIGHT_ON_RED), 30) == set()
    assert moves_on_red(SmartcabModel(rng=1, rules=NO_RIGHT_ON_RED, dummy_rules="us"), 30) == {Action.RIGHT}


def test_dummies_that_run_red_lights():
    model = SmartcabModel(rng=1, dummy_class=f"{EXAMPLES}/red_light_runner.py:RedLightRunner")
    assert moves_on_red(model, 30) == {Action.FORWARD, Action.LEFT, Action.RIGHT}


def test_a_cautious_cab_pays_in_punctuality():
    bold = summarize(finished(learner="optimal"))
    cautious = summarize(finished(learner="optimal", cab_class=f"{EXAMPLES}/cautious_cab.py:CautiousCab"))
    assert bold["on_time_rate"] > 0.998
    assert cautious["on_time_rate"] == pytest.approx(0.91, abs=0.02)
    assert cautious["ticks_per_trial"] > 1.5 * bold["ticks_per_trial"]
    assert cautious["minor_violation"] > 0 == cautious["major_accident"]


def test_lights_that_respond_to_queues_hold_fewer_cars():
    def held_at_red(light_class):
        model, held = SmartcabModel(rng=1, learner="idle", light_class=light_class), []
        for _ in range(100):
            model.step()
            held += [dummy.sense().light is Light.RED for dummy in model.dummies]
        return np.mean(held)

    assert held_at_red(TrafficLight) == pytest.approx(0.52, abs=0.02)
    assert held_at_red(f"{EXAMPLES}/queue_light.py:QueueLight") == pytest.approx(0.27, abs=0.02)


def test_a_hand_written_driver_is_tested_and_audited(smartcab):
    result = smartcab("evaluate --json --seed 1", f"{EXAMPLES}/by_the_book.py:ByTheBook")
    assert (result.json["safety"], result.json["optimal_states"]) == ("A+", 384)
    assert "Slower path" not in result.err
    assert smartcab("audit --rules classic --json", f"{EXAMPLES}/by_the_book.py:ByTheBook").json["safe_states"] == 352


def test_changed_rewards_change_what_is_learned():
    class PaidToTurn(USRules):
        def reward(self, state, action):
            return 7 if action is Action.RIGHT else super().reward(state, action)

        def time_penalty(self, share_gone):
            return 0

    model = finished(rules=PaidToTurn, features="light", train_trials=300, test_trials=0)
    assert model.cab.q_table[STATES[-1], Action.RIGHT] == pytest.approx(7, abs=0.05)
    assert model.cab.q_table.best_actions(STATES[-1]) == [Action.RIGHT]


def test_a_planner_of_one_s_own():
    class Straight(Planner):
        def waypoint(self, east, south, heading, light):
            return Action.FORWARD

    class Lost(Planner):
        def waypoint(self, east, south, heading, light):
            return Action.NONE

    frequencies = state_frequencies(finished(learner="optimal", test_trials=0).cab.q_table, planner=Straight)
    assert frequencies[:128].sum() == pytest.approx(1)
    with pytest.raises(SmartcabError, match="must return a move"):
        SmartcabModel(planner=Lost)


def test_a_learner_of_one_s_own_gives_the_stock_result():
    class Mine(Learner):
        def learn(self, state, action, reward, next_state):
            self.q_table[state, action] += self.alpha * (reward - self.q_table[state, action])

    mine, stock = finished(preset="default-learning", learner=Mine), finished(preset="default-learning")
    assert mine.trials.equals(stock.trials)
    assert audit_counts(mine.cab.q_table, "classic") == audit_counts(stock.cab.q_table, "classic")


@pytest.mark.parametrize(("width", "height", "cars"), [(5, 4, 40), (8, 6, 0), (37, 23, 900), (2, 9, 20)])
def test_the_lights_planner_beats_the_axis_planner_on_any_grid(width, height, cars):
    world = {"width": width, "height": height, "num_dummies": cars, "learner": "optimal"}
    lights, axis = (summarize(finished(planner=name, **world)) for name in ("lights", "axis"))
    assert lights["ticks_per_trial"] < 0.95 * axis["ticks_per_trial"]
    assert lights["on_time_rate"] >= axis["on_time_rate"]


def tree_audits(rules, trials, seeds=40):
    settings = {"learner": "tree", "rules": rules, "train_trials": trials, "test_trials": 0}
    return [summarize(finished(rng=seed, **settings)) for seed in range(seeds)]


@pytest.mark.parametrize(
    ("rules", "trials", "measure", "seeds"),
    [
        ("classic", 20, "safe_states", 38),
        ("us", 50, "safe_states", 38),
        ("classic", 100, "optimal_states", 36),
        ("us", 100, "optimal_states", 36),
    ],
)
def test_the_tree_learner_needs_few_trials(rules, trials, measure, seeds):
    assert sum(audit[measure] == 384 for audit in tree_audits(rules, trials)) >= seeds


class PriorityToTheRight(USRules):
    """With rewards a hundred times the usual size."""

    noise = 100

    def judge(self, state, action):
        if state.light is Light.GREEN and state.right is Action.LEFT:
            return Outcome.OK if action is Action.NONE else Outcome.MINOR_ACCIDENT
        return super().judge(state, action)

    def reward(self, state, action):
        return 100 * super().reward(state, action)


@pytest.mark.parametrize("rules", [NO_RIGHT_ON_RED, PriorityToTheRight], ids=["no right on red", "priority"])
def test_the_tree_learner_learns_other_rules(rules):
    audits = tree_audits(rules, 200, seeds=10)
    assert sum(audit["optimal_states"] == audit["safe_states"] == 384 for audit in audits) >= 9


def test_the_tree_learner_is_the_same_stepped_and_with_other_features():
    settings = {"learner": "tree", "features": ["light", "deadline", lambda state: state.waypoint], "train_trials": 30}
    stepped = SmartcabModel(rng=1, test_trials=5, **settings)
    while stepped.running:
        stepped.step()
    assert stepped.trials.equals(finished(test_trials=5, **settings).trials)
    assert "ticks left" in stepped.cab.learner.explain()[-1]


def test_the_tree_learner_says_what_it_learned(smartcab, tmp_path):
    lessons = [
        "If the light is red and the waypoint is forward or left: wait.",
        "If the waypoint is left and the oncoming car is going forward or right: wait.",
        "If the light is red and the car from the left is going forward: wait.",
        "Otherwise: follow the waypoint.",
    ]
    printed = smartcab("train --learner tree --seed 1 --out a").out
    for text in (printed, smartcab("report a").out, (tmp_path / "a/report.html").read_text(encoding="utf-8")):
        assert all(lesson in text for lesson in lessons)


def test_the_gymnasium_example_reaches_a_safe_policy(capsys):
    runpy.run_path(str(EXAMPLES / "gymnasium_q_learning.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("Safety A+, reliability A+, safe in 384 of 384 states")


def test_the_notebook_runs_and_its_conclusion_holds():
    notebook = nbformat.read(EXAMPLES / "presets_to_audit.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    check = "assert by_gamma['optimal_states'].is_monotonic_decreasing and by_gamma['on_time_rate'].idxmin() == 0.9"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
    assert any("'safe_states': 384" in output.get("text", "") for output in outputs)

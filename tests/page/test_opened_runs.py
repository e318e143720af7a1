"""An opened run is that run."""

import base64
import re

import pytest
from conftest import EXAMPLES, finished
from playwright.sync_api import expect

from smartcab.analysis import Run, save_run
from smartcab.model import SmartcabError, SmartcabModel
from smartcab.ui.city_tab import CityTab
from smartcab.ui.opening import Opening

from .files import unzipped, zipped

NO_RIGHT_ON_RED = f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"


def cut_short(trials, **settings):
    model = SmartcabModel(rng=7, **settings)
    model.run_trials(trials)
    return Run.of(model)


def downloaded(tab):
    return unzipped(base64.b64decode(tab.on_download()["file"]["content"]))


def finish(tab):
    reply = tab.answer("train", {})
    while reply["status"]["work"]:
        reply = tab.answer("work", {})


def grades_of(summary):
    return rf"Safety {re.escape(summary['safety'])}\s*Reliability {re.escape(summary['reliability'])}"


def test_an_upload_has_its_own_settings_grades_and_curves(tab):
    run = Run.of(finished(rng=7, preset="default-learning", gamma=0.3, width=10))
    own = re.compile(rf"Its own test:\s*{grades_of(run.summary)}")
    tab.pause()
    tab.upload("mine.zip", zipped(run))
    expect(tab["world"]).to_have_text("10x6 city, 100 other cars, classic rules, axis planner, seed 7")
    expect(tab["grades"]).to_have_text(own)
    tab.click("Settings")
    shown = [tab.field(name).input_value() for name in ("preset", "gamma", "run_seed", "alpha")]
    assert shown == ["default-learning", "0.3", "7", ""]
    expect(tab.field("alpha")).to_have_attribute("placeholder", "(0.5)")
    tab.apply()
    expect(tab.page.locator(".learning h2")).to_contain_text("means of 5 trials")

    tab.click("Test again")
    expect(tab["testing"]).to_contain_text("A new test of this cab, with run_seed")
    expect(tab["notice"]).to_contain_text("Opened mine.zip")
    expect(tab["grades"]).to_have_text(re.compile(rf"{own.pattern}\s*New test:\s*Safety"))
    tab.click("Back to its run")
    tab.apply("Test this cab", num_dummies=30, test_trials=200)
    world = {"rules": "classic", "planner": "axis", "width": 10, "num_dummies": 30}
    there = Run.of(finished(rng=7, policy=run.policy.q_table, train_trials=0, test_trials=200, **world))
    expect(tab["grades"]).to_have_text(re.compile(rf"{own.pattern}\s*New test:\s*{grades_of(there.summary)}"))
    expect(tab["world"]).to_contain_text("30 other cars")
    again = unzipped(tab.download())
    assert (again.settings, again.summary) == (run.settings, run.summary)

    tab.apply(features="light,waypoint,oncoming,left,right")
    expect(tab.question).to_contain_text("The order of the features has no effect")
    assert tab.question.get_by_role("button").all_inner_texts() == ["Train a new cab", "Cancel"]
    tab.click("Cancel")
    tab.apply("Train this cab further", features="", alpha=0.25)
    expect(tab["notice"]).to_contain_text("starts from the Q-table of mine.zip")
    expect(tab["update"]).to_contain_text(re.compile(r"0\.25\s*alpha"))


def test_a_half_trained_run_goes_on(tab):
    run = cut_short(150, train_trials=400, test_trials=20, initial_q=2)
    tab.pause()
    tab.upload("half.zip", zipped(run))
    expect(tab["phase"]).to_have_text("Its best, after 150 of 400 trials")
    expect(tab["notice"]).to_contain_text("cut short after 150 trials")
    tab.click("Finish training")
    expect(tab["grades"]).to_contain_text("Safety")
    whole = unzipped(tab.download())
    assert whole.complete and whole.settings == run.settings
    assert whole.trials[:150].equals(run.trials)
    assert whole.trials["epsilon"].equals(finished(train_trials=400, test_trials=20).trials["epsilon"])
    assert whole.policy.q_table.visits.sum() == whole.trials["ticks"][:400].sum()


def test_a_table_of_the_original_and_files_that_are_refused(tab):
    trained = finished(rules="classic", planner="axis", features="waypoint,light,left,oncoming", train_trials=2)
    run = Run.of(trained)
    files = run.files(original_formats=True)
    tab.pause()
    tab.upload("<img src=x>.txt", files["sim_improved-learning.txt"])
    expect(tab.question).to_contain_text("<img src=x>.txt does not name its features")
    assert "--" not in tab.question.inner_text()
    tab.click("waypoint, light, left, oncoming; classic rules")
    expect(tab["audit"]).to_contain_text(f"{run.summary['safe_states']} of 384 safe")
    expect(tab["world"]).to_contain_text("8x6 city, 100 other cars, classic rules, axis planner")
    expect(tab["grades"]).to_contain_text("New test:")
    assert "--" not in tab["notice"].inner_text()
    for name, content, cause in [
        ("policy.json", files["policy.json"][:-9], "cut off"),
        ("trials.csv", files["trials.csv"], "trials.csv is a trial log"),
        ("empty.txt", "", "empty"),
        ("big.zip", bytes(12 * 2**20), "over 11 MB"),
    ]:
        tab.upload(name, content)
        expect(tab.alert).to_contain_text(cause)
    expect(tab["audit"]).to_contain_text(f"{run.summary['safe_states']} of 384 safe")


def test_serve_takes_a_saved_run_and_a_rules_file(serve, visit, tmp_path):
    model = finished(learner="tree", rules=NO_RIGHT_ON_RED)
    tab = visit(serve(save_run(model, tmp_path / "run"), "--rules", NO_RIGHT_ON_RED))
    expect(tab["audit"]).to_contain_text("384 of 384 safe, 384 optimal")
    expect(tab["grades"]).to_have_text(re.compile(rf"Its own test:\s*{grades_of(Run.of(model).summary)}"))
    expect(tab["world"]).to_contain_text("NoRightOnRed")
    tab.click("In words")
    expect(tab["lessons"]).to_contain_text("If the light is red: wait.")
    tab.apply()
    expect(tab["grades"]).to_contain_text("Its own test")
    tab.click("Settings")
    expect(tab.field("learner")).to_have_value("tree")


def test_a_policy_alone_is_saved_with_the_learner_that_made_it():
    policy = Run.of(finished(learner="tree", train_trials=30, test_trials=5)).policy
    tab = CityTab(Opening({"run_seed": 9}, Run.of_policy("policy.json", policy)))
    finish(tab)
    assert [test["label"] for test in tab.on_refresh()["learning"]["grades"]] == ["New test"]
    saved = downloaded(tab)
    assert (saved.policy.settings["learner"], saved.policy.lessons) == ("tree", policy.lessons)
    assert [saved.summary[name] for name in ("seed", "train_trials", "test_trials")] == [9, 0, 5]


def test_the_command_line_s_settings_change_a_saved_run_or_are_refused():
    saved = Run.of(finished(gamma=0.5, width=12, rules="classic", train_trials=30, test_trials=2))
    assert CityTab(Opening({"num_dummies": 50}, saved)).on_open()["testing"].endswith("with num_dummies 50.")
    further = CityTab(Opening({"train_trials": 5}, saved))
    model = further.run.model
    assert (model.settings.gamma, model.train_trials) == (0.5, 5)
    assert model.cab.q_table.visits.sum() == saved.policy.q_table.visits.sum()
    further.on_reset()
    model = further.run.model
    assert (model.settings.width, model.settings.rules, model.cab.q_table.visits.any()) == (12, "classic", False)
    for settings, cause in [({"initial_q": 3}, "initial_q"), ({"learner": "idle"}, "idle does not learn")]:
        with pytest.raises(SmartcabError, match=cause):
            CityTab(Opening(settings, saved))


def test_a_run_that_needs_code_goes_on_only_with_it():
    cab = f"{EXAMPLES}/cautious_cab.py:CautiousCab"
    saved = cut_short(3, cab_class=cab, rules=NO_RIGHT_ON_RED, train_trials=6, test_trials=1)
    without = CityTab(Opening({}, saved)).on_open()
    assert "cannot go on here. Name its cab_class" in without["notice"]
    assert not without["status"]["canFinish"]
    tab = CityTab(Opening({"cab_class": cab}, saved))
    finish(tab)
    whole = downloaded(tab)
    assert (len(whole.trials), whole.settings) == (7, saved.settings)
    assert whole.policy.rules.agrees_with(saved.policy.rules)

"""A result says what it was judged by."""

import json
import re
from pathlib import Path

import pytest
from conftest import finished

from smartcab.agents import Action, Light, Outcome, RuleSet, USRules
from smartcab.agents.rulebook import Rulebook
from smartcab.analysis import Policy, Run, audit, load_policy, load_run, policy_map, report_figure, summarize
from smartcab.analysis.figures.policy_maps import gallery
from smartcab.analysis.files.names import distinct_names
from smartcab.analysis.rule_names import name_rules, stock_rulebooks
from smartcab.model.choices import Choices
from smartcab.model.settings.declarations import RULES
from smartcab.model.tables import rulebook_for

QUICK = "train --train-trials 300 --test-trials 20 --seed 1 --no-report"
MINE = """
from smartcab.agents import *
class Cab(Smartcab):
    rules = ClassicRules()
class Hurried(USRules):
    def time_penalty(self, share_gone):
        return 9 * share_gone
class Quiet(ClassicMay2017Rules):
    noise = 0
"""


def texts(figure):
    return " ".join(text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text")))


def test_the_frozen_tables_are_the_stock_rules():
    assert list(stock_rulebooks()) == list(RULES.names)
    for name, frozen in stock_rulebooks().items():
        assert frozen.agrees_with(rulebook_for(name))
        assert name_rules(frozen) == name


def test_rules_are_named_by_how_they_differ():
    us = rulebook_for("us")
    rewards = us.rewards.copy()
    rewards[7, 1] += 1
    assert name_rules(Rulebook(us.outcomes, rewards)) == "us, changed in 1 case"
    assert name_rules(Rulebook(us.outcomes, us.rewards, 0), True) == "us, with noise 0, with another time penalty"


def test_an_edit_of_the_stock_rules_does_not_pass_for_them(smartcab, monkeypatch):
    judge = USRules.judge

    def lawless(self, state, action):
        return Outcome.OK if state.light is Light.RED and action is Action.FORWARD else judge(self, state, action)

    with monkeypatch.context() as edit:
        edit.setattr(USRules, "judge", lawless)
        trained = smartcab(f"{QUICK} --out a --json")
    name = "us, changed in 192 cases"
    for result in (trained, *(smartcab(f"{words} a --json") for words in ("report", "audit", "evaluate"))):
        assert (result.json["rules"], result.json["safe_states"]) == (name, trained.json["safe_states"])
        assert name in result.err
    assert json.loads(Path("a/run.json").read_text())["rules"] == name
    assert name in Path("a/report.html").read_text(encoding="utf-8")
    run = load_run("a")
    assert name in texts(report_figure(run))
    assert name in texts(policy_map(audit(run.policy.q_table, run.policy.rules)))


def test_an_edit_of_the_time_penalty_is_named_and_not_dropped(smartcab, monkeypatch):
    with monkeypatch.context() as edit:
        edit.setattr(RuleSet, "time_penalty", lambda self, share_gone: 0)
        assert smartcab(f"{QUICK} --out a --json").json["rules"] == "us, with another time penalty"
        assert smartcab("evaluate a --json").json["rules"] == "us, with another time penalty"
    assert smartcab("evaluate a").refuses("edited us", "--rules us")


def test_a_user_s_classes_are_named_by_the_rules_that_they_have(smartcab):
    Path("mine.py").write_text(MINE)
    result = smartcab(f"{QUICK} --cab-class mine.py:Cab --json")
    assert result.json["rules"] == "classic"
    assert "classic rules, lights planner, cab_class mine.py:Cab" in result.err
    result = smartcab(f"{QUICK} --rules mine.py:Hurried")
    assert "own rules (us, with another time penalty) from mine.py:Hurried" in result.out
    assert "the same verdicts" not in result.out


def test_a_saved_run_keeps_the_rules_of_its_other_cars(smartcab):
    Path("mine.py").write_text(MINE)
    smartcab(f"{QUICK} --rules mine.py:Quiet --out a")
    saved = smartcab("evaluate a --seed 1 --test-trials 30 --json").json
    live = finished(rules="mine.py:Quiet", policy=load_policy("a").q_table, train_trials=0, test_trials=30)
    assert saved["reward_per_tick"] == summarize(live)["reward_per_tick"]


def test_grades_and_an_audit_under_other_rules_each_name_theirs(smartcab):
    smartcab(f"{QUICK} --out a")
    result = smartcab("report a --rules classic --out b --json")
    assert (result.json["rules"], result.json["audit_rules"]) == ("us", "classic")
    for text in (result.err, Path("b/report.html").read_text(encoding="utf-8")):
        assert re.search(r"Safety.*, under us rules", text)
        assert re.search(r"Audit.*, under classic rules", text)
    assert re.search(
        r"trials\nunder us rules;\n.* optimal\nunder classic rules", texts(report_figure(load_run("a", "classic")))
    )


def test_compared_runs_get_distinct_names_and_show_their_worlds(smartcab):
    smartcab(f"{QUICK} --out a/run")
    smartcab(f"{QUICK} --out b/run --grid 5x5 --no-enforce-deadline")
    smartcab("report a/run b/run --out c")
    page = Path("c/report.html").read_text(encoding="utf-8")
    assert re.search(r">a/run<.*>b/run<", page, re.S)
    assert re.search(r"World.*8x6 city.*5x5 city.*no deadline", page, re.S)
    run = load_run("a/run")
    assert distinct_names([run, run, Run("other", run.trials)]) == ["run (1)", "run (2)", "other"]


def test_the_results_say_how_many_states_were_audited(smartcab):
    assert summarize(finished(preset="no-learning"))["states"] == 384
    assert smartcab(f"{QUICK} --out a --json").json["states"] == smartcab("audit a --json").json["states"] == 384


@pytest.mark.parametrize("command", [f"{QUICK} --out b", "report a", "audit a"])
def test_no_count_is_shown_as_none(smartcab, monkeypatch, command):
    monkeypatch.setattr(Policy, "audit_summary", lambda _: dict.fromkeys(("states", "safe_states", "optimal_states")))
    smartcab(f"{QUICK} --out a")
    result = smartcab(f"{command} --json")
    assert result.json["safe_states"] is None
    assert "Audit        no count" in result.err
    assert "None" not in result.err + texts(report_figure(load_run("a")))


def test_with_no_count_the_figures_count_nothing():
    table = finished(learner="optimal", test_trials=0).cab.q_table
    assert "optimal (384)" in texts(policy_map(audit(table, "us")))
    unknown = Choices(None, "what it remembers")
    legend = policy_map(audit(table, "us", choices=unknown)).legends[0]
    assert [text.get_text() for text in legend.get_texts()] == ["optimal", "suboptimal", "never visited", "unsafe"]
    assert "No state of the Q-table is wrong" in texts(gallery(audit(table, "us", choices=unknown), wrong=True))
    assert "The Q-table's worst states" in texts(gallery(audit(table, "classic", choices=unknown), wrong=True))

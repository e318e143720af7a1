"""`train`, `evaluate`, `report` and `audit`, as a user calls them."""

import errno
import json
import os
import re
import signal
from pathlib import Path

import pandas as pd
import pytest
from conftest import COMMAND, finished, kill, posix_only, wait_until

from smartcab.analysis import load_policy, load_run, summarize

QUICK = "train --preset default-learning --seed 1 --no-report"
RULES = """
from smartcab.agents import *
print("loaded")
class Strict(USRules):
    def judge(self, state, action):
        return Outcome.MAJOR_VIOLATION if action is Action.RIGHT and not state.light else super().judge(state, action)
class Broken(USRules):
    def judge(self, state, action):
        return state.lihgt
class Sleepy(DummyCar):
    def may_go(self, state):
        return False
"""


def test_train_grades_saves_and_reports(smartcab):
    result = smartcab("train --train-trials 3000 --seed 7")
    (folder,) = Path("runs").iterdir()
    assert {path.name for path in folder.iterdir()} == {
        *("run.json", "policy.json", "trials.csv", "report.png", "report.html")
    }
    summary = load_run(folder).summary
    for text in (f"Safety       {summary['safety']}", f"safe in {summary['safe_states']} of 384", "Seed         7"):
        assert text in result.out
    assert str(folder) in result.out


def test_json_is_the_model_s_summary(smartcab):
    printed, expected = smartcab(f"{QUICK} --json").json, summarize(finished(preset="default-learning"))
    assert {key: printed[key] for key in expected} == expected | {"seconds": printed["seconds"]}


def test_a_run_with_no_seed_records_the_one_it_drew(smartcab):
    seed = smartcab("train --preset default-learning --no-report --json --out a").json["seed"]
    smartcab("train --preset default-learning --no-report --out b --seed", seed)
    assert json.loads(Path("a/run.json").read_text())["settings"]["run_seed"] == seed
    assert Path("a/trials.csv").read_text() == Path("b/trials.csv").read_text()


def test_a_run_of_no_trials_is_reported_as_it_was_saved(smartcab):
    saved = smartcab("train --train-trials 0 --test-trials 0 --out a --json").json
    reported = smartcab("report a --json").json
    assert saved.keys() - reported.keys() == {"interrupted"}
    assert (reported["test_trials"], reported["safety"], reported["safe_states"]) == (0, None, 0)


def test_no_number_of_ctrl_cs_stops_a_save(smartcab, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    assert smartcab(f"{QUICK} --out a").code == 0
    assert len(load_run("a").trials) == 30


def test_a_run_never_overwrites(smartcab):
    smartcab(f"{QUICK} --out a")
    before = Path("a/run.json").read_text()
    assert smartcab(f"{QUICK} --out a").refuses("never overwrites")
    assert smartcab(f"{QUICK} --out a/run.json").refuses("is a file")
    assert Path("a/run.json").read_text() == before
    assert len({smartcab(f"{QUICK} --json").json["out"] for _ in range(3)}) == 3


def test_bad_settings_are_refused_and_leave_nothing(smartcab):
    assert smartcab("train --grid 3x3").refuses("3x3 grid has no trip")
    assert smartcab("train --grid 8").refuses("grid must be WIDTHxHEIGHT")
    assert smartcab("train --alpha nan").refuses("alpha must be")
    assert smartcab("evaluate nowhere").refuses("nowhere does not exist")
    assert not list(Path().iterdir())


def test_verbose_tells_every_tick(smartcab):
    result = smartcab("evaluate idle --test-trials 1 --seed 1 --verbose --json")
    told = re.findall(r"At \(\d, \d\) heading \w+: (red|green) light, wants to .* It waited \(chosen\)", result.err)
    assert len(told) == result.json["ticks"]
    assert "minor violation, reward -" in result.err


def test_evaluate_and_further_training_inherit_the_world(smartcab):
    first = smartcab("train --grid 5x4 --dummies 30 --rules classic --gamma 0.2 --train-trials 500 --out a --json").json
    result = smartcab("evaluate a --test-trials 50 --json")
    assert "5x4 city, 30 other cars, classic rules" in result.err
    assert (result.json["safe_states"], result.json["train_trials"]) == (first["safe_states"], 0)
    more = smartcab("train --policy a --train-trials 10 --test-trials 0 --out b --no-report --json").json
    before, after = load_policy("a"), load_policy("b")
    assert after.q_table.visits.sum() == before.q_table.visits.sum() + more["ticks"]
    assert (after.settings["gamma"], after.settings["width"]) == (0.2, 5)


def test_a_saved_run_follows_its_own_rules_without_running_them(smartcab):
    Path("my rules.py").write_text(RULES)
    trained = smartcab("train --train-trials 2000 --out a --json --rules", "my rules.py:Strict")
    assert "loaded" in trained.err
    assert "Slower path" not in trained.err
    Path("my rules.py").write_text("raise SystemExit('ran')")
    for command in ("audit", "report", "evaluate"):
        assert smartcab(f"{command} a --json").json["safe_states"] == trained.json["safe_states"]
    assert smartcab("audit a --rules us --json").json["optimal_states"] < trained.json["optimal_states"]


def test_other_code_must_be_asked_for_again(smartcab):
    Path("mine.py").write_text(RULES)
    assert "dummy_class mine.py:Sleepy" in smartcab(f"{QUICK} --out a --dummy-class mine.py:Sleepy").out
    assert smartcab("evaluate a").refuses("never runs code", "--dummy-class stock")
    assert smartcab("evaluate a --dummy-class mine.py:Sleepy --test-trials 5").code == 0
    assert smartcab("audit a").code == 0


def test_a_mistake_in_a_user_s_file_is_reported_with_its_line(smartcab):
    Path("mine.py").write_text(RULES)
    Path("typo.py").write_text("x = 1\nclass A(:\n")
    assert smartcab("train --rules mine.py:Broken").refuses("mine.py, line 9: AttributeError", "lihgt")
    assert smartcab("train --rules typo.py:A").refuses("typo.py, line 2: SyntaxError")
    assert smartcab("train --rules mine.py:Strikt").refuses("Did you mean Strict")
    assert smartcab("train --rules mine.py:Sleepy").refuses("subclass of smartcab.agents.RuleSet")
    assert smartcab("train --rules gone.py:A").refuses("Cannot read gone.py")


def test_audit_lists_and_draws_what_is_wrong(smartcab):
    smartcab(f"{QUICK} --out a")
    result = smartcab("audit a --json")
    audited = pd.read_csv("a/audit.csv")
    assert result.json["safe_states"] == audited["safe"].sum() < 384
    assert len(re.findall(r"\d+\. (?:Unsafe|Never visited|Suboptimal)", result.err)) == (~audited["optimal"]).sum()
    assert audited["frequency"].sum() == pytest.approx(1)
    assert all(Path("a", name).read_bytes().startswith(b"\x89PNG") for name in ("policy-map.png", "gallery.png"))
    assert smartcab("audit optimal --json").json["optimal_states"] == 384


def test_report_compares_and_keeps_names_as_text(smartcab):
    name = "été $x^$ & co" if os.name == "nt" else "été <img src=x onerror=alert(1)> $x^$ & co"
    smartcab(f"{QUICK} --original-formats --out", name)
    smartcab(f"{QUICK} --test-trials 0 --out b")
    runs = smartcab("report --json --out c", name, Path(name, "sim_default-learning.csv"), "b").json["runs"]
    assert [run["safety"] for run in runs] == ["F", "F", None]
    page = Path("c/report.html").read_text(encoding="utf-8")
    assert "&amp; co" in page
    assert "<img src=x" not in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', page))


def test_a_full_disk_loses_nothing(smartcab, monkeypatch, tmp_path):
    real_open = Path.open

    def open_or_fail(path, mode="r", *more, **options):
        if "full" in path.parts and "w" in mode:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, mode, *more, **options)

    monkeypatch.setattr(Path, "open", open_or_fail)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = smartcab(f"{QUICK} --out full")
    assert result.refuses("Cannot save in full", "No space left")
    assert len(load_run(re.search(r"The run is in (.*) instead", result.err)[1]).trials) == 30


ENDLESS = ("train", "--grid", "60x60", "--dummies", "9000", "--train-trials", "1000000", "--no-report", "--out", "a")


@posix_only
def test_ctrl_c_in_the_compiled_loop_keeps_what_was_learned(spawn, smartcab):
    process = spawn(*COMMAND, *ENDLESS)
    assert process.stdout.readline().startswith("World")
    assert smartcab(f"{QUICK} --out a").refuses("Another run is writing")
    assert process.stderr.read(5)  # the first line of progress
    process.send_signal(signal.SIGINT)
    assert any("Saving" in line for line in process.stderr)
    assert process.wait(60) == 130
    run = load_run("a")
    assert (run.complete, run.summary["safety"]) == (False, None)
    assert run.policy.q_table.visits.sum() == run.summary["ticks"] > 0


@posix_only
def test_a_kill_during_the_save_leaves_no_half_run(spawn, smartcab, tmp_path):
    stall = "import os, sys, time; os.fsync = lambda _: time.sleep(99); from smartcab.cli import main; main()"
    process = spawn(COMMAND[0], "-c", stall, *QUICK.split(), "--out", "a")
    wait_until(lambda: list(tmp_path.glob("a/.saving-*/policy.json")))
    kill(process)
    process.wait()
    assert smartcab("report a").refuses("not a saved run")
    assert smartcab(f"{QUICK} --out a").code == 0
    assert sorted(path.name for path in Path("a").iterdir()) == ["policy.json", "run.json", "trials.csv"]


def test_the_city_s_commands_do_not_wait_for_gymnasium(spawn):
    modules = ", ".join(f"smartcab.cli.{command}" for command in ("train", "evaluate", "report", "audit"))
    process = spawn(COMMAND[0], "-c", f"import sys, {modules}; print('gymnasium' in sys.modules)")
    assert process.communicate()[0] == "False\n"


OWN_TABLE = """
from smartcab.agents import *
class Own(Learner):
    def prepare(self):
        self.q = {}
    def learn(self, state, action, reward, next_state):
        self.q.setdefault(state, [0.0] * 4)[action] = reward
    def choose(self, state):
        row = self.q.get(state, [0.0] * 4)
        return Action(row.index(max(row)))
class Cab(Smartcab):
    def choose_action(self, state):
        return Action.NONE if state.light is Light.RED else super().choose_action(state)
class Counting(Smartcab):
    ticks = 0
    def choose_action(self, state):
        self.ticks = self.ticks + 1
        return Action.NONE if self.ticks % 2 else super().choose_action(state)
"""
BRIEF = "--test-trials 2 --seed 1 --backend python --json"
TRAIN_BRIEFLY = f"train --train-trials 5 --no-report {BRIEF}"


def test_a_learner_whose_learning_is_not_in_the_q_table_does_not_pass_for_the_saved_one(smartcab):
    Path("mine.py").write_text(OWN_TABLE)
    trained = smartcab(f"{TRAIN_BRIEFLY} --learner mine.py:Own --out a")
    assert "In 384 of 384 states, the cab does not act as its Q-table says. Only the Q-table" in trained.err
    moves = int((~load_policy("a").choices.possible[0, :, 0]).sum())  # untrained, it always waits
    assert moves > 0
    for command in (f"evaluate a {BRIEF}", f"{TRAIN_BRIEFLY} --policy a"):
        result = smartcab(f"{command} --learner mine.py:Own")
        (warning,) = (note for note in result.json["notes"] if note.startswith("Warning"))
        assert re.search(f"in {moves} of 384 states.*outside the Q-table", warning)
        assert warning in result.err
    assert "It runs without mine.py:Own" in smartcab(f"evaluate a {BRIEF} --learner q").err


def test_an_edited_cab_is_evaluated_with_a_warning_and_the_same_cab_with_none(smartcab):
    Path("mine.py").write_text(OWN_TABLE)
    smartcab(f"{TRAIN_BRIEFLY} --cab-class mine.py:Cab --features light,deadline --out a")
    evaluate = f"evaluate a {BRIEF} --cab-class mine.py:Cab --grid 10x10"
    assert not any("saved one" in note for note in smartcab(evaluate).json["notes"])
    Path("mine.py").write_text(OWN_TABLE.replace("Action.NONE if state", "Action.LEFT if state"))
    assert "in 192 of 384 states. Either your code has changed" in smartcab(evaluate).json["notes"][-1]


def test_a_cab_that_cannot_be_compared_says_so_and_a_stock_one_says_nothing(smartcab):
    Path("mine.py").write_text(OWN_TABLE)
    flag = "--cab-class mine.py:Counting"
    assert smartcab(f"{TRAIN_BRIEFLY} {flag} --out a").json["notes"][0].startswith("Only the Q-table is saved")
    assert "cannot be checked" in smartcab(f"evaluate a {BRIEF} {flag}").json["notes"][-1]
    assert smartcab(f"{TRAIN_BRIEFLY} --out b").json["notes"] == []
    assert smartcab(f"evaluate b {BRIEF} --cab-class mine.py:Cab").json["notes"] == []

"""Every flag of train, evaluate, report, audit and taxi takes effect, or is refused by name."""

import re
import shutil
from pathlib import Path

import pytest

from smartcab.analysis import grades
from smartcab.analysis.figures.style import Page
from smartcab.cli.parser import build_parser

TESTS = Path(__file__).parent
MINE = """
from smartcab.agents import *
from smartcab.agents.learning.drivers import Driver
class Cab(Smartcab):
    def choose_action(self, state):
        return Action.RIGHT
class Dummy(DummyCar):
    def may_go(self, state):
        return False
class Stuck(TrafficLight):
    def step(self):
        pass
class Polite(USRules):
    def judge(self, state, action):
        return Outcome.OK if action is Action.NONE else Outcome.MINOR_VIOLATION
class Waiter(Driver):
    def drive(self, state):
        return Action.NONE
class Hopeful(QLearner):
    def prepare(self):
        self.q_table.values[:] = 5
"""

CITY = "--test-trials 8 --seed 1 --dummies 150"
USES = [
    f"train --train-trials 30 --no-report {CITY}",
    f"train --train-trials 30 --no-report --policy run {CITY}",
    "evaluate run --preset no-learning --seed 1",
    f"evaluate optimal {CITY}",
    "evaluate table.txt --preset no-learning --seed 1",
    *(f"report {path}" for path in ("run", "run/trials.csv", "table.txt", "taxi")),
    *(f"audit {path}" for path in ("run", "idle", "table.txt")),
    "taxi --episodes 6 --seed 1 --no-report",
    "taxi --episodes 6 --seed 1 --no-report --policy taxi",
    "taxi --policy q.npy",
]
# Each value differs from the default, and from what the saved runs have.
VALUES = {
    "--seed": "2",
    "--backend": "python",
    "--preset": "improved-learning",
    "--test-trials": "9",
    "--train-trials": "31",
    "--grid": "9x9",
    "--dummies": "20",
    "--rules": "mine.py:Polite",
    "--dummy-rules": "mine.py:Polite",
    "--planner": "lights",
    "--enforce-deadline": None,
    "--cab-class": "mine.py:Cab",
    "--dummy-class": "mine.py:Dummy",
    "--light-class": "mine.py:Stuck",
    "--learner": "optimal",
    "--features": "waypoint,light,right,left",
    "--explore": "least-tried",
    "--epsilon": "0.3",
    "--epsilon-schedule": "constant",
    "--epsilon-decay": "0.3",
    "--tolerance": "0.9",
    "--alpha": "0.03",
    "--alpha-schedule": "inverse-square",
    "--alpha-decay": "0.1",
    "--gamma": "0.4",
    "--initial-q": "-30",
    "--episodes": "7",
    "--rainy": None,
    "--step-limit": "9",
    "--replays": "1",
    "--policy": "table.txt",
    "--out": "here",
    "--gallery": "random",
    "--replay": "1",
    "--start": "268",
    "--explain": "268",
    **dict.fromkeys(("--verbose", "--original-formats", "--no-report", "--json")),
}
# For a use that has the value above already, by default or from its saved run.
OTHER_VALUES = {
    ("train --train-trials 30 --no-report --test", "--planner"): "--planner axis",
    ("train --train-trials 30 --no-report --test", "--explore"): "--explore random",
    ("evaluate optimal", "--planner"): "--planner axis",
    ("audit table", "--gallery"): "--gallery wrong",
    ("taxi", "--explore"): "--explore random",
    ("taxi", "--preset"): "--preset tutorial",
    ("taxi --episodes", "--policy"): "--policy q.npy",
    ("taxi --policy", "--policy"): "--policy taxi",
    ("taxi --episodes 6 --seed 1 --no-report --policy", "--rainy"): "--no-rainy",
    ("", "--enforce-deadline"): "--no-enforce-deadline",
}
# These change what is shown or written. Any other must change the results.
PRESENTATION = {"--verbose", "--json", "--out", "--original-formats", "--no-report", "--gallery"}
PRESENTATION |= {"--replay", "--start", "--explain", "--backend"}


def flags_of(command):
    parser = build_parser()._subparsers._group_actions[0].choices[command]
    return [action.option_strings[0] for action in parser._actions if action.option_strings and action.dest != "help"]


@pytest.fixture
def smartcab(smartcab, monkeypatch):
    shutil.copytree(TESTS / "stored/run-1", "run")
    shutil.copytree(TESTS / "stored/taxi-1", "taxi")
    shutil.copy(TESTS / "samples/none_waypoint.txt", "table.txt")
    shutil.copy(TESTS / "samples/taxi_q.npy", "q.npy")
    Path("mine.py").write_text(MINE)
    # Drawing and the optimal driver take most of a command's time, and no flag acts on them.
    monkeypatch.setattr(Page, "png", lambda page: page.texts[0].get_text().encode())
    monkeypatch.setattr(grades, "REFERENCE_TRIALS", 10)
    return smartcab


def results(result):
    said = {"seconds", "out", "notes", "rules", "audit_rules", "features", "seed"}
    return {key: value for key, value in result.json.items() if key not in said}


def presented(smartcab, words):
    """What it prints, less times and seeds, and the files that it writes, with each figure's headline."""
    result = smartcab(words)
    assert result.code == 0, result.err
    files = [path for folder in ("runs", "here", "run") for path in Path(folder).rglob("*.*")]
    written = sorted((path.name, path.read_bytes() if path.suffix == ".png" else b"") for path in files)
    for folder in ("runs", "here"):
        shutil.rmtree(folder, ignore_errors=True)
    return re.sub(r"[\d.]+ m?s\b|runs.\w+[-\d]+", "", result.out), written


@pytest.mark.parametrize("use", USES)
def test_every_flag_takes_effect_or_is_refused_by_name(smartcab, use):
    before, shown = results(smartcab(f"{use} --json")), None
    shutil.rmtree("runs", ignore_errors=True)
    ignored = []
    for flag in sorted(flags_of(use.split()[0]), key=lambda flag: flag not in PRESENTATION):
        others = (words for (start, name), words in OTHER_VALUES.items() if name == flag and use.startswith(start))
        words = next(others, f"{flag} {VALUES[flag] or ''}")
        if flag == "--no-report":
            saving = use.replace(flag, "") + " --out here"
            changed = presented(smartcab, saving)[1] != presented(smartcab, f"{saving} {flag}")[1]
        elif flag == "--backend" and (result := smartcab(f"{use} {words}")).code:
            changed = result.refuses(flag)
        elif flag in PRESENTATION:
            shown = shown or presented(smartcab, use)
            changed = presented(smartcab, f"{use} {words}") != shown
        elif (result := smartcab(f"{use} {words} --json")).code:
            changed = result.refuses() and flag[2:] in result.err.replace("_", "-")
        else:
            changed = results(result) != before
        if not changed:
            ignored.append(words)
    assert not ignored


@pytest.mark.parametrize("learner", ["optimal", "random", "idle", "mine.py:Waiter", "mine.py:Hopeful"])
@pytest.mark.parametrize("command", ["evaluate run", "train --policy run"])
def test_no_learner_may_drop_the_policy(smartcab, command, learner):
    assert smartcab(f"{command} --learner {learner}").refuses(f"--learner {learner}", "policy")


def test_a_preset_s_driver_may_not_drop_it_either(smartcab):
    assert smartcab("train --policy run --preset no-learning").refuses("--preset no-learning is a driver")
    assert smartcab("evaluate run --preset no-learning --json").json["safe_states"] == 118


def test_a_run_of_one_s_own_driver_is_tested_by_naming_it_again(smartcab):
    first = smartcab("evaluate mine.py:Waiter --test-trials 3 --seed 1 --out a --json")
    assert results(smartcab("evaluate a --learner mine.py:Waiter --test-trials 3 --seed 1 --json")) == results(first)


def test_in_a_comparison_a_flag_goes_to_the_paths_that_can_use_it(smartcab):
    flags = "--rules us --features waypoint,light,left,oncoming --json"
    runs = smartcab(f"report run run/trials.csv table.txt {flags}").json["runs"]
    assert [run["audit_rules"] for run in runs] == ["us", None, "us"]


def test_gamma_says_what_a_bare_table_is_explained_against(smartcab):
    assert "-2.3639511" in smartcab("taxi --policy q.npy --explain 268 --gamma 0.6").out

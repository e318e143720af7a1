"""A sweep's rows come from the code that it was given, and one run leaves nothing for the next."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import finished

from smartcab.agents import RuleSet, USRules
from smartcab.analysis import summarize
from smartcab.batch import SmartcabExperiment, TaxiExperiment, load_sweep, sweep, workers
from smartcab.batch.code import stock_digests
from smartcab.model import SmartcabError

BRIEF = {"train_trials": 20, "test_trials": 5}
RULES = """
from smartcab.agents import USRules
BONUS = 0
class Mine(USRules):
    def reward(self, state, action):
        return super().reward(state, action) + BONUS
"""
SCRIPT = f"""
from smartcab.batch import sweep
if __name__ == "__main__":
    print(sweep(None, {{"rules": Mine, **{BRIEF}}}, seeds=2, out="s").runs["seconds"].tolist())
"""
# Each idles in more trips the more runs have gone before it in its process.
FORGETFUL = """
import random
import numpy as np
from smartcab.agents import Action, QLearner, RuleSet

SEEN = []
class Base(QLearner):
    def choose(self, state):
        return Action.NONE if self.runs() > 1 else super().choose(state)
class OnItself(Base):
    def __init__(self): self.seen = []
    def prepare(self): self.seen.append(1)
    def runs(self): return len(self.seen)
class InClass(OnItself):
    seen = []
    def __init__(self): pass
class InNewAttribute(Base):
    def prepare(self): type(self).count = getattr(self, "count", 0) + 1
    def runs(self): return self.count
class InModule(Base):
    def prepare(self): SEEN.append(1)
    def runs(self): return len(SEEN)
class InStock(Base):
    def prepare(self): self.cab.planner.__class__.count = getattr(self.cab.planner, "count", 0) + 1
    def runs(self): return self.cab.planner.count
class Draws(QLearner):
    def choose(self, state):
        return Action((random.randrange(4) + np.random.randint(4)) % 4)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("mine", None)


def imported(text):
    Path("mine.py").write_text(text)
    sys.modules.pop("mine", None)
    sys.path_importer_cache.pop(str(Path.cwd()), None)
    return __import__("mine")


def rewards(result):
    assert result.failures["error"].tolist() == []
    return result.runs["reward_per_tick"].tolist()


def stock_rewards(seeds, **settings):
    return [summarize(finished(rng=seed, **BRIEF, **settings))["reward_per_tick"] for seed in range(seeds)]


@pytest.mark.parametrize("given", [lambda mine: mine.Mine, lambda mine: mine.Mine(), lambda mine: "mine.py:Mine"])
def test_an_edit_is_never_answered_with_the_old_rows(given):
    def run(text, **options):
        return sweep(None, {"rules": given(imported(text)), **BRIEF}, seeds=2, **options)

    first, edited = run(RULES), RULES.replace("= 0", "= 100")
    assert run("# a comment\n" + RULES).runs.equals(first.runs)
    assert rewards(run(edited)) == stock_rewards(2, rules=sys.modules["mine"].Mine) != rewards(first)
    with pytest.raises(SmartcabError, match=r"different sweep \(they differ in the code of rules=.*Mine"):
        run(edited, out=first.folder)


def test_a_class_in_the_script_resumes_and_may_move_to_a_module(spawn):
    def run(text):
        Path("script.py").write_text(text)
        return spawn(sys.executable, "script.py").communicate()

    Path("mine.py").write_text(RULES)
    seconds, _ = run(RULES + SCRIPT)
    assert run("from mine import Mine" + SCRIPT) == (seconds, "s already has 2 of the 2 runs.\n")
    assert run(RULES + SCRIPT) == (seconds, "s already has 2 of the 2 runs.\n")


def test_a_sweep_resumes_from_another_folder_only_with_the_same_files(smartcab, monkeypatch):
    for name, text in (("a", RULES), ("b", RULES.replace("= 0", "= 1"))):
        Path(name).mkdir()
        Path(name, "mine.py").write_text(text)
    command = f"sweep --train-trials 1 --seeds 1 --out {Path('s').resolve()} --vary"
    assert smartcab(command, "rules=a/mine.py:Mine,b/mine.py:Mine").code == 0
    monkeypatch.chdir("a")
    assert "already has 2 of the 2" in smartcab(command, "rules=mine.py:Mine,../b/mine.py:Mine").err
    assert smartcab(command, "rules=../b/mine.py:Mine,mine.py:Mine").refuses("the code of rules=mine.py:Mine (value 1)")


def test_a_patch_to_the_agents_is_noticed_but_running_them_is_not(monkeypatch):
    before = stock_digests([])
    for name, field in SmartcabExperiment.declared.declared().items():
        for value in getattr(field.metadata["kind"], "names", ()):
            SmartcabExperiment(**BRIEF, **{name: value}).run()
    TaxiExperiment(episodes=2).run()
    assert stock_digests([]) == before
    sweep(None, BRIEF, seeds=1, out="s")
    monkeypatch.setitem(RuleSet.penalties, next(iter(RuleSet.penalties)), -6)
    with pytest.raises(SmartcabError, match="the code of agents/"):
        sweep(None, BRIEF, seeds=1, out="s")


def test_a_sweep_of_another_version_opens_but_is_not_added_to():
    shutil.copytree(Path(__file__).parent / "stored" / "sweep-1", "s")
    rows = Path("s/rows.jsonl").read_text().splitlines(keepends=True)[:3]
    Path("s/rows.jsonl").write_text("".join(rows))
    with pytest.raises(SmartcabError, match=r"differ in the version of Smartcab.*load_sweep still opens"):
        sweep({"train_trials": [5, 500]}, seeds=2, out="s")
    expected = pd.DataFrame(map(json.loads, rows)).set_index("run").sort_index()
    pd.testing.assert_frame_equal(load_sweep("s").runs[expected.columns], expected)


@pytest.mark.parametrize("keeper", ["OnItself", "InClass", "InNewAttribute", "InModule", "InStock"])
@pytest.mark.parametrize("given", ["imported", "file", "script"])
def test_nothing_carries_over_from_run_to_run(keeper, given):
    mine, script = imported(FORGETFUL), {"__name__": "__main__"}
    exec(FORGETFUL, script)
    learner = {"imported": getattr(mine, keeper)(), "file": f"mine.py:{keeper}", "script": script[keeper]}[given]
    result = sweep(None, {"learner": learner, **BRIEF}, seeds=5, processes=1 if given == "file" else 2, out="s")
    assert rewards(result) == stock_rewards(5)
    assert sweep(None, {"learner": learner, **BRIEF}, seeds=5, out="s").runs.equals(result.runs)


def test_the_global_random_generators_follow_the_run_s_seed():
    settings = {"learner": imported(FORGETFUL).Draws, **BRIEF}
    forwards = rewards(sweep(None, settings, seeds=[0, 1, 2**40], processes=1))
    assert rewards(sweep(None, settings, seeds=[2**40, 1, 0], processes=2)) == forwards[::-1]


def test_spawned_workers_give_the_same_rows_or_say_what_they_lack(monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", "spawn")  # as on Windows and macOS
    script = {"__name__": "__main__"}
    exec(RULES + "    noise = USRules.noise", script)
    assert rewards(sweep(None, {"rules": script["Mine"], **BRIEF}, seeds=2, processes=1)) == stock_rewards(2)
    monkeypatch.setattr(USRules, "noise", 0)
    with pytest.raises(SmartcabError, match="differs from this one in the code of agents/"):
        sweep(None, BRIEF, seeds=1)


def test_a_part_that_kills_its_process_when_built_is_refused(smartcab):
    Path("mine.py").write_text(RULES + "    def __init__(self): __import__('os')._exit(3)")
    assert smartcab("sweep --rules mine.py:Mine").refuses("could not be built", "process died")

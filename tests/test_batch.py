"""`mesa.batch_run`, and sweeps from start to finish."""

import gc
import json
import signal
import sys
import tracemalloc
from pathlib import Path

import mesa
import pandas as pd
import pytest
from conftest import COMMAND, EXAMPLES, finished, posix_only, wait_until

from smartcab.agents import ClassicRules
from smartcab.analysis import summarize
from smartcab.batch import SmartcabExperiment, load_sweep, sweep
from smartcab.model import SmartcabError, SmartcabModel

BRIEF = {"train_trials": 50, "test_trials": 20}
MISBEHAVING = """
import os
from smartcab.agents import *
class Raises(Smartcab):
    def step(self):
        1 / (self.model.seed - 1)
class Dies(Smartcab):
    def step(self):
        if self.model.seed == 1:
            os._exit(9)
class Rules(USRules):
    noise = 0.5
"""


def timeless(rows):
    return pd.DataFrame(rows).drop(columns="seconds")


def test_batch_run_gives_one_complete_reproducible_row_per_run():
    parameters = {"alpha": [0.1, 0.5], "run_seed": range(10)}
    rows = mesa.batch_run(SmartcabExperiment, parameters, display_progress=False)
    assert [(row["alpha"], row["seed"]) for row in rows] == [(a, seed) for a in (0.1, 0.5) for seed in range(10)]
    expected = summarize(finished(alpha=0.5, rng=9))
    assert {key: rows[-1][key] for key in expected} == expected | {"seconds": rows[-1]["seconds"]}
    assert rows[0]["reward_per_tick"] != rows[10]["reward_per_tick"]
    spawned = mesa.batch_run(SmartcabExperiment, parameters, number_processes=2, display_progress=False)
    assert timeless(sorted(spawned, key=lambda row: row["RunId"])).equals(timeless(rows))


def test_the_model_under_batch_run_gives_ticks_and_grades_only_a_finished_run():
    parameters = {"preset": "default-learning", "run_seed": 1}
    options = {"data_collection_period": 1, "display_progress": False}
    ticks, model = (
        pd.DataFrame(mesa.batch_run(SmartcabModel, parameters, **options)),
        finished(preset="default-learning"),
    )
    assert ticks.groupby("trial")["reward"].sum().tolist() == pytest.approx(model.trials["reward"].tolist())
    assert tuple(ticks[["safety", "reliability"]].dropna().squeeze()) == model.grades
    (cut,) = mesa.batch_run(SmartcabModel, parameters | {"tick_history": 9}, max_steps=600, display_progress=False)
    assert (cut["testing"], cut["safety"], cut["reliability"]) == (True, None, None)


def test_experiments_leave_nothing_behind():
    def run(count):
        for seed in range(count):
            SmartcabExperiment(run_seed=seed, **BRIEF).step()
        gc.collect()
        sys._clear_type_cache()  # which holds the latest few thousand attribute names
        return tracemalloc.get_traced_memory()[0]

    run(2)
    tracemalloc.start()
    try:
        before = run(10)
        assert run(40) - before < 20_000  # one leaked model is over 100,000
    finally:
        tracemalloc.stop()


def test_a_sweep_s_rows_are_the_experiment_s_whatever_the_workers(tmp_path):
    vary = {"grid": ["8x6", "9x9"], "rules": ["us", ClassicRules()], "features": ["light", "light+left"]}
    one, two = (sweep(vary, BRIEF, seeds=[3, 5], processes=count, out=tmp_path / str(count)) for count in (1, 2))
    assert timeless(one.runs).equals(timeless(two.runs))
    assert one.summary.equals(two.summary)
    last = one.runs.iloc[-1]
    expected = summarize(finished(width=9, height=9, rules="classic", features="light,left", rng=5, **BRIEF))
    assert (last["grid"], last["rules"], last["reward_per_tick"]) == ("9x9", "classic", expected["reward_per_tick"])


def test_the_summary_ranks_and_admits_ties(smartcab):
    result = smartcab("sweep --vary train-trials=10,5000,5001 --seeds 8 --rank-by safe_states --out s --json")
    summary, runs = pd.DataFrame(result.json["summary"]), pd.read_csv("s/runs.csv")
    assert summary[["rank", "tied_with"]].values.tolist() == [[1, "row 2"], [1, "row 1"], [3, ""]]
    means = runs.groupby("train_trials")["safe_states"].mean()
    assert summary["safe_states"].tolist() == means[summary["train_trials"]].tolist()
    assert (summary["safe_states_low"] < summary["safe_states"]).all()
    assert summary["all_safe"].tolist() == [0, 0, 0]
    assert "cannot be told from" in result.err
    assert Path("s/sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--vary alpha=0.1,7", "alpha must be"),
        ("--vary alhpa=0.1", "Did you mean alpha"),
        ("--vary alpha", "NAME=A,B"),
        ("--vary alpha=0.1,.10", "each once"),
        ("--vary alpha=0.1 --alpha 0.2", "both set and varied"),
        ("--vary grid=8x6,4x4", "With grid=4x4: num_dummies is 100"),
        ("--vary epsilon_decay=0.1,0", "With epsilon_decay=0.0: epsilon_schedule does not fall"),
        ("--vary rules=us,gone.py:A", "Cannot read gone.py"),
        ("--vary seed=1,2", "set seeds"),
        ("--vary alpha=0.1,0.2 --seeds 1000000", "at most"),
        ("--episodes 5", "Unknown setting 'episodes'"),
        ("--rank-by speed", "rank_by must be one of"),
        ("gone.toml", "does not exist"),
    ],
)
def test_the_whole_grid_is_checked_before_anything_runs(smartcab, flags, cause):
    assert smartcab(f"sweep {flags}").refuses(cause)
    assert not list(Path().iterdir())


def test_a_different_sweep_is_refused(smartcab):
    Path("mine.py").write_text(MISBEHAVING)
    command = "sweep --vary rules=us,mine.py:Rules --train-trials 5 --seeds 2 --out s"
    assert smartcab(command).code == 0
    rows = Path("s/rows.jsonl").read_text()
    assert smartcab(command).code == 0
    assert smartcab(f"{command} --gamma 0.5").refuses("a different sweep", "settings")
    Path("mine.py").write_text(MISBEHAVING.replace("0.5", "0.6"))
    assert smartcab(command).refuses("a different sweep", "code")
    assert Path("s/rows.jsonl").read_text() == rows
    assert smartcab("sweep --out .").refuses("not empty")


def test_a_failed_run_is_recorded_and_the_rest_go_on(smartcab):
    Path("=mine.py").write_text(MISBEHAVING)
    result = smartcab(
        "sweep --vary cab_class==mine.py:Raises,=mine.py:Dies,stock --train-trials 2 --test-trials 2 --seeds 3 --out s"
    )
    runs = pd.read_csv("s/runs.csv")
    assert (result.code, len(runs), runs["safety"].count()) == (1, 9, 7)
    raised, died = runs["error"].dropna()
    assert "mine.py, line 6: ZeroDivisionError" in raised
    assert "process died" in died
    assert runs["cab_class"][0] == "'=mine.py:Raises"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("sweeps/*.toml")), ids=lambda path: path.stem)
def test_the_example_sweeps_run(smartcab, path):
    result = smartcab("sweep --seeds 2 --json", path).json
    best, worst = result["summary"][0], result["summary"][-1]
    assert (result["failed"], result["runs"]) == (0, 2 * len(result["summary"]))
    answer = {
        "how_few_trials": lambda: best["all_safe"] == 1 and worst["train_trials"] == 100,
        "which_schedule": lambda: worst["epsilon_schedule"] == "inverse-square",
        "does_gamma_help": lambda: worst["gamma"] == 0.95,
        "taxi_tutorial": lambda: best["mean_length"] == pytest.approx(13.07) and worst["alpha"] == 0.1,
    }
    assert answer[path.stem]()


def test_a_toml_file_finds_code_beside_it_and_two_settings_give_heat_maps(smartcab):
    Path("plans").mkdir()
    Path("plans/mine.py").write_text(MISBEHAVING)
    Path("plans/a.toml").write_text('seeds = 1\n[vary]\nrules = ["us", "mine.py:Rules"]\ntrain_trials = [5, 9, 20]')
    assert smartcab("sweep plans/a.toml --out s --json").json["runs"] == 6
    result = load_sweep("s")
    assert result.figure().axes[2].images[0].get_array().ravel().tolist() == result.runs["safe_states"].tolist()
    Path("plans/a.toml").write_text("alpha = 1")
    assert smartcab("sweep plans/a.toml").refuses("unknown key 'alpha'", "[settings]")


def test_a_sweep_stored_in_format_1_opens():
    result = load_sweep(Path(__file__).parent / "stored" / "sweep-1")
    assert result.summary["train_trials"].tolist() == [500, 5]
    with pytest.raises(SmartcabError, match="does not exist"):
        load_sweep(Path(__file__).parent)


LONG = "sweep --vary rules=us,mine.py:Rules --preset improved-learning --seeds 30"


@pytest.fixture
def undisturbed(smartcab):
    Path("mine.py").write_text(MISBEHAVING)
    return timeless(load_sweep(smartcab(f"{LONG} --processes 1 --out one --json").json["out"]).runs)


def saved_rows():
    return sum(path.read_text().count("\n") for path in Path().glob("runs/*/rows.jsonl"))


@posix_only
def test_after_ctrl_c_or_a_kill_the_same_command_resumes(smartcab, spawn, undisturbed):
    for stop, code in (("SIGINT", 130), ("SIGKILL", -9)):
        before, process = saved_rows(), spawn(*COMMAND, *LONG.split(), "--processes", 2)
        wait_until(lambda before=before: saved_rows() > before)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate(timeout=60)[1]  # which waits for the workers to go too
        assert process.returncode == code
    (rows,) = Path().glob("runs/*/rows.jsonl")
    kept = rows.read_text()
    assert saved_rows() < 60
    rows.write_text(kept + '{"run": 59, "se')
    assert timeless(load_sweep(smartcab(f"{LONG} --json").json["out"]).runs).equals(undisturbed)
    assert rows.read_text().startswith(kept)
    assert saved_rows() == 60


@posix_only
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(spawn, tmp_path, undisturbed):
    (elsewhere := tmp_path / "elsewhere").mkdir()  # the workers do not have the user's file
    with (tmp_path / "dask.log").open("w") as log:

        def dask(role, *flags):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            return spawn(sys.executable, "-m", "dask", role, *local, *flags, cwd=elsewhere, stdout=log, stderr=log)

        dask("scheduler", "--port", 0, "--scheduler-file", "found.json")
        wait_until(lambda: "tcp://" in "".join(path.read_text() for path in elsewhere.glob("found.json")))
        address = json.loads((elsewhere / "found.json").read_text())["address"]
        workers = [dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        wait_until(lambda: (tmp_path / "dask.log").read_text().count("Registered to") == 2)
        process = spawn(*COMMAND, *LONG.split(), "--scheduler", address, "--json")
        wait_until(lambda: saved_rows() >= 5 or process.poll() is not None)
        workers[0].kill()
        assert saved_rows() < 60
        out, err = process.communicate(timeout=180)
    assert process.returncode == 0, err
    assert timeless(load_sweep(json.loads(out)["out"]).runs).equals(undisturbed)

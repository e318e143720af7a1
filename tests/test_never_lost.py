"""Training is never thrown away."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, finished, posix_only

from smartcab.agents import QLearner
from smartcab.analysis import load_run, load_taxi_run, save_run
from smartcab.cli import shelter
from smartcab.engine import jit
from smartcab.model import TaxiModel

TRAIN = "train --train-trials 30 --test-trials 5 --seed 1 --no-report --out a"
MINE = """
import signal, sys, time
from smartcab.agents import *
class Mine({base}):
    def {method}:
        if {condition}:
            {deed}
        return super().{call}
"""
LINE = "mine.py, line 7"
AT_20 = "self.model.trials_done == 20"
PLACES = {
    "cab": ("--cab-class", "Smartcab", "choose_action(self, state)", AT_20, 20),
    "learn": ("--learner", "QLearner", "learn(self, *all)", AT_20.replace("model", "cab.model"), 20),
    "dummy": ("--dummy-class", "DummyCar", "step(self)", AT_20, 20),
    "review": ("--learner", "QLearner", "review(self, trial, last)", "trial >= 20", 20),
    "last review": ("--learner", "QLearner", "review(self, trial, last)", "last", 30),
    "explain": ("--learner", "QLearner", "explain(self)", "True", 35),
    "the optimal driver's lights": ("--light-class", "TrafficLight", "step(self)", "not self.model.train_trials", 35),
}


def write_mine(place, deed, condition=None):
    flag, base, method, usual, trials = PLACES[place]
    call = method.replace("self, ", "").replace("self", "")
    Path("mine.py").write_text(
        MINE.format(base=base, method=method, condition=condition or usual, deed=deed, call=call)
    )
    return f"{flag} mine.py:Mine", trials


@pytest.mark.parametrize("place", PLACES)
def test_an_error_in_a_user_s_code_is_reported_after_the_save(smartcab, place):
    flags, trials = write_mine(place, "1 / 0")
    assert smartcab(f"{TRAIN} {flags}").refuses(f"{LINE}: ZeroDivisionError", f"saved in a, with {trials} trials")
    run = load_run("a")
    assert (len(run.trials), run.complete) == (trials, trials == 35)
    assert run.policy.q_table.visits.sum() >= run.trials["ticks"][:30].sum() > 0


@pytest.mark.parametrize("more", ["", "--verbose"])
def test_so_is_a_call_of_exit(smartcab, more):
    flags, _ = write_mine("cab", "sys.exit()")
    assert smartcab(f"{TRAIN} {flags} {more}").refuses(f"{LINE}: SystemExit")
    assert len(load_run("a").trials) == 20


def test_an_error_in_the_first_trial_leaves_the_folder_free(smartcab):
    flags, _ = write_mine("cab", "1 / 0", condition="True")
    assert smartcab(f"{TRAIN} {flags}").refuses(LINE)
    assert not Path("a").exists()


@pytest.mark.parametrize(("place", "status"), [("cab", 130), ("explain", 0)])
def test_a_second_ctrl_c_ends_code_that_hangs_and_still_saves(smartcab, place, status):
    flags, trials = write_mine(place, "while True: signal.raise_signal(signal.SIGINT)")
    assert smartcab(f"{TRAIN} {flags}").code == status
    assert len(load_run("a").trials) == trials


@pytest.mark.parametrize("hang", ["time.sleep(60)", "any(False for _ in iter(int, 1))"])
@pytest.mark.parametrize(("place", "status"), [("learn", 130), ("explain", 0)])
def test_one_kill_ends_code_that_hangs_and_still_saves(smartcab, monkeypatch, place, status, hang):
    monkeypatch.setattr(shelter, "GRACE_SECONDS", 0.5)
    flags, trials = write_mine(place, f"signal.raise_signal(signal.SIGTERM); {hang}; 1 / 0")
    assert smartcab(f"{TRAIN} {flags}").code == status
    assert len(load_run("a").trials) == trials


def test_a_cab_that_hangs_when_it_is_audited_is_saved_with_no_count(smartcab, monkeypatch):
    monkeypatch.setattr(shelter, "GRACE_SECONDS", 0.5)
    flags, _ = write_mine("cab", "signal.raise_signal(signal.SIGTERM); time.sleep(60)", condition="not self.training")
    assert smartcab(f"{TRAIN} {flags}").code == 130
    run = load_run("a")
    assert (len(run.trials), run.summary["safe_states"]) == (30, None)
    assert "did not return" in run.notes[0]


@pytest.mark.parametrize(("number", "compiles"), [(signal.SIGTERM, True), (signal.SIGINT, False)])
def test_a_compile_is_no_hang_and_one_ctrl_c_waits(monkeypatch, number, compiles):
    monkeypatch.setattr(shelter, "GRACE_SECONDS", 0.2)
    ended = []

    def slow():
        signal.raise_signal(number)
        time.sleep(0.8)
        ended.append(True)

    if compiles:
        monkeypatch.setattr(jit, "compile_function", slow)
    held = shelter.Shelter()
    with held.from_signals(), held.attempt():
        slow()
    assert (ended, held.stop.is_set()) == ([True], True)


def test_a_q_value_that_is_not_a_number_does_not_cost_the_rest(smartcab):
    flags, _ = write_mine("last review", "self.q_table.values[-1, 0] = float('nan')")
    assert smartcab(f"{TRAIN} {flags} --test-trials 0").refuses("1 Q-value infinite or not a number", "saved in a")
    expected = finished(train_trials=30, test_trials=0).cab.q_table.values
    assert np.array_equal(load_run("a").policy.q_table.values[:-1], expected[:-1])


@pytest.mark.parametrize(
    ("said", "lessons"),
    [
        (None, []),
        ("Wait.", ["Wait."]),
        (["State-action rewards:"], ["State-action rewards:"]),
        (np.float32(1.5), ["1.5"]),
        ([np.int64(3), "Go."], ["3", "Go."]),
        (np.array([1, 2]), ["1", "2"]),
        ({"red": "wait"}, ["red: wait"]),
    ],
)
def test_explain_may_return_anything(tmp_path, said, lessons):
    learner = type("Talker", (QLearner,), {"explain": lambda self: said})
    assert (
        load_run(save_run(finished(learner=learner, train_trials=2, test_trials=0), tmp_path)).policy.lessons == lessons
    )


def test_save_run_saves_before_it_raises(tmp_path):
    model = finished(learner=type("Mute", (QLearner,), {"explain": lambda self: 1 / 0}), train_trials=2, test_trials=0)
    with pytest.raises(ZeroDivisionError):
        save_run(model, tmp_path)
    assert load_run(tmp_path).trials.equals(model.trials)


def test_the_taxi_saves_before_it_reports_an_error(smartcab, monkeypatch):
    slices = TaxiModel.slices

    def failing(model):
        yield from slices(model, 12)
        raise MemoryError

    monkeypatch.setattr(TaxiModel, "slices", failing)
    assert smartcab("taxi --no-report --out a").refuses("not enough memory", "saved in a, with 12 episodes")
    assert (len(load_taxi_run("a").episodes), load_taxi_run("a").complete) == (12, False)


@posix_only
def test_the_command_to_go_on_keeps_the_folder_s_name_as_text(smartcab):
    flags, _ = write_mine("cab", "1 / 0")
    told = smartcab(f"{TRAIN} {flags} --out", 'my "$(run)"').out
    assert "--policy " + shlex.quote('my "$(run)"') in told


@posix_only
def test_under_nohup_a_hangup_stops_nothing(smartcab):
    flags, _ = write_mine("review", "signal.raise_signal(signal.SIGHUP)")
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert smartcab(f"{TRAIN} {flags} --json").json["test_trials"] == 5
    finally:
        signal.signal(signal.SIGHUP, previous)


@posix_only
@pytest.mark.parametrize(
    ("words", "progress"),
    [
        ("train --grid 60x60 --dummies 9000 --train-trials 1000000", b"trials"),
        ("taxi --episodes 5000000 --replays 1000", b"episodes"),
    ],
    ids=["city", "taxi"],
)
def test_a_closed_terminal_saves_the_run(spawn, tmp_path, words, progress):
    ours, theirs = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 100))
    hangs_up = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}  # even if the tests run under nohup
    process = spawn(*COMMAND, *words.split(), "--no-report", "--out", "a", stdout=theirs, stderr=theirs, **hangs_up)
    os.close(theirs)
    shown = b""
    while progress + b"/s" not in shown:
        shown += os.read(ours, 1000)
    os.close(ours)  # from now on, printing fails
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 130
    run = (load_run if progress == b"trials" else load_taxi_run)(tmp_path / "a")
    assert not run.complete
    assert len(run.trials if progress == b"trials" else run.episodes) > 0


@posix_only
def test_a_reader_who_leaves_costs_only_the_telling(spawn, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn(*COMMAND, *TRAIN.split(), "--verbose", stdout=writing)
    os.close(writing)
    assert "Error" not in process.stderr.read()
    assert process.wait(60) == 1
    assert load_run(tmp_path / "a").trials.equals(finished(train_trials=30, test_trials=5).trials)


@pytest.mark.parametrize(
    "locale",
    [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}],
    ids=["cp1252", "C"],
)
def test_a_name_that_the_locale_lacks_gets_its_report(tmp_path, locale):
    command = [*COMMAND, "train", "--preset", "no-learning", "--out", "Łódź café"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | locale, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "Łódź café" in (tmp_path / "Łódź café/report.html").read_text(encoding="utf-8")

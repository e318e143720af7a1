"""A sweep on a Dask cluster never waits for ever, and never takes rows from other code."""

import json
import sys
from pathlib import Path

import pytest
from conftest import kill, posix_only, wait_until
from test_sweep_code import BRIEF, FORGETFUL, rewards, stock_rewards

from smartcab.agents import USRules
from smartcab.batch import cluster, load_sweep, sweep
from smartcab.model import SmartcabError

pytestmark = posix_only

ENDS_A_PROCESS = """
import os, time
from smartcab.agents import QLearner
class Ends(QLearner):
    def review(self, trial, last):
        if self.cab.model.seed == 2:
            os.kill({pid}, 9)
            time.sleep(600)
"""


@pytest.fixture
def dask(spawn, tmp_path, monkeypatch):
    """A scheduler on this machine: its address, its process and a function that starts a worker."""
    monkeypatch.chdir(tmp_path)
    with Path("dask.log").open("w") as log:

        def start(role, *flags):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            return spawn(sys.executable, "-m", "dask", role, *local, *flags, stdout=log, stderr=log)

        def worker():
            before = Path("dask.log").read_text().count("Registered to")
            process = start("worker", address, "--nthreads", 1, "--no-nanny")
            wait_until(lambda: Path("dask.log").read_text().count("Registered to") > before)
            return process

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", "found.json")
        wait_until(lambda: "tcp://" in "".join(path.read_text() for path in Path().glob("found.json")))
        address = json.loads(Path("found.json").read_text())["address"]
        yield address, scheduler, worker
        kill(scheduler)


def test_a_sweep_stops_when_its_workers_are_gone(dask, smartcab, monkeypatch):
    address, _, worker = dask
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 1)
    command = f"sweep --learner mine.py:Ends --train-trials 1 --test-trials 1 --seeds 4 --scheduler {address}"
    Path("mine.py").write_text(ENDS_A_PROCESS.format(pid="os.getpid()"))
    assert smartcab(command).refuses("Waiting 1 s", "has no workers")
    worker()
    assert smartcab(command, "--out", "s").refuses("Waiting 1 s", "has no workers", "resumes")
    assert 2 not in load_sweep("s").runs.index


def test_a_sweep_stops_when_its_scheduler_is_gone(dask, smartcab, monkeypatch):
    address, scheduler, worker = dask
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)
    worker()
    Path("mine.py").write_text(ENDS_A_PROCESS.format(pid=scheduler.pid))
    assert smartcab(f"sweep --learner mine.py:Ends --train-trials 1 --scheduler {address}").refuses("failed", "resumes")


def test_workers_keep_nothing_between_runs_and_must_have_the_same_code(dask, monkeypatch):
    address, _, worker = dask
    worker()
    Path("mine.py").write_text(FORGETFUL)
    assert rewards(sweep(None, {"learner": "mine.py:InModule", **BRIEF}, seeds=2, scheduler=address)) == stock_rewards(
        2
    )
    monkeypatch.setattr(USRules, "noise", 0)
    with pytest.raises(SmartcabError, match="differs from this process in the code of agents/"):
        sweep(None, BRIEF, seeds=1, scheduler=address, out="patched")
    assert load_sweep("patched").runs.empty

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

# The engine does not check its indices, so the tests do. Set before Numba is imported; children inherit it.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-m", "smartcab.cli"]


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refuses(self, *causes):
        assert self.code == 2, self
        assert "Traceback" not in self.err
        for cause in causes:
            assert cause in self.err
        return True


@pytest.fixture
def smartcab(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    from smartcab.cli import main

    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main([*words.split(), *map(str, more)])
        return Result(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def spawn(tmp_path):
    """Starts processes, each in a group of its own, and ends them with the test."""
    processes = []

    def start(*command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path} | options
        if os.name == "posix":  # a shell's background job ignores Ctrl-C, and so would its children
            options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        processes.append(subprocess.Popen(list(map(str, command)), text=True, start_new_session=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        kill(process)
        process.communicate()


def kill(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def finished(**settings):
    from smartcab.model import SmartcabModel

    model = SmartcabModel(**{"rng": 1} | settings)
    model.run_model()
    return model


posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

SHORT = {"train_trials": 6, "test_trials": 3}


def stepped(model):
    while model.running:
        model.step()
    return model


def assert_same_study(first, second):
    assert first.trials.equals(second.trials)
    assert (first.cab.q_table.values == second.cab.q_table.values).all()

"""Running tasks on a Dask cluster."""

import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path
from typing import Any

from ..engine.errors import SmartcabError
from .tasks import DifferentCode, Row, Task, run_task
from .workers import DIED, Finished

CONNECT_SECONDS, WORKER_SECONDS, QUIET_SECONDS = 10, 60, 2

_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share a user's classes, and the random generators


def on_cluster(tasks: Iterator[Task], address: str) -> Finished:
    """Yields each task with its row, as they finish. Dask itself reruns the tasks of a worker that is lost."""
    try:
        from distributed import Client
    except ImportError:
        raise SmartcabError('--scheduler needs Dask: pip install "dask[distributed]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # pyright: ignore
    except (OSError, ValueError, TypeError) as error:
        raise SmartcabError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield from _as_finished(client, tasks, address)
        except DifferentCode as difference:
            raise SmartcabError(
                f"A worker of {address} differs from this process in {difference}. "
                "Give every machine the same files, restart the workers, and run the same command."
            ) from None
        except (CancelledError, OSError, RuntimeError, ImportError) as error:
            raise SmartcabError(f"The cluster at {address} failed ({error!r}). The same command resumes.") from None


def _as_finished(client: Any, tasks: Iterator[Task], address: str) -> Finished:
    from distributed import KilledWorker

    executor = client.get_executor(pure=False)
    under_way: dict[Future[Row], Task] = {}
    window = max(4 * _wait_for_workers(client, address), 64)  # with room for workers that join later
    while True:
        for task in itertools.islice(tasks, window - len(under_way)):
            under_way[executor.submit(_run, task)] = task
        if not under_way:
            return
        done = wait(under_way, QUIET_SECONDS, FIRST_COMPLETED).done
        for future in done:
            killed = isinstance(future.exception(), KilledWorker)
            yield under_way.pop(future), {"error": DIED} if killed else future.result()
        if not done:
            _wait_for_workers(client, address)


def _wait_for_workers(client: Any, address: str) -> int:
    """How many threads they have. With no workers, Dask would hold the tasks for ever."""
    if client.status != "running":
        raise ConnectionError("its scheduler is gone")
    if not client.nthreads():
        print(f"The scheduler at {address} has no workers. Waiting {WORKER_SECONDS} s for one.", file=sys.stderr)
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise SmartcabError(
                f"The scheduler at {address} has no workers: run `dask worker {address}`. The same command resumes."
            ) from None
    return sum(client.nthreads().values())


def _run(task: Task) -> Row:
    try:
        with _ONE_AT_A_TIME if task.own_code else contextlib.nullcontext():
            return run_task(task)
    except DifferentCode:
        return _in_new_process(task)


def _in_new_process(task: Task) -> Row:
    """A Dask worker outlives sweeps and edits, and is not ours to restart. As a daemon, it cannot have a pool."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "task")
        file.write_bytes(pickle.dumps(task))
        command = [sys.executable, "-c", f"from {__name__} import _run_file; _run_file({str(file)!r})"]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}).returncode:
            return {"error": DIED}
        outcome = pickle.loads(file.read_bytes())
    if isinstance(outcome, DifferentCode):
        raise outcome
    return outcome


def _run_file(file: str) -> None:
    try:
        outcome = run_task(pickle.loads(Path(file).read_bytes()))
    except DifferentCode as difference:
        outcome = difference
    Path(file).write_bytes(pickle.dumps(outcome))

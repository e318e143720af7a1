"""Running tasks: here, in worker processes, or on a Dask cluster. Each way yields (task, result) as they finish."""

import itertools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ..engine.errors import SmartcabError
from ..model.mistakes import explain_error
from ..model.settings.user_files import pinned_sources
from .experiments import PROBLEMS
from .plans import Task

Finished = Iterator[tuple[Task, dict[str, Any]]]

CONNECT_SECONDS, WORKER_SECONDS = 10, 60


def run_task(task: Task) -> dict[str, Any]:
    """The run's summary, or its `error`."""
    try:
        settings, sources = pickle.loads(task.settings)
        pinned_sources.set(sources)
        return PROBLEMS[task.problem](run_seed=task.seed, **settings).run()
    except (Exception, SystemExit) as error:
        return {"error": explain_error(error) or f"{type(error).__name__}: {error}"}
    finally:
        pinned_sources.set({})


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_processes(tasks: Iterator[Task], processes: int) -> Finished:
    """If a worker dies, the tasks that were under way are tried again one by one, to find which killed it."""
    while suspects := (yield from _in_pool(tasks, processes)):
        for task in suspects:
            if (yield from _in_pool(iter([task]), 1)):
                yield task, {"error": "Its process died: it crashed, exited or was killed."}


def _in_pool(tasks: Iterator[Task], processes: int) -> Any:
    # A forked worker has Mesa and the compiled loop at once; elsewhere, forking is unsafe or missing.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, initializer=_follow_parent)
    under_way: dict[Future[Any], Task] = {}
    try:
        for future in _as_finished(pool, tasks, under_way, 3 * processes):
            result = future.result()
            yield under_way.pop(future), result
    except BrokenProcessPool:
        return list(under_way.values())
    finally:
        for worker in pool._processes.values():  # or Ctrl-C would wait for their runs to finish
            worker.kill()
        pool.shutdown(cancel_futures=True)
    return []


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent: Any = multiprocessing.parent_process()
    threading.Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()


def _as_finished(
    executor: Executor, tasks: Iterator[Task], under_way: dict[Future[Any], Task], window: int
) -> Iterator[Future[Any]]:
    """Only `window` tasks are out at a time, so that memory does not grow with the sweep."""
    while True:
        for task in itertools.islice(tasks, window - len(under_way)):
            try:
                under_way[executor.submit(run_task, task)] = task
            except BrokenProcessPool:
                under_way[Future()] = task  # so that it is tried again with the others
                raise
        if not under_way:
            return
        yield from wait(under_way, return_when=FIRST_COMPLETED).done


def on_cluster(tasks: Iterator[Task], address: str) -> Finished:
    """Dask itself reruns the tasks of a worker that is lost."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SmartcabError('--scheduler needs Dask: pip install "dask[distributed]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # pyright: ignore
    except (OSError, ValueError) as error:
        raise SmartcabError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise SmartcabError(f"The scheduler at {address} has no workers: run `dask worker {address}`.") from None
        under_way: dict[Future[Any], Task] = {}
        threads: Any = client.nthreads()
        window = max(4 * sum(threads.values()), 64)  # with room for workers that join later
        try:
            for future in _as_finished(client.get_executor(pure=False), tasks, under_way, window):
                killed = isinstance(future.exception(), KilledWorker)
                yield (
                    under_way.pop(future),
                    {"error": "It killed each worker that ran it."} if killed else future.result(),
                )
        except (CancelledError, OSError, RuntimeError, ImportError) as error:
            raise SmartcabError(f"The cluster at {address} failed ({error!r}). The same command resumes.") from None

"""Running tasks in worker processes on this machine."""

import contextlib
import gc
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import loky

from ..engine.errors import SmartcabError
from ..model.mistakes import explain_error
from ..model.settings.checks import Whole
from .tasks import DifferentCode, Row, Task, run_task

Finished = Generator[tuple[Task, Row], None, Any]

MOST_PROCESSES, MOST_PROCESSES_ON_WINDOWS = 512, 61
DIED = "Its process died: it crashed, exited or was killed."

# A forked worker has Mesa and the compiled code at once; elsewhere, forking is unsafe or missing.
# Loky's own method is not used: it does not run the script again, so it would miss the script's patches.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_unused = True  # whether this worker has yet to run a task


def process_count(asked: Any) -> int:
    """By default, one for each core that this process may use."""
    most = MOST_PROCESSES_ON_WINDOWS if sys.platform == "win32" else MOST_PROCESSES
    return min(loky.cpu_count(), most) if asked is None else Whole(1, most).check("processes", asked)


def in_processes(tasks: Iterator[Task], processes: int) -> Finished:
    """Yields each task with its row, as they finish. Workers are replaced when one dies or a run changes its code."""
    postponed: list[Task] = []
    while True:
        waiting = iter(postponed)
        postponed, suspects = yield from _in_pool(itertools.chain(waiting, tasks), processes)
        postponed += waiting
        for task in suspects:  # one by one, to find which killed the worker
            _, died = yield from _in_pool(iter([task]), 1)
            if died:
                yield task, {"error": DIED}
        if not (postponed or suspects):
            return


def in_a_process(work: Callable[[], None]) -> None:
    """Try out a user's code where it can leave no mark on the runs that follow."""
    with _pool(1) as pool:
        try:
            pool.submit(_explained, work).result()
        except BrokenProcessPool:
            raise SmartcabError(f"A model could not be built from these settings. {DIED}") from None


def _in_pool(tasks: Iterator[Task], processes: int) -> Finished:
    """Returns the tasks that need a new worker, and those that were under way when a worker died."""
    under_way: dict[Future[Row], Task] = {}
    postponed: list[Task] = []
    suspects: list[Task] = []
    with _pool(processes) as pool:
        while True:
            # Only a few tasks are out at a time, so that memory does not grow with the sweep.
            room = 0 if postponed or suspects else 3 * processes - len(under_way)
            for task in itertools.islice(tasks, room):
                try:
                    under_way[pool.submit(_run, task, START_METHOD)] = task
                except BrokenProcessPool:
                    suspects.append(task)
            if not under_way:
                return postponed, suspects
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                task = under_way.pop(future)
                if isinstance(future.exception(), DifferentCode):
                    postponed.append(task)
                elif isinstance(future.exception(), BrokenProcessPool):
                    suspects.append(task)
                else:
                    yield task, future.result()


@contextlib.contextmanager
def _pool(processes: int) -> Iterator[loky.ProcessPoolExecutor]:
    context = multiprocessing.get_context(START_METHOD)
    pool = loky.ProcessPoolExecutor(
        processes, context=context, initializer=_start_worker, initargs=(sys.stdout is sys.stderr,)
    )
    try:
        try:
            pool.submit(os.getpid).result()
        except BrokenProcessPool:
            raise SmartcabError(
                'The worker processes cannot start. In a script, call sweep() under `if __name__ == "__main__":`.'
            ) from None
        yield pool
    finally:
        pool.shutdown(kill_workers=True)  # or Ctrl-C would wait for their runs to finish


def _start_worker(print_to_stderr: bool) -> None:
    gc.freeze()  # so that collections do not search, and so copy, all that was imported
    if print_to_stderr:
        sys.stdout = sys.stderr
    # Leave Ctrl-C to the parent, and do not outlive it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent: Any = multiprocessing.parent_process()
    threading.Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()


def _run(task: Task, start_method: str) -> Row:
    global _unused
    first, _unused = _unused, False
    try:
        return run_task(task, check_code=not (first and start_method == "fork"))  # a new fork is an exact copy
    except DifferentCode as difference:
        if not first:
            raise
        raise SmartcabError(
            f"A new worker process differs from this one in {difference}. Workers import the code again, so make any "
            'change to it above `if __name__ == "__main__":`, and do not edit its files during the sweep.'
        ) from None
    finally:
        sys.stdout.flush()  # a worker ends by being killed


def _explained(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception as error:
        if (message := explain_error(error)) is None:  # which reads the traceback, and that stays in this process
            raise
        raise SmartcabError(message) from None

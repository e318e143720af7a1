"""One run of a sweep, as a worker does it."""

import collections
import pickle
import random
from typing import Any, NamedTuple

import numpy as np

from ..model.mistakes import explain_error
from ..model.settings.user_files import pinned_sources
from .code import differences, own_digests, stock_digests
from .experiments import PROBLEMS

Row = dict[str, Any]

_checked: collections.deque[dict[str, str]] = collections.deque(maxlen=2)  # the code of this process's latest tasks


class Task(NamedTuple):
    number: int
    problem: str
    seed: int
    settings: bytes  # pickled with the user's own parts among them, so that each run gets new objects
    own_code: bool  # whether the sweep has any
    sources: dict[str, bytes]  # of each `file.py:Name` in the sweep
    code: dict[str, str]  # the digests that the run's code must have


class DifferentCode(Exception):
    """This process does not hold the sweep's code: it never did, or an earlier run left something in it."""


def run_task(task: Task, check_code: bool = True) -> Row:
    """The run's summary, or its `error`."""
    pinned_sources.set(task.sources)
    try:
        settings, own_parts = pickle.loads(task.settings)
        if check_code:
            _check_code(task, own_parts)
        # A user's code may draw from these, and they would go on from the run before.
        random.seed(task.seed)
        np.random.seed(divmod(task.seed, 2**32))
        return PROBLEMS[task.problem](run_seed=task.seed, **settings).run()
    except DifferentCode:
        raise
    except (Exception, SystemExit) as error:
        return {"error": explain_error(error) or f"{type(error).__name__}: {error}"}
    finally:
        pinned_sources.set({})


def _check_code(task: Task, own_parts: dict[str, Any]) -> None:
    # Reading all the stock agents costs half a short run, so it stops once a run of this code has left them alone.
    found = {} if _checked.count(task.code) == _checked.maxlen else stock_digests(task.sources)
    if difference := differences(found | own_digests(own_parts), task.code):
        _checked.clear()
        raise DifferentCode(difference)
    _checked.append(task.code)

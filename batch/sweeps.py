"""A sweep: every combination of some settings, times seeds."""

import contextlib
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..analysis.files.storage import PathLike
from ..analysis.text.progress import progress_bar
from ..engine.errors import SmartcabError
from .cluster import on_cluster
from .journal import journal, read_rows
from .plans import Plan
from .results import SweepResult, check_ranking
from .workers import in_a_process, in_processes, process_count


def sweep(
    vary: Mapping[str, Iterable[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    seeds: int | Iterable[int] = 10,
    problem: str = "city",
    rank_by: str | None = None,
    out: PathLike | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> SweepResult:
    """Run each combination of `vary`, with `settings`, once for each seed. Called again, it resumes.

    Each row is saved in the folder `out` as it finishes. A run that fails is recorded, and tried again on resuming.
    """
    _check_places(out, processes, scheduler)
    processes = process_count(processes)
    plan = Plan(problem, vary or {}, settings or {}, seeds)
    _check_ranking(plan, rank_by)
    if plan.own_parts:
        in_a_process(plan.check)
    else:
        plan.check()
    folder = plan.usual_folder if out is None else Path(out)
    with journal(folder, plan.identity) as save:
        done = {row["run"] for row in read_rows(folder) if "error" not in row}
        if done and progress:
            print(f"{folder} already has {len(done):,} of the {plan.total:,} runs.", file=sys.stderr)
        if (left := plan.total - len(done)) > 0:
            if scheduler is None:
                plan.experiment.warm_up()
                finished = in_processes(plan.tasks(done), min(left, processes))
            else:
                finished = on_cluster(plan.tasks(done), scheduler)
            with contextlib.closing(finished), progress_bar(plan.total, "runs", len(done), progress) as bar:
                for task, result in finished:
                    save({"run": task.number, "seed": task.seed} | result)
                    bar.update()
    return SweepResult(folder, rank_by)


def _check_places(out: PathLike | None, processes: int | None, scheduler: str | None) -> None:
    for name, value in (("out", out), ("scheduler", scheduler)):
        if isinstance(value, str) and not value.strip():
            raise SmartcabError(f"{name} is blank. Give it a value, or leave it out.")
    if scheduler is not None and processes is not None:
        raise SmartcabError("processes has no effect with a scheduler: the cluster's workers do the runs.")


def _check_ranking(plan: Plan, rank_by: str | None) -> None:
    from_tests = rank_by is not None and check_ranking(plan.problem, rank_by) in plan.experiment.test_results
    if from_tests and all(plan.settings_at(point).get("test_trials") == 0 for point in plan.grid):
        raise SmartcabError(f"rank_by is {rank_by}, which comes from the test trials, but test_trials is 0.")

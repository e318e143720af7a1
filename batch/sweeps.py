"""A sweep: every combination of some settings, times seeds."""

import contextlib
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..analysis.files.storage import PathLike
from ..analysis.text.progress import progress_bar
from ..model.settings.checks import Whole
from .journal import journal, read_rows
from .plans import Plan
from .results import SweepResult, check_ranking
from .workers import core_count, in_processes, on_cluster

MOST_PROCESSES = 512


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
    plan = Plan(problem, vary or {}, settings or {}, seeds)
    check_ranking(plan.problem, rank_by)
    processes = core_count() if processes is None else Whole(1, MOST_PROCESSES).check("processes", processes)
    folder = plan.usual_folder if out is None else Path(out)
    plan.check()
    with journal(folder, plan.identity) as save:
        done = {row["run"] for row in read_rows(folder) if "error" not in row}
        if done and progress:
            print(f"{folder} already has {len(done):,} of the {plan.total:,} runs.", file=sys.stderr)
        if (left := plan.total - len(done)) > 0:
            if scheduler is None:
                plan.experiment.warm_up()
                finished: Any = in_processes(plan.tasks(done), min(left, processes or 1))
            else:
                finished = on_cluster(plan.tasks(done), scheduler)
            with contextlib.closing(finished), progress_bar(plan.total, "runs", len(done), progress) as bar:
                for task, result in finished:
                    save({"run": task.number, "seed": task.seed} | result)
                    bar.update()
    return SweepResult(folder, rank_by)

"""A sweep's results as tables."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.files.storage import PathLike, write_files
from ..engine.errors import SmartcabError
from ..model.settings.checks import Choice
from .experiments import PROBLEMS
from .journal import ROWS_FILE, read_identity, read_rows
from .statistics import mean_intervals, share_interval, surely_higher

LOWER_IS_BETTER = ("ticks_per_trial", "train_trials", "mean_length", "steps")
RATES = ("on_time_rate",)


class SweepResult:
    """The rows in a sweep's folder: `runs` has each, and `summary` ranks the settings."""

    def __init__(self, folder: Path, rank_by: str | None = None) -> None:
        self.folder, identity = folder, read_identity(folder)
        self.experiment = PROBLEMS[identity["problem"]]
        self.vary: dict[str, list[Any]] = dict(identity["vary"])
        self.seeds: list[int] = identity["seeds"]
        self.grid = pd.DataFrame(itertools.product(*self.vary.values()), columns=list(self.vary))
        known = (name for name in self.experiment.results if self._rows[name].notna().any())  # some need a test
        self.rank_by = check_ranking(identity["problem"], next(known, None) if rank_by is None else rank_by)

    @cached_property
    def _rows(self) -> Any:
        results = self.experiment.results
        # In pieces, so that the rows are never all held as dictionaries.
        rows = read_rows(self.folder)
        pieces = list(map(pd.DataFrame, iter(lambda: list(itertools.islice(rows, 500)), [])))
        frame: Any = pd.concat(pieces) if pieces else pd.DataFrame({"run": []}, dtype=int)
        frame = frame.drop_duplicates("run", keep="last").set_index("run").sort_index()
        if not frame.index.isin(range(len(self.grid) * len(self.seeds))).all():
            raise SmartcabError(f"{self.folder / ROWS_FILE} holds a run that is not of this sweep.")
        columns = [name for name in dict.fromkeys(["seed", *frame.columns, *results]) if name != "error"]
        return frame.reindex(columns=[*columns, "error"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its varied settings, its results, and the `error` of one that failed."""
        settings = self.grid.iloc[self._rows.index // len(self.seeds)].set_axis(self._rows.index)
        return pd.concat([settings, self._rows.drop(columns=list(self.vary), errors="ignore")], axis=1)

    @property
    def failures(self) -> pd.DataFrame:
        """The rows of `runs` that have an `error`."""
        return self.runs[self.runs["error"].notna()]

    def _by_seed(self, column: Any) -> np.ndarray:
        """By [setting, seed], with NaN for a run that is missing."""
        every_run = range(len(self.grid) * len(self.seeds))
        return column.astype(float).reindex(every_run).to_numpy().reshape(len(self.grid), -1)

    @cached_property
    def by_setting(self) -> pd.DataFrame:
        """A row for each setting, in the grid's order: each result's mean, with its 95% interval."""
        finished = self._by_seed(self._rows["error"].isna()) == 1
        out_of = self.experiment.out_of(self._rows)
        table = self.grid.assign(seeds=finished.sum(axis=1))
        for name in self.experiment.results:
            if name not in self.vary or name == self.rank_by:
                scores = self._by_seed(self._rows[name])
                cases = self._by_seed(out_of[name]) if name in out_of else np.zeros(scores.shape)
                table[[name, f"{name}_low", f"{name}_high"]] = [
                    _interval(name, scores[place, kept], cases[place, kept]) for place, kept in enumerate(finished)
                ]
        share, count = self.experiment.goal
        full = self._by_seed(self._rows[count]) == self._by_seed(out_of[count])
        table[share] = (full.sum(axis=1) / table["seeds"]).where(table[count].notna())
        return table

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The same, the best first. A `rank` is one more than the number of settings that are surely better."""
        sign = -1 if self.rank_by in LOWER_IS_BETTER else 1
        merit = (sign * self.by_setting[self.rank_by]).round(10)  # so that equal means keep the grid's order
        table = self.by_setting.loc[merit.sort_values(ascending=False, kind="stable").index]
        known = table[self.rank_by].notna().to_numpy()
        scores = sign * self._by_seed(self._rows[self.rank_by])[table.index]
        better = np.zeros((len(table), len(table)), bool)
        better[np.ix_(known, known)] = surely_higher(scores[known])
        table.insert(0, "rank", pd.Series(1 + better.sum(axis=1), table.index, "Int64").where(known))
        tied = ~(better | better.T) & known & known[:, None]
        table["tied_with"] = [_spans(np.setdiff1d(np.flatnonzero(row), place) + 1) for place, row in enumerate(tied)]
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))

    def figure(self) -> Any:
        """Curves with bands for one varied setting, heat maps for two, and a panel for each of more."""
        from .figures import sweep_figure

        return sweep_figure(self)

    def save(self) -> list[str]:
        """Write the tables and the figure in the sweep's folder. Returns their names."""
        files: dict[str, Any] = {"runs.csv": _csv(self.runs), "summary.csv": _csv(self.summary)}
        if self.summary["seeds"].any():
            files["sweep.png"] = self.figure().png()
        write_files(self.folder, files)
        return list(files)


def load_sweep(folder: PathLike, rank_by: str | None = None) -> SweepResult:
    """What a sweep has saved so far."""
    return SweepResult(Path(folder), rank_by)


def check_ranking(problem: str, rank_by: str | None) -> str:
    """The result to rank by: the problem's first, if none is named."""
    results = PROBLEMS[problem].results
    return results[0] if rank_by is None else Choice(results).check("rank_by", rank_by)


def _interval(result: str, scores: np.ndarray, cases: np.ndarray) -> tuple[float, float, float]:
    """The mean of one setting's scores, and the ends of its interval. `cases` is 0 unless they are out of so many."""
    mean, low, high = (float(column[0]) for column in mean_intervals(scores[:, None]))
    if np.isfinite(low) and cases.sum() > 0:
        top = 1 if result in RATES else cases.mean()
        low, high = (top * end for end in share_interval(mean / top, low / top, high / top, int(cases.sum())))
    return mean, low, high


def _spans(numbers: np.ndarray) -> str:
    """Such as `rows 1-3, 5`. The word keeps a spreadsheet from reading a date."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1) if len(numbers) else []
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{'rows' if len(numbers) > 1 else 'row'} {spans}" if spans else ""


def _csv(table: pd.DataFrame) -> str:
    def as_text(value: Any) -> Any:  # a spreadsheet would run it as a formula
        return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value

    words = {str(name): table[name].map(as_text) for name in table.select_dtypes(exclude=["number", "bool"])}
    return table.assign(**words).to_csv(lineterminator="\n")

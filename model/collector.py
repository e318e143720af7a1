"""The DataCollector: a table of trials and, when the model is stepped, a row for each tick.

Both are kept as the engine wrote them, and put into words only when they are read.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from mesa import DataCollector
from numpy.typing import NDArray

from ..agents import Outcome
from ..agents.state import FEATURE_VALUES
from ..engine.errors import SmartcabError
from ..engine.tick_records import TICK
from ..engine.trials import Progress
from ..engine.trips import TripLog
from . import mesa_internals
from .ticks import Tick

OUTCOME_COLUMNS = tuple(map(str, Outcome))
TRIAL_COLUMNS = ("trial", "testing", "epsilon", "alpha", "deadline", "ticks", "reward", *OUTCOME_COLUMNS, "on_time")
TICK_COLUMNS = (
    *("trial", "testing", "trial_epsilon", "x", "y", "heading", *FEATURE_VALUES),
    *("action", "explored", "outcome", "reward", "ticks_left", "safety", "reliability"),
)


class TrialTable(Mapping[str, NDArray[Any]]):
    """The finished trials, by column."""

    def __init__(self, log: TripLog, progress: Progress) -> None:
        self._log, self._progress = log, progress

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in TRIAL_COLUMNS:
            raise KeyError(column)
        progress = self._progress
        log = self._log.trials[: progress.finished]
        if column in ("epsilon", "alpha"):
            return (progress.epsilons if column == "epsilon" else progress.alphas)[: len(log)].copy()
        if column == "trial":
            return np.arange(1, len(log) + 1)
        if column == "testing":
            return np.arange(len(log)) >= progress.train_trials
        values = log["outcomes"][:, OUTCOME_COLUMNS.index(column)] if column in OUTCOME_COLUMNS else log[column]
        return values.astype(np.int64 if values.dtype.kind == "i" else values.dtype)

    def __iter__(self) -> Iterator[str]:
        return iter(TRIAL_COLUMNS)

    def __len__(self) -> int:
        return len(TRIAL_COLUMNS)


class SmartcabCollector(DataCollector):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.tables["trials"] = model.trial_table
        self.model_vars = {column: _TickColumn(self, column) for column in TICK_COLUMNS}
        self.collected = self._latest_tick = 0
        self._streets, self._recorder = model._streets, model._recorder
        self._history = model.settings.tick_history
        self._ring = np.zeros(0, f"V{TICK.itemsize}")  # as bytes, a record is copied in one go
        self._final_grades: tuple[str, str] | None = None
        self._latest_read: tuple[int, dict[str, Any]] = (-1, {})

    def collect(self, model: Any) -> None:
        if (ticks := self._recorder.progress.ticks) == self._latest_tick:  # `step()` has collected it already
            return
        self._latest_tick = ticks
        place = self.collected % self._history
        if place == len(self._ring):
            self._ring = np.resize(self._ring, min(2 * place + 1024, self._history))
        self._ring[place] = self._recorder.tick.tobytes()
        self.collected += 1
        mesa_internals.set_collected_steps(self, self.collected)
        if not model.running:
            self._final_grades = model.grades

    def row(self, number: int) -> dict[str, Any]:
        """Of the tick with this number, counted from 0. Only the tick that ends the study has grades."""
        if number < self.collected - self._history:
            raise SmartcabError(
                f"Tick {number + 1:,} of {self.collected:,} has been dropped: tick_history keeps the latest "
                f"{self._history:,}. Raise that setting."
            )
        if self._latest_read[0] != number:
            tick = Tick.read(self._ring.view(TICK)[number % self._history], self._streets)
            grades = self._final_grades if number == self.collected - 1 else None
            values = (
                *(tick.trial, tick.testing, tick.epsilon, *tick.origin, str(tick.origin_heading)),
                *(str(getattr(tick.state, feature)) for feature in FEATURE_VALUES),
                *(str(tick.action), tick.explored, str(tick.outcome), tick.reward, tick.ticks_left),
                *(grades or (None, None)),
            )
            self._latest_read = number, dict(zip(TICK_COLUMNS, values, strict=True))
        return self._latest_read[1]

    @property
    def kept(self) -> range:
        return range(max(self.collected - self._history, 0), self.collected)

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        return pd.DataFrame(map(self.row, self.kept), index=self.kept, columns=list(TICK_COLUMNS))

    def get_table_dataframe(self, table_name: str) -> pd.DataFrame:
        if table_name not in self.tables:
            raise SmartcabError(f"There is no table {table_name!r}, only {', '.join(self.tables)}.")
        return pd.DataFrame(dict(self.tables[table_name]), copy=False)


class _TickColumn(Sequence[Any]):
    """Indexed from the first tick, as `mesa.batch_run` expects, though only the latest are kept."""

    def __init__(self, collector: SmartcabCollector, name: str) -> None:
        self._collector, self._name = collector, name

    def __len__(self) -> int:
        return self._collector.collected

    def __getitem__(self, index: Any) -> Any:
        numbers = range(len(self))[index]
        if isinstance(numbers, range):
            return [self[number] for number in numbers]
        return self._collector.row(numbers)[self._name]

    def __iter__(self) -> Iterator[Any]:
        return (self[number] for number in self._collector.kept)

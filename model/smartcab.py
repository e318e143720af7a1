"""The driving test: training trials, then test trials, in the city."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..agents import QTable
from ..engine import tick_records, trips
from ..engine.compiler import Obstacle
from .choices import Choices, ask_the_cab
from .city import CityModel
from .collector import OUTCOME_COLUMNS, SmartcabCollector, TrialTable
from .grading import reliability_grade, safety_grade
from .rates import plan_rates
from .run_loop import TrialModel
from .settings.declarations import DEFAULT_TRAIN_TRIALS, Settings
from .ticks import Tick

_PYTHON_SECONDS_AN_AGENT_STEP = 6e-7


class SmartcabModel(CityModel, TrialModel):
    """`step()` is one tick. `run_model()` trains, tests and stops. A seed gives the same trials either way."""

    FIXED: ClassVar = CityModel.FIXED | {"total_trials": "train_trials"}

    def __init__(self, *, rng: Any = None, policy: QTable | None = None, **kwargs: Any) -> None:
        super().__init__(rng=rng, policy=policy, **kwargs)

    def _plan(self) -> None:
        streets, table = self._streets, self.cab.q_table
        with self._ledger:
            self._plan_trials(*self.plan(self.settings, self.cab.learner.learns), self.settings.test_trials)
        self._backend.speed_up(self, "_finish_tick")
        self._backend.speed_up(self.cab, "step")
        self._log = trips.TripLog(trials=np.zeros(self.total_trials, trips.TRIAL))
        self._recorder = tick_records.Recorder(
            tick=np.zeros(1, tick_records.TICK),
            city=streets.city,
            trip=streets.trip,
            progress=self._progress,
            rates=self._rates,
            q_values=table._values,
            rows=table._rows,
        )
        self.trial_table = TrialTable(self._log, self._progress)
        self.datacollector = SmartcabCollector(self)
        self.built = True
        if self.running:
            self.begin_trial()
        else:
            self.start_trip()
        self.choose_first_intents()

    @staticmethod
    def plan(settings: Settings, learns: bool = True) -> tuple[Any, Any]:
        """Epsilon and alpha for each training trial."""
        if learns:
            return plan_rates(settings, DEFAULT_TRAIN_TRIALS)
        never = np.zeros(settings.train_trials or 0)
        return never, never

    def _start_trial(self) -> None:
        self.start_trip()

    def _tick(self) -> bool:
        self._count_step()
        self.cab.step()
        return self._finish_tick()

    def _finish_tick(self) -> bool:
        self.move_traffic()
        self.cab.advance()
        return self.cab._trip.over

    def _log_trial(self, number: int) -> int:
        trips.log_trip(self._log, number, self.cab._trip)
        return self.cab._trip.ticks

    def step(self) -> None:
        """One tick, which the DataCollector records."""
        progress = self._progress
        # Not `running` alone: anyone may set that, and the log has no room for another trial.
        if not self._clock.running or progress.finished == progress.total_trials:
            self.running = False
            return
        self._look_for_changes()
        if progress.started == progress.finished:
            self.begin_trial()
        tick_records.note_before(self._recorder)
        self._advance(progress.total_trials, 1, stepped=True)
        tick_records.note_after(self._recorder)
        self.datacollector.collect(self)

    def resume(self, trials: pd.DataFrame) -> None:
        """Take the trials of a run that was cut short as the first of this one, so that its schedules go on."""
        self._resume(trials, "ticks")
        log = self._log.trials[: len(trials)]
        for name in trips.TRIAL.names or ():
            log[name] = trials[list(OUTCOME_COLUMNS) if name == "outcomes" else name]
        self.begin_trial()

    @property
    def train_trials(self) -> int:
        """How many it is to run."""
        return self._progress.train_trials

    @property
    def test_trials(self) -> int:
        """How many it is to run."""
        return self.total_trials - self.train_trials

    @property
    def training(self) -> bool:
        """Whether the current trial, or the one just finished, is a training trial."""
        return self._progress.started <= self._progress.train_trials

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each finished trial."""
        return pd.DataFrame(dict(self.trial_table), copy=False)

    @property
    def last_tick(self) -> Tick | None:
        """What the latest `step()` did."""
        record = self._recorder.tick[0]
        return Tick.read(record, self._streets) if record["trial"] else None

    @property
    def grades(self) -> tuple[str, str] | None:
        """Safety and reliability, once every test trial has been run."""
        if not (self.complete and self.test_trials):
            return None
        tests = self._log.trials[self.train_trials :]
        safety = safety_grade(tests["outcomes"].sum(axis=0), len(tests))
        return safety, reliability_grade(tests["on_time"].sum(), len(tests))

    def choices(self) -> Choices:
        """What the cab might do in each state of a test trial, found by asking it."""
        return ask_the_cab(self.cab)

    def _python_seconds_a_trial(self) -> float:
        ticks = 1.5 * (self.settings.width + self.settings.height)
        return ticks * (20 + len(self._lights) + len(self._dummies)) * _PYTHON_SECONDS_AN_AGENT_STEP

    def _why_stepwise(self) -> str | None:
        if type(self).step is not _OWN_STEP:
            return f"{type(self).step.__qualname__} takes the place of its step"
        if not isinstance(self.datacollector, SmartcabCollector):
            return "a datacollector of your own is fed at each step"
        return super()._why_stepwise()

    def _obstacles(self) -> dict[str, Obstacle | str]:
        in_loop = self._backend.why_not_compiling or self._backend.obstacle_to(type(self)._run_trial, self)
        found = super()._obstacles() if in_loop else {}
        if why := self._why_stepwise() or (not found and in_loop):
            found["model"] = why
        return found

    def _look_for_changes(self, thoroughly: bool = False) -> None:
        self._tables.take_up_changes()
        super()._look_for_changes(thoroughly)

    def _ask_again(self, everything: bool) -> None:
        self._tables.ask_again(everything)
        super()._ask_again(everything)


_OWN_STEP = SmartcabModel.step

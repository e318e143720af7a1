"""The study: training trials, then test trials."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..agents import QTable
from ..agents.wiring.base import FIXED_POPULATION
from ..agents.wiring.stock import Stock
from ..engine import study, ticks
from ..engine.errors import SmartcabError
from .city import CityModel
from .collector import OUTCOME_COLUMNS, SmartcabCollector, TrialTable
from .grading import reliability_grade, safety_grade
from .interrupts import interrupt_afterwards
from .rates import plan_rates
from .settings.declarations import DEFAULT_TRAIN_TRIALS, Settings
from .ticks import Tick

# A slice of work is short enough for a progress bar, a Cancel button and Ctrl-C.
SLICE_SECONDS = 0.02
SLICE_AGENT_STEPS = 10_000_000


class SmartcabModel(CityModel):
    """`step()` is one tick. `run_model()` trains, tests and stops. A seed gives the same trials either way."""

    def __init__(self, *, rng: Any = None, policy: QTable | None = None, **settings: Any) -> None:
        super().__init__(rng=rng, policy=policy, **settings)
        epsilons, alphas = self.plan(self.settings, self.cab.learner.learns)
        self.train_trials, self.test_trials = len(epsilons), self.settings.test_trials
        self._study = study.new_study(
            epsilons,
            alphas,
            self.test_trials,
            learns=self.cab.learner.learns,
            rows=self.cab.q_table.rows,
        )
        self._memory = self.cab.learner.engine_tables()
        self._world = (self._study, self.streets.city, self.streets.cab, self._memory)
        self.tick_record = np.zeros(1, ticks.TICK)
        self.trial_table = TrialTable(self._study)
        self.datacollector = SmartcabCollector(self)
        self.seconds = 0.0  # spent in trials
        self.running = self.total_trials > 0
        if self.running:
            self.begin_trial()
        else:
            self.start_trip()

    @property
    def total_trials(self) -> int:
        return self.train_trials + self.test_trials

    @property
    def trials_done(self) -> int:
        return self._study.progress["finished"].item()

    @property
    def complete(self) -> bool:
        """Whether every trial has been run."""
        return self.trials_done == self.total_trials

    @property
    def ticks(self) -> int:
        return self._study.progress["ticks"].item()

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each finished trial."""
        return pd.DataFrame(dict(self.trial_table), copy=False)

    @property
    def last_tick(self) -> Tick | None:
        """What the latest `step()` did."""
        return Tick.read(self.tick_record[0], self.streets) if self.tick_record["trial"].item() else None

    @property
    def grades(self) -> tuple[str, str] | None:
        """Safety and reliability, once every test trial has been run."""
        if not (self.complete and self.test_trials):
            return None
        tests = self._study.log[self.train_trials :]
        safety = safety_grade(tests["outcomes"].sum(axis=0), len(tests))
        return safety, reliability_grade(tests["on_time"].sum(), len(tests))

    @property
    def in_python(self) -> list[str]:
        """The parts whose behaviour was changed, and which therefore run at Python's speed."""
        return self.paths.in_python + ([] if self._is_stock and not self._needs_steps else ["model"])

    def step(self) -> None:
        if not self._can_go_on:
            self.running = False
            return
        started = time.perf_counter()
        self._look_for_changes()
        self.begin_trial()
        ticks.note_before(self.tick_record, *self._world)
        if self.paths.all_compiled and self._is_stock:
            self._run_compiled(self.total_trials, 1)
        else:
            self._tick_in_python()
        ticks.note_after(self.tick_record, self.streets.cab, self._memory)
        self.datacollector.collect(self)
        self.seconds += time.perf_counter() - started

    def begin_trial(self) -> None:
        """Set up the next trial, if the last is over. `step()` does so too; call it to see the start first."""
        if study.is_between_trials(self._study) and self._can_go_on:
            study.open_trial(self._study, self._memory)
            self.start_trip()

    def run_model(self) -> None:
        self.run_trials(self.total_trials)

    def resume(self, trials: pd.DataFrame) -> None:
        """Take the trials of a run that was cut short as the first of this one, so that its schedules go on."""
        if self.ticks or len(trials) > self.total_trials:
            raise SmartcabError(f"Only a model that has not run can resume, from at most {self.total_trials:,} trials.")
        log, progress = self._study.log[: len(trials)], self._study.progress
        for name in set(log.dtype.names) - {"outcomes"}:
            log[name] = trials[name]
        log["outcomes"] = trials[list(OUTCOME_COLUMNS)]
        progress[["started", "finished", "ticks"]] = len(trials), len(trials), trials["ticks"].sum()
        self.running = not self.complete
        self.begin_trial()

    def stop(self) -> None:
        """End the study early. The learner gets its last review, so the Q-table holds all that was learned."""
        if self.running and self.trials_done < self.train_trials:
            self.cab.learner.review(self.trials_done, last=True)
        self.running = False

    def run_trials(self, count: int) -> None:
        """Finish this many more trials, by the fastest path."""
        for _ in self.slices(self.trials_done + count):
            pass

    def slices(self, until_trial: int | None = None) -> Iterator[int]:
        """Run until this trial is finished, yielding `trials_done` many times a second. Stop when you like."""
        until_trial = self.total_trials if until_trial is None else min(until_trial, self.total_trials)
        most_ticks = max(SLICE_AGENT_STEPS // (len(self.lights) + len(self.dummies)), 1)
        study.run(*self._world, 0, 0)  # so that compiling is not counted in `seconds`
        while self.running and self.trials_done < until_trial:
            with interrupt_afterwards():
                self._run_slice(until_trial, most_ticks)
            yield self.trials_done

    def _run_slice(self, until_trial: int, most_ticks: int) -> None:
        self._look_for_changes()
        stepwise, seconds_before, started = "model" in self.in_python, self.seconds, time.perf_counter()
        while time.perf_counter() < started + SLICE_SECONDS and self.running:
            if stepwise or self.has_events:
                self.step()
            elif self.paths.all_compiled:
                ticks_before = self.ticks
                self._run_compiled(until_trial, most_ticks)
                self.count_steps(self.ticks - ticks_before)
            else:
                self.count_steps(1)
                if not self._tick_in_python():
                    continue
            if self.trials_done >= until_trial:
                break
        self.seconds = seconds_before + time.perf_counter() - started

    def _look_for_changes(self) -> None:
        self.paths.refresh()
        if len(self.dummies) + len(self.lights) != len(self.streets.dummies) + len(self.streets.lights):
            raise SmartcabError(FIXED_POPULATION)

    @property
    def _is_stock(self) -> bool:
        return _STOCK_MODEL.stands_for(type(self)) and not _STOCK_VERBS.is_patched(self)

    @property
    def _needs_steps(self) -> bool:
        return not isinstance(self.datacollector, SmartcabCollector) or self.has_events

    @property
    def training(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Whether the current trial, or the one just finished, is a training trial."""
        return study.is_training(self._study)

    @property
    def _can_go_on(self) -> bool:
        # Not `running` alone: anyone may set that, and the log has no room for another trial.
        return self.running and not self.complete

    def _tick_in_python(self) -> bool:
        self.begin_trial()
        self.cab.step()
        self.move_traffic()
        self.cab.advance()
        trial_ended = study.close_tick(self._study, self.streets.cab, self._memory)
        if trial_ended:
            self._end_trial()
        return trial_ended

    def _run_compiled(self, until_trial: int, most_ticks: int) -> None:
        done = self.trials_done
        if self.paths.reviews and done < self.train_trials:
            until_trial = done + 1
        self.streets.stale = True
        study.run(*self._world, until_trial, most_ticks)
        if self.trials_done > done:
            self._end_trial()

    def _end_trial(self) -> None:
        done = self.trials_done
        self.running = self._can_go_on
        if self.paths.reviews and done <= self.train_trials:
            self.cab.learner.review(done, last=done == self.train_trials)

    @staticmethod
    def plan(settings: Settings, learns: bool = True) -> tuple[Any, Any]:
        """Epsilon and alpha for each training trial."""
        if learns:
            return plan_rates(settings, DEFAULT_TRAIN_TRIALS, "train_trials")
        never = np.zeros(settings.train_trials or 0)
        return never, never


_VERBS = ("begin_trial", "start_trip", "move_traffic")
_STOCK_VERBS = Stock(SmartcabModel, methods=_VERBS)  # Mesa gives each model a `step` of its own
_STOCK_MODEL = Stock(SmartcabModel, ("../model/city.py", "../model/study.py"), ("step", *_VERBS))

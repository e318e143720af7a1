"""The one run loop: trial after trial, tick after tick. Python runs it, or Numba compiles it with the agents."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..agents.mistakes import is_users
from ..engine import jit, trials
from ..engine.compiler import python_only
from ..engine.errors import SmartcabError
from . import mesa_internals
from .base import BaseModel
from .interrupts import interrupt_afterwards
from .settings.checks import Whole

SLICE_SECONDS = 0.02  # short enough for a progress bar, a Cancel button and Ctrl-C
_MOST_TICKS_AT_ONCE = 10_000_000
_STEPS_BETWEEN_SPOT_CHECKS = 256
_TRIAL_COUNTS = Whole(0, 2**63 - 1)


class TrialModel(BaseModel):
    """A subclass says how a trial starts, what a tick is, and what to log. The taxi's trials are its episodes."""

    _rates: trials.Rates

    def _start_trial(self) -> None:
        raise NotImplementedError

    def _tick(self) -> bool:
        """Returns whether the trial is over."""
        raise NotImplementedError

    def _log_trial(self, number: int) -> int:
        """Returns its ticks."""
        raise NotImplementedError

    def _python_seconds_a_trial(self) -> float:
        """Roughly, to judge whether compiling is worth it."""
        raise NotImplementedError

    def _plan_trials(self, epsilons: Any, alphas: Any, test_trials: int) -> None:
        self._progress = trials.new_progress(epsilons, alphas, test_trials)
        self._ticks_at_once, self._steps_timed, self._check_is_due = 1, 0, True
        self.seconds = 0.0  # spent in trials
        self.running = not self.complete
        self._backend.speed_up(self, "_run", many_ticks=True)
        self._backend.speed_up(self, "_run_trial")

    def _run(self) -> None:
        progress = self._progress
        while self._run_trial():
            if progress.finished <= progress.train_trials:
                self._agent.learner.review(progress.finished, last=progress.finished == progress.train_trials)

    def _run_trial(self) -> bool:
        """Returns whether it finished one, or had to stop first."""
        progress, clock = self._progress, self._clock
        if not (clock.running and progress.finished < progress.until_trial and progress.ticks < progress.until_tick):
            return False
        self.begin_trial()
        while clock.running and progress.ticks < progress.until_tick:
            over = self._tick()
            progress.ticks += 1
            if over:
                trials.close_trial(progress, self._rates, self._log_trial(progress.finished))
                clock.running = clock.running and not self.complete
                return True
        return False

    def begin_trial(self) -> None:
        """Set up the next trial, if the last is over. `step()` does so too; call it to see the start first."""
        progress = self._progress
        if progress.started == progress.finished and self._clock.running and not self.complete:
            trials.open_trial(progress, self._rates)
            self._start_trial()

    def _count_step(self) -> None:
        if not self._progress.stepped:
            self._clock.steps += 1
            self._follow_steps()

    @python_only
    def _follow_steps(self) -> None:
        if mesa_internals.KEEPS_TIME and (behind := self._clock.steps - self._steps_timed):
            mesa_internals.pass_time(self, behind)
            self._steps_timed += behind

    @property
    def total_trials(self) -> int:
        """Training and test trials together."""
        return self._progress.total_trials

    @property
    def trials_done(self) -> int:
        """How many are finished."""
        return self._progress.finished

    @property
    def complete(self) -> bool:
        """Whether every trial has been run."""
        return self._progress.finished == self._progress.total_trials

    @property
    def ticks(self) -> int:
        """Of all the trials so far."""
        return self._progress.ticks

    def run_model(self) -> None:
        """Run every trial that is left."""
        self.run_trials(self.total_trials)

    def run_trials(self, count: int) -> None:
        """Finish this many more trials, at full speed."""
        for _ in self.slices(self.trials_done + _TRIAL_COUNTS.check("The number of trials", count)):
            pass

    def slices(self, until_trial: int | None = None) -> Iterator[int]:
        """Run until this trial is finished, yielding `trials_done` many times a second. Stop when you like."""
        until = self.total_trials if until_trial is None else _TRIAL_COUNTS.check("The last trial", until_trial)
        until = min(until, self.total_trials)
        while self.running and self.trials_done < until:
            with interrupt_afterwards():
                self._run_slice(until)
            yield self.trials_done

    def _run_slice(self, until_trial: int) -> None:
        self._backend.distrust()
        self._look_for_changes(thoroughly=True)
        self._backend.seconds_ahead = (until_trial - self.trials_done) * self._python_seconds_a_trial()
        # A large city's own counters take a while to copy to compiled code, so its slices are longer.
        length, started = min(max(SLICE_SECONDS, 2e-6 * len(self.agents)), 0.5), time.perf_counter()
        try:
            while self.running and self.trials_done < until_trial and time.perf_counter() < started + length:
                if self._why_stepwise():
                    self.step()
                else:
                    self._advance_for(length, until_trial)
        finally:
            self._backend.seconds_ahead = 0.0

    def _advance_for(self, seconds: float, until_trial: int) -> None:
        """Run as many ticks as took about this long the last time."""
        ticks_before, seconds_before = self.ticks, self.seconds
        self._advance(until_trial, self._ticks_at_once, stepped=False)
        fitting = (self.ticks - ticks_before) * seconds / max(self.seconds - seconds_before, 1e-9)
        self._ticks_at_once = int(max(min(fitting, 16 * self._ticks_at_once, _MOST_TICKS_AT_ONCE), 1))

    def _advance(self, until_trial: int, ticks: int, stepped: bool) -> None:
        progress, started = self._progress, time.perf_counter() - jit.seconds_compiling
        progress.until_trial, progress.until_tick, progress.stepped = until_trial, progress.ticks + ticks, stepped
        vars(self)["_steps_timed"], self._backend.ticks_in_hand = self._clock.steps, ticks
        try:
            self._run()
        finally:
            vars(self)["seconds"] += time.perf_counter() - jit.seconds_compiling - started
            if not stepped:
                self._follow_steps()
        if not self._clock.running:
            self._ask_again(everything=True)

    def _why_stepwise(self) -> str | None:
        """Why `run_model()` has to go through `step()`, if it has."""
        if self.step != self._usual_step:
            return "it has been given another step"
        return "it has scheduled events" if mesa_internals.has_events(self) else None

    def _look_for_changes(self, thoroughly: bool = False) -> None:
        """Called before each step and each slice, to take up a change or refuse it."""
        if thoroughly or self._check_is_due or self._clock.steps % _STEPS_BETWEEN_SPOT_CHECKS == 0:
            self._ask_again(everything=False)
            self._insist_on_compiling()
            self._check_is_due = False

    def _constructor_goes_on(self) -> bool:
        return any(is_users(vars(cls).get("__init__")) for cls in type(self).__mro__)

    def _ask_again(self, everything: bool) -> None:
        self._class_values.refuse_changes()
        self._ledger.ask_again(everything)

    def _take_less(self) -> bool:
        half = (self._progress.until_tick - self.ticks) // 2
        self._ticks_at_once, self._check_is_due = max(half, 1), True
        if half > 0:
            self._progress.until_tick = self.ticks + half
        return half > 0

    def stop(self) -> None:
        """End the run early. The learner gets its last review, so the Q-table holds all that was learned."""
        if self.running and self.trials_done < self._progress.train_trials:
            self._agent.learner.review(self.trials_done, last=True)
        self.running = False

    def _resume(self, earlier: pd.DataFrame, ticks: str) -> None:
        """Count these trials as the first of this run. The subclass puts them in its log."""
        progress = self._progress
        if self.ticks or len(earlier) > self.total_trials:
            raise SmartcabError(f"Only a model that has not run can resume, from at most {self.total_trials:,} trials.")
        progress.epsilons[: len(earlier)], progress.alphas[: len(earlier)] = earlier["epsilon"], earlier["alpha"]
        progress.started = progress.finished = len(earlier)
        progress.ticks = int(np.sum(earlier[ticks]))
        self.running = not self.complete

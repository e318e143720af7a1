"""What the city's tab and the taxi's share: watching, training, and the download."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any, ClassVar

from ..model.settings.checks import Choice, Whole
from ..model.settings.declarations import MOST_TRIALS
from .downloads import download
from .form import without_separators
from .opening import Opening
from .questions import Reply
from .restarts import Restarts
from .rides import Ride, View, sentence

TRAINING, TEST_DRIVE = "training", "test-drive"
WORK_SECONDS = 0.06
CHART_SECONDS = 0.4  # between updates of the charts and the map, while playing or training


class Tab(Restarts):
    """The browser may call the methods whose names begin with `on_`. All that it shows is kept here."""

    modes: ClassVar[dict[str, str]] = {TRAINING: "Training", TEST_DRIVE: "Test drive"}
    file_stem: ClassVar[str]
    usual_amount: ClassVar[int]

    def __init__(self, opening: Opening) -> None:
        self.rides: dict[str, Ride] = {}  # by mode
        self._work: range | None = None  # the trials or episodes to run at full speed
        self._after_work = TEST_DRIVE
        self._charted = 0.0
        super().__init__(opening)

    def answer(self, command: str, arguments: dict[str, Any]) -> Reply:
        """Carry out one of the browser's commands."""
        with self.code.pinned():
            return getattr(self, f"on_{command}")(**arguments)

    def release(self) -> None:
        """Free the models."""
        self.drop_rides(*self.modes)
        super().release()

    @property
    def ride(self) -> Ride:
        """The one on show."""
        if self.mode not in self.rides:
            self.rides[self.mode] = self.new_ride(self.mode)
        return self.rides[self.mode]

    def drop_rides(self, *modes: str) -> None:
        """They are made afresh when they are next shown."""
        for mode in modes:
            if ride := self.rides.pop(mode, None):
                ride.release()

    def on_open(self) -> Reply:
        """Everything, for a page that has just loaded."""
        fixed = {"unit": f"{self.run.unit}s", "amount": str(self.usual_amount), **self.fixed_view()}
        return self.view() | {"fixed": fixed}

    def on_watch(self, mode: str) -> Reply:
        """Each mode keeps its place while another is shown."""
        mode = Choice(self.modes).check("mode", mode)
        if not self._work:
            self._show(mode)
        return self._watching(charts=True) | {"play": True}

    def on_tick(self, charts: bool = True) -> Reply:
        """One move, or the start of the next trip."""
        if self._work:
            return self._watching()
        if self.mode == TRAINING:
            if self.ride.now["over"] and not self._can_train:
                return self.on_watch(TEST_DRIVE)
            self.drop_rides(TEST_DRIVE)
        with self._running_the_model():
            moved = self.ride.tick()
        if self.mode != TRAINING:
            return self._watching(moved)
        return self._watching(moved, charts or self._charts_are_due or not self._can_train)

    def on_look_back(self, moves: int) -> Reply:
        """Show the scene in which an earlier move was made."""
        self.ride.look_back(moves)
        return self._watching()

    def on_refresh(self) -> Reply:
        """The charts and the map, which lag a little while it plays."""
        return {"learning": self.learning_view()}

    def on_catch_up(self) -> Reply:
        """Where the run stands, after a mistake has stopped it."""
        return self._watching(charts=True)

    def on_train(self, amount: str | None = None) -> Reply:
        """Begin to run so many at full speed, or all that are left. The browser then asks for `work`."""
        count = self.shown.total
        if amount is not None:
            count = Whole(1, MOST_TRIALS).check(f"The number of {self.run.unit}s", without_separators(amount.strip()))
        self.work_until(self.shown.done + count)
        return self._watching()

    def on_work(self) -> Reply:
        """A moment's work at full speed."""
        if self._work:
            try:
                self._work_a_moment(self._work.stop)
            except (Exception, SystemExit) as error:
                self.drop_rides(TRAINING, TEST_DRIVE)  # they show the run as it was before the work
                if self._earlier is None:
                    raise
                return self._undo_rerun(self._earlier, error)
            if self.shown.done < self._work.stop and self.shown.model.running:
                return {"status": self.status_view()} | (self.on_refresh() if self._charts_are_due else {})
        return self.on_cancel()

    def _work_a_moment(self, until: int) -> None:
        started = time.perf_counter()
        with self._running_the_model():
            for _ in self.shown.model.slices(until):
                if time.perf_counter() - started > WORK_SECONDS:
                    break

    def on_cancel(self) -> Reply:
        """End the work where it is, and show what has been learned."""
        if self._work:
            self.drop_rides(TRAINING, TEST_DRIVE)
            self._end_work()
        return self._watching(charts=True) | {"play": True}

    def on_download(self) -> Reply:
        """The run's folder, with its report, as a zip."""
        reply = download(self.run, f"{self.file_stem}-{self.run.model.seed}")
        self.run.in_a_file = self.run.done
        return reply

    def work_until(self, count: int, then: str = TEST_DRIVE) -> None:
        self._work, self._after_work = range(self.shown.done, min(count, self.shown.total)) or None, then
        self.shown.goal = count
        if not self._work:
            self._end_work()

    def _end_work(self) -> None:
        self._work, self.shown.goal = None, 0
        self._hold(self.run, self.test, earlier=None)
        self._show(self._after_work)

    def restarted(self) -> None:
        self.drop_rides(TRAINING, TEST_DRIVE)
        self._work = self._failure = None
        # An opened run is shown as it was saved: watching it train would change it.
        self._show(TEST_DRIVE if self.run.saved else TRAINING)
        if self.shown.only_tests:
            self.work_until(self.shown.total)

    def view(self) -> Reply:
        return super().view() | self._watching(charts=True) | {"world": self.world_view()}

    def _show(self, mode: str) -> None:
        self.mode = TEST_DRIVE if mode == TRAINING and not self._can_train else mode

    @contextlib.contextmanager
    def _running_the_model(self) -> Iterator[None]:
        """A mistake in the user's code leaves a tick half made, so the run stays stopped until it is restarted."""
        try:
            if self._failure:
                raise self._failure
            yield
        except (Exception, SystemExit) as error:
            self._failure, self._work = error, None
            raise

    @property
    def _can_train(self) -> bool:
        return self.shown.unfinished and not self.shown.only_tests

    @property
    def _charts_are_due(self) -> bool:
        if due := time.perf_counter() > self._charted + CHART_SECONDS:
            self._charted = time.perf_counter()
        return due

    def _watching(self, moved: bool = False, charts: bool = False) -> Reply:
        reply = {"frame": self.ride.frame(moved), "status": self.status_view()}
        return reply | self.on_refresh() if charts else reply

    def status_view(self) -> View:
        """The state of the controls."""
        shown, work = self.shown, self._work
        progress = work and {
            "done": shown.done - work.start,
            "of": len(work),
            "words": f"{shown.done - work.start:,} of {len(work):,} {shown.unit}s",
            "slow": "Compiling or loading code…",  # what else takes so long is cut into slices
            "stopping": "Stopping…",
        }
        learns = self.run.learns
        labels = self.modes if learns else self.modes | {TRAINING: "Its run"}
        finish = "Finish training" if learns else "Finish the run"
        modes = [
            {"name": name, "label": label, "open": name != TRAINING or self._can_train}
            for name, label in labels.items()
        ]
        return {
            "mode": self.mode,
            "modes": modes,
            "work": progress,
            "canTrain": self._can_train,
            "canFinish": shown.unfinished,
            "train": "Train" if learns else "Run",
            "finish": "Finish the test" if shown.only_tests and shown.unfinished else finish,
        }

    def best_so_far(self, done: int, planned: int) -> str:
        """The heading of a test drive, after so much training."""
        run = self.run
        if run.only_tests and run.rebuilt:
            return sentence(run.subject)
        if not run.learns:
            return "A driver, which does not learn"
        if run.only_tests:
            return "The opened policy" if run.saved else "Its best"
        return f"{sentence(run.subject) if run.rebuilt else 'Its best'}, after {done:,} of {planned:,} {run.unit}s"

    # What differs between the city and the taxi.

    def new_ride(self, mode: str) -> Ride:
        """A ride for this mode, at its start."""
        raise NotImplementedError

    def fixed_view(self) -> View:
        """What no setting changes, such as the places of the map's squares."""
        raise NotImplementedError

    def world_view(self) -> View:
        """What the settings fix."""
        raise NotImplementedError

    def learning_view(self) -> View:
        """The charts, the grades and the map."""
        raise NotImplementedError

"""The city's tab: one run, and beside it the rides that one watches or drives without disturbing it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..agents import STATES, Action, Heading
from ..analysis.text import words
from ..analysis.text.sentences import describe_model
from ..model import Settings
from ..model.settings import components
from ..model.settings.checks import Whole
from ..model.settings.declarations import LEARNERS
from . import charts, internals, policy_squares
from .city_rides import ACTION_NAMES, CityRide, TestDrive, YourDrive
from .city_run import LiveCityRun
from .questions import Reply
from .rides import Ride, View
from .tab import TEST_DRIVE, TRAINING, Tab

YOU = "you"
PEDALS = {  # from left to right: each action's arrow, and its keys in lower case
    Action.LEFT: ("←", ["arrowleft", "a"]),
    Action.FORWARD: ("↑", ["arrowup", "w"]),
    Action.RIGHT: ("→", ["arrowright", "d"]),
    Action.NONE: ("↓", ["arrowdown", "s", " "]),
}


class CityTab(Tab):
    """Adds You drive, and the policy map."""

    run_class = LiveCityRun
    modes: ClassVar = Tab.modes | {YOU: "You drive"}
    file_stem, usual_amount = "smartcab", 100

    _picked: int | None = None  # in the policy map
    _driven_in: object = None  # the world of the user's trips

    def on_tick(self, charts: bool = True) -> Reply:
        """Only the user moves the user's cab."""
        return {} if self.mode == YOU else super().on_tick(charts)

    def on_drive(self, action: int) -> Reply:
        """One tick with this action. It counts only if the moment that it was chosen in can have been on show."""
        ride = self.ride
        if not isinstance(ride, YourDrive) or ride.now["over"] or ride.frame()["back"]:
            return {}
        ride.action = Action(Whole(0, len(Action) - 1).check("action", action))
        return super().on_tick()

    def on_next_trip(self) -> Reply:
        """The user starts each trip, so that a key meant for the last one cannot land in it."""
        return super().on_tick() if self.ride.now["over"] else {}

    def on_forget_trips(self) -> Reply:
        """Start the user's record again."""
        self.drop_rides(YOU)
        return self.on_watch(YOU)

    def on_pick(self, state: int | None) -> Reply:
        """Show this state in full, or none."""
        self._picked = None if state is None else Whole(0, len(STATES) - 1).check("state", state)
        return self.on_refresh()

    def new_ride(self, mode: str) -> Ride:
        run, model = self.run, self.shown.model
        if mode == TRAINING:
            return CityRide(model)
        if mode == TEST_DRIVE:
            planned = run.model.train_trials
            return TestDrive(model, run.model, self.best_so_far(min(run.done, planned), planned))
        self._driven_in = self._world_of(self.shown.given)
        return YourDrive(model)

    def restarted(self) -> None:
        if self._driven_in != self._world_of(self.shown.given):
            self.drop_rides(YOU)
        super().restarted()

    def lost_with(self, given: Mapping[str, Any] | None) -> list[str]:
        ride = self.rides.get(YOU)
        trips = ride.model.trials_done if isinstance(ride, YourDrive) else 0
        same_world = given is not None and not self.code.edits() and self._driven_in == self._world_of(given)
        return [f"the {words.count(trips, 'trip')} that you drove"] if trips and not same_world else []

    def _world_of(self, given: Mapping[str, Any]) -> object:
        return Settings.of(**given).world, self.code.files

    def notes(self) -> str:
        return " ".join([*self.run.notes, *self.run.model.why_in_python])

    def status_view(self) -> View:
        ride = self.rides.get(YOU)
        return super().status_view() | {"record": ride.record() if isinstance(ride, YourDrive) else None}

    def fixed_view(self) -> View:
        pedals = [
            {"action": int(action), "label": f"{arrow} {ACTION_NAMES[action]}", "keys": keys}
            for action, (arrow, keys) in PEDALS.items()
        ]
        return {"map": policy_squares.layout(), "pedals": pedals}

    def world_view(self) -> View:
        settings, learner = self.shown.model.settings, self.run.settings.learner
        facts = [describe_model(self.shown.model), f"seed {settings.run_seed}"]
        if learner != Settings.learner:
            facts.insert(1, f"learner {components.label(LEARNERS, learner)}")
        return {
            "width": settings.width,
            "height": settings.height,
            "steps": [internals.STEPS[heading] for heading in Heading],
            "intents": [str(action) for action in Action],
            "words": ", ".join(facts),
        }

    def learning_view(self) -> View:
        run, cab = self.run, self.shown.model.cab
        if run.is_bare_policy:
            label = "Earlier test" if self.test else "New test"
        else:
            label = "Its own test" if self.test or run.saved else ""
        grades = charts.grades(label, run.summary)
        if self.test:
            grades += charts.grades("Rebuilt cab" if run.rebuilt else "New test", self.test.summary)
        return charts.city_charts(run.trials) | {
            "grades": grades,
            "noGrades": "Grades come after the test" if self.shown.unfinished else "No grades: no test was finished",
            "canTestAgain": not self.shown.unfinished and self.shown.settings.test_trials > 0,
            "map": policy_squares.view(cab.q_table, cab.rulebook, self.shown.choices(), self._picked),
            "lessons": run.lessons,
        }

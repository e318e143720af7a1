"""The city's rides, and their moments and moves as plain data for the browser to draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents import Action, Light, Outcome, State
from ..analysis import grade_trials
from ..analysis.text import words
from ..model import SmartcabError, SmartcabModel
from ..model.ticks import Tick
from . import internals
from .city_run import own_learner, testing_model
from .memories import copy_memories
from .q_updates import QUpdate, no_update
from .rides import Ride, View, sentence, value_bars

RIDE_TRIPS = 10_000
ACTION_NAMES = ("wait", "forward", "left", "right")
APPROACH_ANGLES = {"oncoming": 180, "left": 90, "right": 270}  # clockwise from the cab's own


class CityRide(Ride):
    """The training itself, tick by tick."""

    who = "It"

    def __init__(self, model: SmartcabModel) -> None:
        super().__init__()
        self.model = model
        self._faults: dict[tuple[int, int], Outcome] = {}  # the worst of this trip at each intersection
        self.now = self.next_trip()

    def next_trip(self) -> View:
        self.model.begin_trial()
        self._faults = {}
        return self._moment(self.model.trials_done + 1)

    def move(self) -> tuple[View, View]:
        model = self.model
        state, was_late = internals.true_state(model), model.cab.ticks_left == 0
        values, visits = model.cab.q_table.values.copy(), model.cab.q_table.visits.sum()
        model.step()
        tick = model.last_tick
        assert tick is not None
        if not np.isfinite(model.cab.q_table.values).all():
            raise SmartcabError("The Q-table holds a value that is not a finite number.")
        verdict, ending = words.describe_outcome(tick.outcome), _ending(tick, was_late)
        if tick.outcome:
            self._faults[tick.origin] = max(tick.outcome, self._faults.get(tick.origin, Outcome.OK))
        move = {
            "crossing": crossing(tick.state),
            "words": sentence(words.describe_state(tick.state)),
            "deed": f"{self.who} {words.describe_deed(tick)}{self._how(tick)}",
            "verdict": verdict,
            "tone": _tone(tick.outcome),
            "reward": f"reward {tick.reward:+.2f}",
            "update": self._update(tick, state, values, visits),
        }
        moment = self._moment(tick.trial, ending)
        if ending:
            text = f"{verdict}; {ending}" if tick.outcome else ending
            tone = "good" if tick.arrived and not was_late else "plain"
            moment["scene"]["label"] = {"at": tick.position, "text": text, "tone": tone}
        elif tick.outcome:
            moment["scene"]["label"] = {"at": tick.origin, "text": f"last move: {verdict}", "tone": move["tone"]}
        return move, moment

    def _moment(self, trial: int, ending: str | None = None) -> View:
        model, cab = self.model, self.model.cab
        state = internals.true_state(model)
        route = [] if ending else planned_route(model, state.light)
        scene = {
            "cars": internals.cars(model),
            "lights": internals.lights(model),
            "cab": [*cab.position, int(cab.heading), 0 if ending else int(state.waypoint)],
            "route": route,
            "destination": cab.destination,
            "marks": [{"at": place, "kind": _kind(outcome)} for place, outcome in self._faults.items()],
        }
        deadline = {
            "left": cab.ticks_left,
            "of": cab.deadline,
            "words": f"{cab.ticks_left} of {cab.deadline} ticks left",
        }
        moment = {"scene": scene, "deadline": deadline, "phase": self._phase(trial), "over": ending is not None}
        if ending:
            return moment | {"words": f"The trip is over: {ending}."}
        return moment | {
            "state": state.number,
            "crossing": crossing(state),
            "words": sentence(words.describe_state(state)),
            "values": value_bars(ACTION_NAMES, cab.q_table[state], self._marked(state)),
            "remark": f"epsilon {cab.learner.epsilon:.2f}" if trial <= model.train_trials else "no exploring",
        }

    def _marked(self, state: State) -> NDArray[np.bool_] | None:
        """The actions that the cab would choose. None stands for the table's best."""
        return None if internals.chooses_by_its_table(self.model) else np.zeros(len(Action), bool)

    def _phase(self, trial: int) -> str:
        training = self.model.train_trials
        if trial <= training:
            return f"Trial {trial:,} of {training:,}"
        return f"Test {trial - training:,} of {self.model.test_trials:,}"

    def _how(self, tick: Tick) -> str:
        return " (explored)" if tick.explored else " (chosen)"

    def _update(self, tick: Tick, state: State, before: NDArray[np.float64], visits: int) -> View:
        table, learner = self.model.cab.q_table, self.model.cab.learner
        if tick.testing:
            return no_update("Nothing is learned in a test.")
        if not learner.learns:
            return no_update("This driver does not learn.")
        if table.visits.sum() == visits and np.array_equal(table.values, before):
            return no_update("The cab made no Q-update in this tick.")
        place = table.row(state), tick.action
        best_next = 0.0 if tick.arrived else before[table.row(internals.true_state(self.model))].max()
        update = QUpdate(
            ACTION_NAMES[tick.action],
            old=before.item(place),
            new=table.values.item(place),
            reward=tick.reward,
            best_next=best_next,
            alpha=learner.alpha,
            gamma=learner.gamma,
        )
        return update.view(f"{internals.who_has_own_update(self.model)} has a rule of its own")


class TestDrive(CityRide):
    """What a cab knows so far, in a city of its own, so that its run is not disturbed."""

    def __init__(self, model: SmartcabModel, trained: SmartcabModel, phase: str) -> None:
        self._words = phase
        ride = _twin_city(model, **own_learner(model.settings))
        copy_memories(trained, ride)
        # It learns nothing here, so it is asked only once.
        self._choices = None if internals.chooses_by_its_table(ride) else ride.choices().possible
        super().__init__(ride)

    def release(self) -> None:
        self.model.release()

    def _marked(self, state: State) -> NDArray[np.bool_] | None:
        if self._choices is None:
            return super()._marked(state)
        chosen = self._choices[state.deadline if len(self._choices) > 1 else 0, state.number]
        return np.zeros_like(chosen) if chosen.all() else chosen

    def _phase(self, trial: int) -> str:
        return self._words


class YourDrive(CityRide):
    """The user at the wheel, judged by the same rules."""

    who = "You"

    def __init__(self, model: SmartcabModel) -> None:
        self.action = Action.NONE
        ride = _twin_city(model, cab_class=None)
        ride.cab.choose_action = lambda state: self.action
        super().__init__(ride)

    def release(self) -> None:
        self.model.release()

    def record(self) -> str | None:
        """The grades of the finished trips."""
        if not self.model.trials_done:
            return None
        summary = grade_trials(self.model.trial_table)
        trips = words.count(summary["test_trials"], "trip")
        return f"{trips}: safety {summary['safety']}, reliability {summary['reliability']}"

    def _moment(self, trial: int, ending: str | None = None) -> View:
        return super()._moment(trial, ending) | {"values": None, "remark": "left and right are the driver's"}

    def _phase(self, trial: int) -> str:
        return f"Trip {trial:,}"

    def _how(self, tick: Tick) -> str:
        return ""

    def _update(self, tick: Tick, state: State, before: NDArray[np.float64], visits: int) -> View:
        return no_update("The cab learns nothing from your driving.")


def _twin_city(model: SmartcabModel, **instead: Any) -> SmartcabModel:
    world = model.settings.world | {"rules": model.cab.rules} | instead
    return testing_model(model.cab.q_table, rng=model.seed, train_trials=0, test_trials=RIDE_TRIPS, **world)


def crossing(state: State) -> View:
    """A state as the cab sees it: it drives up the picture."""
    others = [(angle, getattr(state, name)) for name, angle in APPROACH_ANGLES.items()]
    return {
        "cars": [{"angle": angle, "intent": str(intent)} for angle, intent in [*others, (0, state.waypoint)] if intent],
        "light": str(state.light),
        "words": sentence(words.describe_state(state)),
    }


def planned_route(model: SmartcabModel, light: Light) -> list[list[int]]:
    """Each intersection on the way if the later lights are green: its x, y, and the headings into it and out."""
    cab, width, height = model.cab, model.settings.width, model.settings.height
    (x, y), heading = cab.position, cab.heading
    route = []
    while (x, y) != cab.destination and len(route) < width + height:
        east, south = internals.gap(x, cab.destination[0], width), internals.gap(y, cab.destination[1], height)
        leaving = heading.after(cab.planner.waypoint(east, south, heading, light))
        route.append([x, y, int(heading), int(leaving)])
        step_east, step_south = internals.STEPS[leaving]
        x, y, heading, light = (x + step_east) % width, (y + step_south) % height, leaving, Light.GREEN
    return route


def _ending(tick: Tick, was_late: bool) -> str | None:
    if tick.arrived:
        return "arrived late" if was_late else "arrived on time"
    return "out of time" if tick.trip_over else None


def _kind(outcome: Outcome) -> str:
    return "accident" if outcome >= Outcome.MINOR_ACCIDENT else "violation"


def _tone(outcome: Outcome) -> str:
    if outcome is Outcome.OK:
        return "good"
    return "bad" if outcome >= Outcome.MINOR_ACCIDENT else "poor"

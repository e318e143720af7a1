"""The city: its agents on their grid, and one trip at a time."""

from collections.abc import Iterable
from typing import Any, ClassVar

from mesa.discrete_space import OrthogonalVonNeumannGrid

from ..agents import DummyCar, Learner, QTable, Smartcab, TrafficLight
from ..engine import traffic, trips
from ..engine.codes import HEADINGS
from ..engine.compiler import Obstacle, python_only
from ..engine.errors import SmartcabError
from . import user_classes
from .base import BaseModel, choose_seed
from .populations import Population
from .scenes import Scene
from .settings import components
from .settings.declarations import Settings
from .streets import Streets
from .tables import Tables


def check_world(settings: Settings) -> None:
    grid = f"{settings.width}x{settings.height}"
    if trips.longest_trip(settings.width, settings.height) < trips.SHORTEST_TRIP:
        raise SmartcabError(
            f"A {grid} grid has no trip of length {trips.SHORTEST_TRIP}: raise width or height (4x4 will do)."
        )
    slots = settings.width * settings.height * HEADINGS
    if settings.num_dummies > slots:
        raise SmartcabError(f"num_dummies is {settings.num_dummies:,}, but a {grid} grid has only {slots:,} slots.")


class CityModel(BaseModel):
    """Takes any of `Settings` as keywords. `policy` is a Q-table for the cab to start from; it is copied."""

    FIXED: ClassVar = BaseModel.FIXED | {
        "cab": "cab_class",
        "dummies": "num_dummies",
        "lights": "light_class",
        "dummy_rulebook": "dummy_rules",
        "cab_parts": "",
    }

    settings: Settings

    def __init__(self, *, rng: Any = None, policy: QTable | None = None, **settings: Any) -> None:
        if policy is not None:
            if not isinstance(policy, QTable):
                raise SmartcabError(f"policy must be a QTable (see analysis.load_policy), not {policy!r}.")
            settings["features"] = settings.get("features") or policy.definition
        settings["run_seed"] = choose_seed(rng, settings.get("run_seed"))
        chosen = Settings.of(**settings)
        check_world(chosen)
        super().__init__(chosen, owners=(Smartcab, Learner, DummyCar, TrafficLight))

        self._streets = Streets(chosen, self._engine_rng, self.random, self._backend)
        self.cab_parts = {name: components.instance_for(chosen, name) for name in ("rules", "planner", "learner")}
        self.cab_parts["q_table"] = self._new_q_table(policy)
        self.lights = self._populate(components.class_for(chosen, "light_class"), chosen.width * chosen.height)
        self.cab: Smartcab = user_classes.create_agents(components.class_for(chosen, "cab_class"), self, 1)[0]
        self._agent, self._policy_given = self.cab, policy
        dummy_class = components.class_for(chosen, "dummy_class")
        user_classes.check_methods(self, dummy_class)
        user_classes.adopt_parts(self, policy)
        self._tables = Tables(self)
        self.dummy_rulebook = self._tables.dummy_rulebook
        self.dummies = self._populate(dummy_class, chosen.num_dummies)
        self._lights, self._dummies = tuple(self._streets.lights), tuple(self._streets.dummies)
        user_classes.check_dummy_rules(self)

        if policy is not None and self.cab.learner.learns:
            self.cab.q_table.fill(*policy.by_state())
        self._rates = self._new_rates()
        self.cab.learner.attach(self.cab, self.cab.q_table, self._rates)
        self._tables.prepare_learner()
        user_classes.check_driver(self.cab, policy)
        self._backend.speed_up(self, "move_traffic", "_step_dummies", "_step_lights")
        self._plan()
        self._finish_building()

    def _plan(self) -> None:
        """The last part of building, for a subclass."""

    @property
    def grid(self) -> OrthogonalVonNeumannGrid:
        """Mesa's grid, which is true whenever you look at it."""
        return self._streets.grid

    @property
    def training(self) -> bool:
        """Whether the cab is to learn from what it does."""
        return False

    def take_up_changes(self) -> None:
        """Ask the rules and the planner again, if they have been patched."""
        self._class_values.refuse_changes()
        self._tables.ask_again(everything=False)

    def scene(self) -> Scene:
        """Where everything stands now. Looking runs none of the agents' code."""
        return Scene.of(self._streets.city, self._streets.trip)

    def start_trip(self) -> None:
        """Scatter the dummies, restart the lights' timers, and give the cab a new start and destination."""
        cab = self.cab
        traffic.scatter(cab._city)
        trips.start_trip(cab._city, cab._trip)
        self._grid_falls_behind()
        for light in self._lights:
            light.start_trial()
        for dummy in self._dummies:
            dummy.start_trial()
        cab.start_trial()
        cab.learner.start_trial()

    def move_traffic(self) -> None:
        """End the cab's turn. The dummies move, one at a time in a fixed order; then the lights."""
        trips.end_turn(self.cab._city, self.cab._trip)
        self._step_dummies()
        self._step_lights()

    def _step_dummies(self) -> None:
        for dummy in self._dummies:
            dummy.step()

    def _step_lights(self) -> None:
        for light in self._lights:
            light.step()

    def choose_first_intents(self) -> None:
        """Once, after the first `start_trip`. A stock dummy's first draw gives the intent that the seed gave it."""
        streams = self._streets.city.intent_streams
        own, streams[:] = streams.copy(), traffic.streams_that_draw_the_intents(self._streets.city)
        for dummy in self._dummies:
            dummy.intent = dummy.choose_intent()
        streams[:] = own

    @python_only
    def _grid_falls_behind(self) -> None:
        self._streets.stale = True

    def _obstacles(self) -> dict[str, Obstacle | str]:
        if why := self._backend.why_not_compiling:
            return dict.fromkeys(("cab", "learner", "dummies", "lights"), why)
        found = {}
        if obstacle := self._backend.obstacle_to(_run_the_cab, self):
            found["learner" if issubclass(obstacle.owner, Learner) else "cab"] = obstacle
        for name, probe in (("dummies", _run_the_dummies), ("lights", _run_the_lights)):
            if obstacle := self._backend.obstacle_to(probe, self):
                found[name] = obstacle
        return found

    def _populate(self, cls: type, count: int) -> Population:
        return Population(user_classes.create_agents(cls, self, count), random=self.random)

    @staticmethod
    def _hooks() -> dict[type, dict[str, str]]:
        return {CityModel: {"start_trip": "start_trial begin_trip", "move_traffic": ""}}

    def _code_holders(self) -> list[Any]:
        return [*super()._code_holders(), type(self.cab.rules), type(self.cab.planner), *self._traffic_classes()]

    def _read_once(self) -> dict[type, Iterable[str]]:
        names = super()._read_once() | {cls: cls.READOUTS for cls in self._traffic_classes()}
        names[type(self.cab)] = (*names[type(self.cab)], *self.cab.READOUTS)
        return names

    def _traffic_classes(self) -> list[Any]:
        return [type(agent) for agent in self._lights[:1] + self._dummies[:1]]

    def _new_q_table(self, policy: QTable | None) -> QTable:
        longest = max(self._streets.longest_deadline, policy.layers - 1 if policy else 0)
        with self._ledger:
            return QTable(components.features_for(self.settings), longest, self.settings.initial_q)


# What each population is asked to do. These are translated, to see what stands in the way, and never run.


def _run_the_cab(model: CityModel) -> None:
    model.cab.start_trial()
    model.cab.learner.start_trial()
    model.cab.step()
    model.cab.advance()


def _run_the_dummies(model: CityModel) -> None:
    for dummy in model._dummies:
        dummy.start_trial()
        dummy.step()


def _run_the_lights(model: CityModel) -> None:
    for light in model._lights:
        light.start_trial()
        light.step()

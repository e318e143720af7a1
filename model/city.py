"""The city: its agents on their grid, and one trip at a time."""

import copy
from typing import Any

from mesa.agent import AgentSet
from mesa.discrete_space import OrthogonalVonNeumannGrid

from ..agents import QTable, Smartcab
from ..agents.wiring import stock
from ..agents.wiring.memory import WiredLearner
from ..agents.wiring.streets import Streets
from ..engine import learning, traffic, trips
from ..engine.codes import HEADINGS
from ..engine.errors import SmartcabError
from . import tables
from .base import SeededModel, choose_seed
from .paths import Paths
from .settings import components
from .settings.declarations import Settings


def check_world(settings: Settings) -> None:
    grid = f"{settings.width}x{settings.height}"
    if trips.longest_trip(settings.width, settings.height) < trips.SHORTEST_TRIP:
        raise SmartcabError(
            f"A {grid} grid has no trip of length {trips.SHORTEST_TRIP}: raise width or height (4x4 will do)."
        )
    slots = settings.width * settings.height * HEADINGS
    if settings.num_dummies > slots:
        raise SmartcabError(f"num_dummies is {settings.num_dummies:,}, but a {grid} grid has only {slots:,} slots.")


class CityModel(SeededModel):
    """Takes any of `Settings` as keywords. `policy` is a Q-table for the cab to start from; it is copied."""

    built = False
    training = False

    def __init__(self, *, rng: Any = None, policy: QTable | None = None, **settings: Any) -> None:
        if policy is not None:
            if not isinstance(policy, QTable):
                raise SmartcabError(f"policy must be a QTable (see analysis.load_policy), not {policy!r}.")
            settings["features"] = settings.get("features") or policy.definition
        settings["run_seed"] = choose_seed(rng, settings.get("run_seed"))
        self.settings = chosen = Settings.of(**settings)
        check_world(chosen)
        super().__init__(chosen.run_seed)

        self.streets = Streets(
            chosen.width, chosen.height, chosen.num_dummies, chosen.enforce_deadline, self._engine_rng, self.random
        )
        self.cab_parts = {name: components.instance_for(chosen, name) for name in ("rules", "planner", "learner")}
        self.cab_parts["learner"] = copy.copy(self.cab_parts["learner"])  # an object may be given to many models
        self.cab_parts["q_table"] = self._new_q_table(policy)
        self.lights = self._populate("light_class", chosen.width * chosen.height)
        self.cab: Smartcab = components.class_for(chosen, "cab_class")(self)
        self._tabulate()
        self.dummies = self._populate("dummy_class", chosen.num_dummies)
        self._wire_learner(policy)
        self.paths = Paths(self.streets)
        self.built = True

    @property
    def grid(self) -> OrthogonalVonNeumannGrid:
        return self.streets.grid

    def start_trip(self) -> None:
        """Scatter the dummies, restart the lights' timers, and give the cab a new start and destination."""
        trips.start_trip(self.streets.city, self.streets.cab)
        self.streets.stale = True
        if not self.paths.lights:
            self.lights.do("start_trial")
        if not self.paths.dummies:
            self.dummies.do("start_trial")
        self.cab.start_trial()

    def move_traffic(self) -> None:
        """End the cab's turn. The dummies move, one at a time in a fixed order; then the lights."""
        streets = self.streets
        trips.end_turn(streets.city, streets.cab)
        if self.paths.dummies:
            traffic.step_dummies(streets.city)
            streets.stale = True
        else:
            self.dummies.do("step")
        if self.paths.lights:
            traffic.step_lights(streets.city)
        else:
            self.lights.do("step")

    def _populate(self, setting: str, count: int) -> AgentSet:
        agent_class = components.class_for(self.settings, setting)
        return AgentSet([agent_class(self) for _ in range(count)], random=self.random)

    @property
    def _longest_deadline(self) -> int:
        return trips.longest_trip(self.settings.width, self.settings.height) * trips.TICKS_PER_BLOCK

    def _new_q_table(self, policy: QTable | None) -> QTable:
        longest = max(self._longest_deadline, policy.layers - 1 if policy else 0)
        return QTable(components.features_for(self.settings), longest, self.settings.initial_q)

    def _tabulate(self) -> None:
        cab, settings = self.cab, self.settings
        cab.rulebook = self.dummy_rulebook = tables.rulebook_of(cab.rules)
        if settings.dummy_rules is not None:
            self.dummy_rulebook = tables.rulebook_of(components.instance_for(settings, "dummy_rules"))
        elif (dummy_rules := cab.rules.for_dummies()) is not cab.rules:
            self.dummy_rulebook = tables.rulebook_of(dummy_rules)
        tables.set_cab_rules(self.streets, cab.rules, cab.rulebook, settings.enforce_deadline)
        tables.set_dummy_rules(self.streets, self.dummy_rulebook)
        tables.set_planner(self.streets, cab.planner, cab.rulebook)

    def _wire_learner(self, policy: QTable | None) -> None:
        table, learner = self.cab.q_table, self.cab.learner
        if type(table).row is not QTable.row:
            raise SmartcabError("A Q-table's rows come from its features: pass a function there, in place of row().")
        if table.has_deadline and table.layers <= self._longest_deadline:
            raise SmartcabError("The cab's Q-table has no rows for this city's longest deadline.")
        for rate, user in (("epsilon", stock.CHOOSING), ("alpha", stock.UPDATING), ("gamma", stock.UPDATING)):
            if getattr(type(learner), rate) is not getattr(WiredLearner, rate) and user.stands_for(type(learner)):
                raise SmartcabError(f"{type(learner).__name__}.{rate} would have no effect: use the {rate} setting.")
        if policy is not None:
            table.fill(*policy.by_state())
        learner.attach(
            self.cab, learning.new_learning(table.values, table.visits, self._engine_rng, **self.settings.dials)
        )
        learner.prepare()

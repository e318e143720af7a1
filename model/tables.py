"""Rules, planners and drivers are pure functions, so the engine runs on tables of their answers."""

import copy
import itertools
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..agents import MOVES, Action, AxisPlanner, Driver, Heading, Light, Planner, QTable, RuleSet
from ..agents.mistakes import mistake_in
from ..agents.rulebook import Rulebook
from ..agents.tabulation import Ledger, ask
from ..engine import trips
from ..engine.compiler import Compilable, Watch
from ..engine.errors import SmartcabError
from .settings.components import instance_for
from .settings.declarations import Settings

if TYPE_CHECKING:
    from .city import CityModel

Table = TypeVar("Table")

_RULES = ("judge", "reward", "noise", "time_penalty", "for_dummies", "allows_waypoint")
_PLANNER = ("prepare", "waypoint")
_OWN_ROW = QTable.row

_stock_tables: dict[Hashable, tuple[Watch, Any]] = {}


def _remembered(part: Any, methods: tuple[str, ...], key: Hashable, tabulate: Callable[[], Table]) -> Table:
    """Tabulating can take as long as a short study, and a sweep would do it for every run.

    So a stock part's table is kept, until its code is changed. Another part's answers may depend on anything.
    """
    if vars(part) or not type(part).__module__.startswith(RuleSet.__module__.rpartition(".")[0]):
        return tabulate()
    watch, table = _stock_tables.get((type(part), key), (None, None))
    if watch is None or not watch.holds():
        watch, table = Watch(), tabulate()
        watch.instance(type(part)(), *methods)
        if not watch.has_users_code:
            _stock_tables[type(part), key] = watch, table
    return table  # pyright: ignore[reportReturnType]


def rulebook_of(rules: RuleSet) -> Rulebook:
    return rules if isinstance(rules, Rulebook) else _remembered(rules, _RULES, None, lambda: Rulebook.of(rules))


def rulebook_for(rules: Any) -> Rulebook:
    """From anything that the `rules` setting takes."""
    return rulebook_of(rules if isinstance(rules, RuleSet) else instance_for(Settings(rules=rules), "rules"))


class Tables:
    """One city's. They are filled again whenever the code that they came from is patched."""

    def __init__(self, model: "CityModel") -> None:
        self._model, self._cab = model, model.cab
        settings = model.settings
        self._dummy_rules = None if settings.dummy_rules is None else instance_for(settings, "dummy_rules")
        self._fill(model.cab.planner)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_watch": None, "_holds": bool}

    def prepare_learner(self) -> None:
        """A driver fills its Q-table then, so it is a table too."""
        with self._ledger:
            self._cab.learner.prepare()
        self._start_watching()

    def take_up_changes(self) -> None:
        if self._holds():
            return None
        model, earlier = self._model, self.dummy_rulebook
        self._fill(copy.copy(self._cab.planner))  # another model may have prepared it for another city
        Compilable.__setattr__(model, "dummy_rulebook", self.dummy_rulebook)  # the model refuses that to others
        for dummy in model._dummies if self.dummy_rulebook is not earlier else ():
            if dummy.rules is earlier:
                dummy.rules = self.dummy_rulebook
        if isinstance(self._cab.learner, Driver):
            return self.prepare_learner()
        return self._start_watching()

    def ask_again(self, everything: bool) -> None:
        """Look at all of the code, and ask the user's own functions some or all of their questions."""
        if self._watch:
            self._watch.distrust()
        self.take_up_changes()
        if self._watch.has_users_code:
            self._ledger.ask_again(everything)
            if not self._holds():  # it counts its calls, say
                self._start_watching()

    def _start_watching(self) -> None:
        cab, watch = self._cab, Watch()
        if type(cab.q_table).row is not _OWN_ROW or "row" in vars(cab.q_table):
            raise SmartcabError("A Q-table's rows come from its features: pass a function there, in place of row().")
        watch.attribute(type(cab.q_table), "row")
        watch.instance(cab.q_table, values=False)
        for rules in (cab.rules, self._dummy_rules):
            if rules is not None and not isinstance(rules, Rulebook):
                watch.instance(rules, *_RULES)
        watch.instance(cab.planner, *_PLANNER)
        if isinstance(cab.learner, Driver):
            watch.instance(cab.learner, "drive", values=False)
        self._watch, self._holds = watch, watch.still_holds

    def _fill(self, planner: Planner) -> None:
        cab, settings, answers = self._cab, self._model.settings, self._model._streets.trip.answers
        with Ledger() as self._ledger:
            vars(cab)["rulebook"] = rulebook = rulebook_of(cab.rules)
            dummy_rules = self._dummy_rules or cab.rules.for_dummies()
            self.dummy_rulebook = rulebook if dummy_rules is cab.rules else rulebook_of(dummy_rules)
            answers.outcomes[:], answers.rewards[:], answers.noise = rulebook.outcomes, rulebook.rewards, rulebook.noise
            if settings.enforce_deadline:
                _fill_time_costs(answers.time_costs, cab.rules)
            planner.prepare(settings.width, settings.height, settings.num_dummies, rulebook)
            _fill_waypoints(answers.waypoints, copy.copy(planner), settings.width, settings.height)


def _fill_time_costs(time_costs: np.ndarray, rules: RuleSet) -> None:
    for distance in range(trips.SHORTEST_TRIP, len(time_costs)):
        deadline = distance * trips.TICKS_PER_BLOCK
        shares = [(ticks / deadline,) for ticks in range(deadline)]
        time_costs[distance, :deadline] = ask(rules.time_penalty, shares, float)


def _fill_waypoints(waypoints: np.ndarray, planner: Planner, width: int, height: int) -> None:
    def tabulate() -> bytes:
        every_case = itertools.product(trips.gaps(width), trips.gaps(height), Heading, Light)
        moves = ask(planner.waypoint, [case for case in every_case if case[0] or case[1]], Action)
        if not set(moves) <= set(MOVES):
            raise mistake_in(planner.waypoint, "must return a move, not Action.NONE")
        return bytes(moves)

    moves = _remembered(planner, _PLANNER, (width, height), tabulate) if type(planner) is AxisPlanner else tabulate()
    under_way = np.ones(waypoints.shape, bool)
    under_way[width // 2, height // 2] = False
    waypoints[under_way] = np.frombuffer(moves, np.uint8)

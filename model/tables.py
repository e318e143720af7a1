"""Rules and planners are pure functions, so the engine runs on tables of their answers."""

import itertools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..agents import MOVES, STATES, Action, AxisPlanner, ClassicRules, Heading, Light, Planner, RuleSet, USRules
from ..agents.rulebook import Rulebook
from ..agents.tabulation import ask, mistake_in
from ..agents.wiring.streets import Streets
from ..engine import traffic, trips
from .settings.components import instance_for
from .settings.declarations import Settings

_WAYPOINTS = np.array([state.waypoint for state in STATES])
_stock_tables: dict[Hashable, Any] = {}

Table = TypeVar("Table")


def _fingerprint(part: object, stock_classes: tuple[type, ...]) -> Hashable | None:
    """Of a stock part: a key that changes if its class is patched. Other parts may depend on anything."""
    if type(part) not in stock_classes or vars(part):
        return None
    members = [value for cls in type(part).__mro__[:-1] for value in vars(cls).values()]
    return tuple(value if isinstance(value, Hashable) else repr(value) for value in members)


def _remembered(key: Hashable | None, tabulate: Callable[[], Table]) -> Table:
    """Tabulating can take as long as a short study, and a sweep would do it for every run."""
    if key is None:
        return tabulate()
    if key not in _stock_tables:
        _stock_tables[key] = tabulate()
    return _stock_tables[key]


def rulebook_of(rules: RuleSet) -> Rulebook:
    return _remembered(_fingerprint(rules, (USRules, ClassicRules)), lambda: Rulebook.of(rules))


def rulebook_for(rules: Any) -> Rulebook:
    """From anything that the `rules` setting takes."""
    return rulebook_of(rules if isinstance(rules, RuleSet) else instance_for(Settings(rules=rules), "rules"))


def set_cab_rules(streets: Streets, rules: RuleSet, rulebook: Rulebook, enforce_deadline: bool) -> None:
    cab = streets.cab
    cab.outcomes[:], cab.rewards[:], cab.trip["noise"] = rulebook.outcomes, rulebook.rewards, rulebook.noise
    if enforce_deadline:
        for distance in range(trips.SHORTEST_TRIP, len(cab.time_costs)):
            deadline = distance * trips.TICKS_PER_BLOCK
            shares = [(ticks / deadline,) for ticks in range(deadline)]
            cab.time_costs[distance, :deadline] = ask(rules.time_penalty, shares, float)


def set_dummy_rules(streets: Streets, rulebook: Rulebook) -> None:
    traffic.set_clearance(streets.city, rulebook.legal[np.arange(len(STATES)), _WAYPOINTS])


def set_planner(streets: Streets, planner: Planner, rulebook: Rulebook) -> None:
    planner.prepare(streets.width, streets.height, len(streets.city.spots), rulebook)
    stock = _fingerprint(planner, (AxisPlanner,))
    waypoints = _remembered(stock and (stock, streets.width, streets.height), lambda: _ask_planner(streets, planner))
    under_way = np.ones(streets.cab.waypoints.shape, bool)
    under_way[streets.width // 2, streets.height // 2] = False
    streets.cab.waypoints[under_way] = np.frombuffer(waypoints, np.uint8)


def _ask_planner(streets: Streets, planner: Planner) -> bytes:
    every_case = itertools.product(trips.gaps(streets.width), trips.gaps(streets.height), Heading, Light)
    waypoints = ask(planner.waypoint, [case for case in every_case if case[0] or case[1]], Action)
    if not set(waypoints) <= set(MOVES):
        raise mistake_in(planner.waypoint, "must return a move, not Action.NONE")
    return bytes(waypoints)

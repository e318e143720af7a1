"""Rules and planners are pure functions, so the engine runs on tables of their answers."""

import itertools
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..agents import MOVES, STATES, Action, ClassicRules, Heading, Light, Planner, RuleSet, USRules
from ..agents.wiring.questions import ask, blame
from ..agents.wiring.rulebook import Rulebook
from ..agents.wiring.streets import Streets
from ..engine import traffic, trips
from .parts import instance_for
from .settings import Settings

_WAYPOINTS = np.array([state.waypoint for state in STATES])
_stock_rulebooks: dict[Hashable, Rulebook] = {}


def rulebook_of(rules: RuleSet) -> Rulebook:
    """Tabulating takes as long as a short study, so the stock rule sets are tabulated once, unless patched."""
    if type(rules) not in (USRules, ClassicRules) or vars(rules):
        return Rulebook.of(rules)
    members = [value for cls in type(rules).__mro__[:-1] for value in vars(cls).values()]
    key = tuple(value if isinstance(value, Hashable) else repr(value) for value in members)
    if key not in _stock_rulebooks:
        _stock_rulebooks[key] = Rulebook.of(rules)
    return _stock_rulebooks[key]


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
    every_case = itertools.product(trips.gaps(streets.width), trips.gaps(streets.height), Heading, Light)
    waypoints = ask(planner.waypoint, [case for case in every_case if case[0] or case[1]], Action)
    if not set(waypoints) <= set(MOVES):
        raise blame(planner.waypoint, "must return a move, not Action.NONE")
    under_way = np.ones(streets.cab.waypoints.shape, bool)
    under_way[streets.width // 2, streets.height // 2] = False
    streets.cab.waypoints[under_way] = np.frombuffer(bytearray(waypoints), np.uint8)

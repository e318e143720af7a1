"""Route planners: they give the cab its waypoint."""

import math

import numpy as np

from ..engine import routing
from .rulebook import Rulebook
from .state import ACTIONS, MOVES, STATES, Action, Heading, Light

_TURNS = {(heading, heading.after(move)): move for heading in Heading for move in MOVES}  # by (from, to)


class Planner:
    """Write `waypoint`. Like a rule, it is asked about every case when the model is built."""

    def prepare(self, width: int, height: int, num_dummies: int, rules: Rulebook) -> None:
        """Called first."""

    def waypoint(self, east: int, south: int, heading: Heading, light: Light) -> Action:
        """The move to make when the destination is this many blocks east and south, the short way round."""
        raise NotImplementedError("a planner needs a waypoint(east, south, heading, light) method")


class AxisPlanner(Planner):
    """Closes the east-west gap first, then the north-south gap."""

    def waypoint(self, east: int, south: int, heading: Heading, light: Light) -> Action:
        across = _TURNS.get((heading, Heading.EAST if east > 0 else Heading.WEST)) if east else None
        down = _TURNS.get((heading, Heading.SOUTH if south > 0 else Heading.NORTH)) if south else None
        return across or down or Action.RIGHT  # with the destination straight behind, start a U-turn


class LightsPlanner(Planner):
    """Picks the waypoint with the least expected time to go, seeing only the cab's own light.

    It expects a cab that follows each waypoint that is legal, so it turns right on red where that pays.
    """

    def prepare(self, width: int, height: int, num_dummies: int, rules: Rulebook) -> None:
        cars_per_approach = num_dummies / (width * height * len(Heading))
        self._ticks_to_go = routing.ticks_to_go(width, height, _responses(rules, cars_per_approach)).round(6)

    def waypoint(self, east: int, south: int, heading: Heading, light: Light) -> Action:
        ticks = self._ticks_to_go[east, south, heading].tolist()
        # At red, two waypoints can both mean "wait": name the move that it is waiting to make.
        return min(MOVES, key=lambda move: (ticks[light][move], ticks[Light.GREEN][move]))


def _responses(rules: Rulebook, cars_per_approach: float) -> np.ndarray:
    """The chance of each action, given the light and the waypoint, in traffic of this density."""
    no_car = math.exp(-cars_per_approach)
    chance = {action: (1 - no_car) / len(MOVES) if action else no_car for action in ACTIONS}
    responses = np.zeros((len(Light), len(ACTIONS), len(ACTIONS)))
    for state in STATES:
        action = state.waypoint if rules.is_legal(state, state.waypoint) else rules.best_action(state)
        moved = action if rules.is_legal(state, action) else Action.NONE
        traffic = chance[state.oncoming] * chance[state.left] * chance[state.right]
        responses[state.light, state.waypoint, moved] += traffic
    return responses

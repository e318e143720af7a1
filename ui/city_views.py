"""The model as plain data for the browser to draw."""

from typing import Any

import numpy as np

from ..agents import STATES, Action, Light, QTable, State
from ..agents.rulebook import Rulebook
from ..agents.state import FEATURE_VALUES
from ..analysis import learning_curves
from ..analysis.audits import judge_policy
from ..analysis.grades import Trials
from ..analysis.text import words
from ..engine import codes, trips
from ..model import SmartcabModel
from ..model.collector import TRIAL_COLUMNS
from ..model.ticks import Tick


def scene(model: SmartcabModel) -> dict[str, Any]:
    """Where everything stands. A car is [junction, heading, intent]; a light is 1 when open north-south."""
    city, cab = model.streets.city, model.cab
    spots: Any = city.spots
    route = planned_route(model)
    return {
        "cars": np.column_stack([codes.junction_of(spots), codes.heading_of(spots), codes.intent_of(spots)])
        .ravel()
        .tolist(),
        "lights": (city.words >> codes.LIGHT_BIT).tolist(),
        "cab": [cab.junction, int(cab.heading), route[0] if route else 0],
        "route": route,
        "destination": cab.destination,
        "deadline": cab.deadline,
        "ticksLeft": cab.ticks_left,
    }


def true_state(model: SmartcabModel) -> State:
    """Not through `cab.sense()`, which a user may have made random: looking must not change the run."""
    return STATES[trips.sense(model.streets.city, model.streets.cab)]


def planned_route(model: SmartcabModel) -> list[int]:
    """The waypoints from here to the destination, if each later light is green."""
    cab, width, height = model.cab, model.streets.width, model.streets.height
    (x, y), heading, light = cab.position, cab.heading, true_state(model).light
    route: list[int] = []
    while (x, y) != cab.destination and len(route) < width + height:
        east, south = trips.gap(x, cab.destination[0], width), trips.gap(y, cab.destination[1], height)
        move = cab.planner.waypoint(east, south, heading, light)
        route.append(int(move))
        heading, light = heading.after(move), Light.GREEN
        x, y = (x + codes.STEP_EAST[heading]) % width, (y + codes.STEP_SOUTH[heading]) % height
    return route


def sensed(state: State) -> dict[str, Any]:
    """With the corner of its square in the policy map."""
    return {name: int(getattr(state, name)) for name in FEATURE_VALUES} | {
        "number": state.number,
        "x": 165 * state.light + 40 * state.left + 10 * state.right,
        "y": 43.5 * (state.waypoint - Action.FORWARD) + 10 * state.oncoming,
        "words": words.describe_state(state),
    }


def mind(tick: Tick, was_late: bool) -> dict[str, Any]:
    return {
        "trial": tick.trial,
        "testing": tick.testing,
        "epsilon": tick.epsilon,
        "state": tick.state.number,
        "q": tick.q_values,
        "action": int(tick.action),
        "deed": words.describe_deed(tick),
        "explored": tick.explored,
        "outcome": int(tick.outcome),
        "verdict": words.describe_outcome(tick.outcome),
        "reward": tick.reward,
        "arrived": tick.arrived,
        "onTime": tick.arrived and not was_late,
        "over": tick.trip_over,
    }


def curves(trials: Trials) -> dict[str, Any]:
    training = int(np.count_nonzero(~np.asarray(trials["testing"], bool)))
    frame = learning_curves({name: np.asarray(trials[name])[:training] for name in TRIAL_COLUMNS}, points=150)
    return {"window": frame.attrs["window"], **frame.round(5).to_dict("list")}  # pyright: ignore


def policy(q_table: QTable, rulebook: Rulebook) -> dict[str, Any]:
    verdicts = judge_policy(q_table, rulebook)
    bits = 1 << np.arange(len(Action))
    return {
        "safe": int(verdicts.safe.sum()),
        "optimal": int(verdicts.optimal.sum()),
        "status": verdicts.status.tolist(),
        "chosen": (verdicts.chosen @ bits).tolist(),
        "best": (verdicts.best @ bits).tolist(),
        "outcome": verdicts.outcome.tolist(),
        "visits": verdicts.visits.tolist(),
        "q": verdicts.values.round(2).ravel().tolist(),
    }

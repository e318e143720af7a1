"""Every use that the page makes of the engine and of the models' insides."""

import copy
from typing import Any

import numpy as np

from ..agents import STATES, State
from ..engine import codes, trips
from ..model import SmartcabModel, TaxiModel

STEPS = [[int(east), int(south)] for east, south in zip(codes.STEP_EAST, codes.STEP_SOUTH, strict=True)]  # by heading


def gap(start: int, end: int, size: int) -> int:
    """The signed short way round the torus."""
    return trips.gap(start, end, size)


def cars(model: SmartcabModel) -> list[int]:
    """Each other car's x, y, heading and intent, in one flat list."""
    spots: Any = model.streets.city.spots
    y, x = np.divmod(codes.junction_of(spots), model.settings.width)
    return np.column_stack([x, y, codes.heading_of(spots), codes.intent_of(spots)]).ravel().tolist()


def lights(model: SmartcabModel) -> list[list[int]]:
    """By y and x: 1 where the light is open north-south."""
    return (model.streets.city.words >> codes.LIGHT_BIT).reshape(-1, model.settings.width).tolist()


def true_state(model: SmartcabModel) -> State:
    """Not through `cab.sense()`, which a user may have made random: looking must not change the run."""
    state = STATES[trips.sense(model.streets.city, model.streets.cab)]
    return state.with_deadline(model.cab.ticks_left) if model.cab.q_table.has_deadline else state


def lend_learner(trained: SmartcabModel, other: SmartcabModel) -> None:
    """Let a user's learner choose in another model too: it may know more than its Q-table."""
    if "learner" in trained.in_python:
        twin = copy.copy(trained.cab.learner)
        twin.attach(other.cab, other.cab.learner.engine_tables())
        other.cab.learner.choose = twin.choose


def why_slow(model: SmartcabModel) -> list[str]:
    """What runs at Python's speed, in sentences."""
    changed = model.in_python
    return [f"Slower path: changed code runs in Python ({', '.join(changed)})."] if changed else []


def taxi_alpha(model: TaxiModel) -> float:
    """The step size of the taxi's latest update."""
    return model._learning.dials["step"].item()

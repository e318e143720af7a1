"""Every use that the page makes of the engine and of the models' insides."""

import copy

import numpy as np

from ..agents import State
from ..agents.mistakes import is_users
from ..engine import codes, trips
from ..model import SmartcabModel

STEPS = [[int(east), int(south)] for east, south in zip(codes.STEP_EAST, codes.STEP_SOUTH, strict=True)]  # by heading


def gap(start: int, end: int, size: int) -> int:
    """The signed short way round the torus."""
    return trips.gap(start, end, size)


def cars(model: SmartcabModel) -> list[int]:
    """Each other car's x, y, heading and intent, in one flat list."""
    junctions, headings, intents = model.scene().cars.T
    y, x = np.divmod(junctions, model.settings.width)
    return np.column_stack([x, y, headings, intents]).ravel().tolist()


def lights(model: SmartcabModel) -> list[list[int]]:
    """By y and x: 1 where the light is open north-south."""
    return model.scene().north_south_open.astype(int).reshape(-1, model.settings.width).tolist()


def true_state(model: SmartcabModel) -> State:
    """Not through `cab.sense()`, which a user may have made random: looking must not change the run."""
    state = model.scene().state
    return state.with_deadline(model.cab.ticks_left) if model.cab.q_table.has_deadline else state


def lend_learner(trained: SmartcabModel, other: SmartcabModel) -> None:
    """Let a user's learner choose in another model too: it may know more than its Q-table."""
    if is_users(trained.cab.learner.choose):
        borrowed = copy.copy(trained.cab.learner)
        borrowed.attach(other.cab, other.cab.q_table, other._rates)
        borrowed.random = other.random
        other.cab.learner.choose = borrowed.choose

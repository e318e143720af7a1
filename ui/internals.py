"""Every use that the page makes of the engine and of the models' insides."""

import numpy as np

from ..agents import QLearner, State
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


def chooses_by_its_table(model: SmartcabModel) -> bool:
    """Whether no code of the user's stands between the Q-table's best action and the move."""
    cab = model.cab
    return not any(map(is_users, (type(cab).step, cab.sense, cab.choose_action, cab.act, cab.learner.choose)))


def who_has_own_update(model: SmartcabModel) -> str:
    """Whose code can make a Q-value depart from the formula."""
    cab, learner = model.cab, model.cab.learner
    if not any(map(is_users, (type(cab).step, cab.sense, cab.act, cab.remember, cab.advance, cab.learn))):
        return "this learner"
    is_plain = type(learner).learn is QLearner.learn and not is_users(learner.review)
    return "this cab" if is_plain else "this cab or its learner"

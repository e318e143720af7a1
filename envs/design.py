"""What the single and the vector environment share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..agents import Action, Outcome
from ..engine.errors import SmartcabError
from ..model import CityModel, Settings
from ..model.settings.checks import Choice
from ..model.settings.declarations import WORLD_SETTINGS

RENDER_MODES = ("ansi", "rgb_array")
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 4}
VERDICTS = np.array([str(outcome) for outcome in Outcome], object)


def build_city(settings: dict[str, Any], seed: int | None, render_mode: str | None = None) -> CityModel:
    for name in settings:
        Settings.parse(name, None)
        if name not in (*WORLD_SETTINGS, "features", "preset"):
            raise SmartcabError(f"{name} has no effect in the environment, where you do the learning and seeding.")
    if render_mode is not None:
        Choice(RENDER_MODES).check("render_mode", render_mode)
    return CityModel(**settings, rng=seed)


def spaces_of(model: CityModel) -> tuple[spaces.Discrete, spaces.Discrete]:
    """An observation is a row of the cab's Q-table: with all five features, the state's place in `STATES`."""
    return spaces.Discrete(len(model.cab.q_table.values)), spaces.Discrete(len(Action))

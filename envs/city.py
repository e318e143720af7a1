"""What the single and the vector environment share: a city whose cab is driven from outside."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..agents import Action, Outcome
from ..agents.state import ACTIONS
from ..engine.errors import SmartcabError
from ..model import CityModel, Settings
from ..model.settings.checks import Choice
from ..model.settings.declarations import WORLD_SETTINGS

RENDER_MODES = ("ansi", "rgb_array")
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 4}
VERDICTS = np.array([str(outcome) for outcome in Outcome], object)
RESTART = -1  # in place of an action


class DrivenCity(CityModel):
    def _plan(self) -> None:
        self._backend.speed_up(self, "play")

    def play(self, action: int) -> tuple[int, int, float, int, int, int, int]:
        """Take a tick, or start a trip.

        Returns the observation, the state's number, the reward, the outcome, the ticks left, and whether the trip
        is terminated or truncated.
        """
        cab, trip, reward, outcome = self.cab, self.cab._trip, 0.0, 0
        if action == RESTART:
            self.start_trip()
        else:
            reward, outcome = cab.act(ACTIONS[action]), trip.outcome
            self.move_traffic()
        state, truncated = cab.sense(), trip.over and not trip.arrived
        return cab.q_table.row(state), state.number, reward, outcome, cab.ticks_left, trip.arrived, truncated

    def first_trip(self) -> tuple[int, int, float, int, int, int, int]:
        """As `play(RESTART)`, in a new city."""
        self.start_trip()
        self.choose_first_intents()
        state = self.cab.sense()
        return self.cab.q_table.row(state), state.number, 0.0, 0, self.cab.ticks_left, False, False


def build_city(settings: dict[str, Any], seed: int | None, render_mode: str | None = None) -> DrivenCity:
    for name in settings:
        Settings.parse(name, None)
        if name not in (*WORLD_SETTINGS, "features", "preset", "backend"):
            raise SmartcabError(f"{name} has no effect in the environment, where you do the learning and seeding.")
    if render_mode is not None:
        Choice(RENDER_MODES).check("render_mode", render_mode)
    return DrivenCity(**settings, learner="q", rng=None if seed is None else int(seed) % 2**63)


def spaces_of(model: CityModel) -> tuple[spaces.Discrete, spaces.Discrete]:
    """An observation is a row of the cab's Q-table: with all five features, the state's place in `STATES`."""
    return spaces.Discrete(len(model.cab.q_table.values)), spaces.Discrete(len(Action))

from typing import Any

import gymnasium
import numpy as np

from ..agents.wiring.memory import checked_action
from ..engine import trips
from ..engine.errors import SmartcabError
from .design import METADATA, VERDICTS, build_city, spaces_of
from .rendering import render


class SmartcabEnv(gymnasium.Env):
    """An episode is one trip. It terminates on arrival, and is truncated at the deadline.

    `info` has the last action's `verdict`, and for the next the `action_mask` of legal actions and `ticks_left`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._settings = render_mode, settings
        self.model = build_city(settings, None, render_mode)
        self.observation_space, self.action_space = spaces_of(self.model)
        self._masks = self.model.cab.rulebook.legal.astype(np.int8)
        self._under_way = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:  # the lights' periods come from the seed too
            self.model = build_city(self._settings, seed % 2**63)
        self.model.paths.refresh()
        self.model.start_trip()
        self._under_way = True
        return self._observe(VERDICTS[0])

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._under_way:
            raise SmartcabError("No trip is under way: call reset().")
        reward = self.model.cab.act(checked_action(action))
        self.model.move_traffic()
        outcome, arrived, over = trips.result(self.model.streets.cab)
        self._under_way = not over
        observation, info = self._observe(VERDICTS[outcome])
        return observation, reward, arrived, over and not arrived, info

    def _observe(self, verdict: str) -> tuple[int, dict[str, Any]]:
        cab = self.model.cab
        state = cab.sense()
        info = {"verdict": verdict, "action_mask": self._masks[state.number].copy(), "ticks_left": cab.ticks_left}
        return cab.q_table.row(state), info

    def render(self) -> Any:
        return render(self.render_mode, self.model.streets.city, self.model.streets.cab)

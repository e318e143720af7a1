"""One city as a Gymnasium environment."""

import operator
from typing import Any

import gymnasium
import numpy as np

from ..agents.mistakes import wrong_answer
from ..agents.state import ACTIONS
from ..engine.errors import SmartcabError
from .city import METADATA, RESTART, VERDICTS, build_city, spaces_of
from .rendering import render

_ACTION_NUMBERS = {int(action): int(action) for action in ACTIONS}


def checked_action(action: Any) -> int:
    try:
        return _ACTION_NUMBERS[operator.index(action)]
    except (KeyError, TypeError):
        raise wrong_answer("The cab's action", ACTIONS, action) from None


class SmartcabEnv(gymnasium.Env):
    """An episode is one trip. It terminates on arrival, and is truncated at the deadline.

    `info` has the last action's `verdict`, and for the next the `action_mask` of legal actions and `ticks_left`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._settings = render_mode, settings
        self.model = build_city(settings, None, render_mode)
        self.observation_space, self.action_space = spaces_of(self.model)
        self._under_way, self._newly_seeded = False, True

    @gymnasium.Env.np_random.setter
    def np_random(self, value: np.random.Generator) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        gymnasium.Env.np_random.fset(self, value)  # pyright: ignore[reportOptionalCall]
        self._newly_seeded = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        """A seed, or a new `np_random`, builds a new city: the lights' periods come from it too."""
        if options:
            raise SmartcabError(f"reset() takes no options, not {', '.join(options)}.")
        super().reset(seed=seed)
        if self._newly_seeded or seed is not None:
            known = self.np_random_seed
            self.model = build_city(self._settings, known if known >= 0 else int(self.np_random.integers(2**63)))
            self._newly_seeded, start = False, self.model.first_trip()
        else:
            self.model.take_up_changes()
            start = self.model.play(RESTART)
        self._masks = self.model.cab.rulebook.legal.astype(np.int8)
        observation, *_, info = self._answer(*start)
        return observation, info

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self._under_way:
            raise SmartcabError("No trip is under way: call reset().")
        return self._answer(*self.model.play(checked_action(action)))

    def _answer(
        self, observation: int, state: int, reward: float, outcome: int, ticks_left: int, arrived: int, truncated: int
    ) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self._under_way = not (arrived or truncated)
        info = {"verdict": VERDICTS[outcome], "action_mask": self._masks[state].copy(), "ticks_left": ticks_left}
        return observation, reward, bool(arrived), bool(truncated), info

    def render(self) -> Any:
        return render(self.render_mode, self.model.scene())

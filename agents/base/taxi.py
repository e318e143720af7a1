"""What the taxi can do."""

from typing import Any

import mesa

from ...engine import episodes
from ...engine.compiler import Compilable
from ...engine.errors import SmartcabError
from ..learning.values import ActionValues
from ..mistakes import wrong_answer
from .learner import LEARNING_SETTINGS


class BaseTaxi(Compilable, mesa.Agent):
    PARTS = ("learner", "q_table")

    model: Any

    def __init__(self, model: Any, episode: episodes.Episode, learner: Any, q_table: ActionValues) -> None:
        super().__init__(model)
        self._episode, self.learner, self.q_table = episode, learner, q_table
        self._actions = q_table.actions

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.PARTS and name in vars(self):
            advice = "pass policy=... instead" if name == "q_table" else "patch its methods instead"
            raise SmartcabError(f"The taxi's {name} is fixed when its model is built: {advice}.")
        if name in LEARNING_SETTINGS and not hasattr(self, name):
            self.model._refuse_unread(self, name, name)
        super().__setattr__(name, value)

    @property
    def state(self) -> int:
        """Its row in the world's table of transitions."""
        return self._episode.state

    @property
    def delivered(self) -> bool:
        """Whether its latest action ended the episode."""
        return self._episode.delivered

    def act(self, action: int) -> float:
        """Go where the action leads, and return the reward."""
        if action not in self._actions:
            raise wrong_answer("The taxi's action", self._actions, action, self.learner.choose)
        return episodes.act(self._episode, action)

"""What the taxi can do."""

from typing import Any

import mesa

from ...engine import episodes
from ...engine.compiler import Compilable
from ..learning.values import ActionValues
from ..mistakes import wrong_answer


class BaseTaxi(Compilable, mesa.Agent):
    def __init__(self, model: Any, episode: episodes.Episode, learner: Any, q_table: ActionValues) -> None:
        super().__init__(model)
        self._episode, self.learner, self.q_table = episode, learner, q_table
        self._actions = q_table.actions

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

"""The AgentSets of the city's own agents."""

from typing import Any

from mesa.agent import AgentSet

from ..agents.base.agent import FIXED_POPULATION
from ..engine.errors import SmartcabError


class Population(AgentSet):
    """The run loop keeps its own order of these agents, so a change in place is refused. Copies are plain sets."""

    def _refuse(self, agent: Any = None) -> Any:
        raise SmartcabError(FIXED_POPULATION)

    add = discard = remove = _refuse

    def _plain(self, inplace: bool) -> AgentSet:
        return self._refuse() if inplace else AgentSet(self, random=self.random)

    def select(self, *arguments: Any, inplace: bool = False, **options: Any) -> AgentSet:  # pyright: ignore
        return self._plain(inplace).select(*arguments, **options)

    def shuffle(self, inplace: bool = False) -> AgentSet:
        return self._plain(inplace).shuffle()

    def sort(self, key: Any, ascending: bool = False, inplace: bool = False) -> AgentSet:
        return self._plain(inplace).sort(key, ascending)

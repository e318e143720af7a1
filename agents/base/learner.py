"""What a learner has at hand."""

from collections.abc import Sequence
from typing import Any, Final, TypeVar

from ...engine import streams, trials
from ...engine.compiler import Compilable
from ...engine.errors import SmartcabError

Option = TypeVar("Option")

RATES = ("epsilon", "alpha", "gamma")
LEARNING_SETTINGS = (*RATES, "epsilon_schedule", "alpha_schedule", "initial_q", "features")


class BaseLearner(Compilable):
    """Any agent can hold one: it needs a Q-table and its rates, and knows nothing of the world."""

    learns: Final[bool] = True

    q_table: Any  # its agent's

    # Mangled, so that a subclass's own attributes never reach the engine.
    __agent: Any
    __rates: trials.Rates

    def attach(self, agent: Any, q_table: Any, rates: trials.Rates) -> None:
        """The model calls it, before `prepare`."""
        self.__agent, self.__rates, vars(self)["q_table"] = agent, rates, q_table
        if not hasattr(self, "random"):
            self.random = agent.random

    def attachments(self) -> list[Any]:
        """What belongs to its model, and not to a copy of it."""
        return [self.__agent, self.q_table, self.__agent.model] if hasattr(self, "cab") else []

    def __setattr__(self, name: str, value: Any) -> None:
        if name in RATES and isinstance(getattr(type(self), name), property) and not getattr(type(self), name).fset:
            raise SmartcabError(f"A learner gets its {name} from the model: use the {name} setting.")
        if name == "q_table":
            raise SmartcabError("A learner's q_table is its agent's: change its values, or pass policy=...")
        super().__setattr__(name, value)

    @property
    def cab(self) -> Any:
        """The agent that it learns for."""
        return self.__agent

    @property
    def epsilon(self) -> float:
        """The chance of exploring in this trial: 0 in a test."""
        return self.__rates.epsilon

    @property
    def alpha(self) -> float:
        """The step size for the action being learned from."""
        return self.__rates.step_size

    @property
    def gamma(self) -> float:
        """The weight of future reward."""
        return self.__rates.gamma

    @property
    def explores_least_tried(self) -> bool:
        """The `explore` setting: if false, it explores any action."""
        return self.__rates.least_tried

    @property
    def explored(self) -> bool:
        """Whether its latest choice was an exploration. The page and the tick's record show it."""
        return self.__rates.explored

    @explored.setter
    def explored(self, explored: bool) -> None:
        self.__rates.explored = bool(explored)

    def draw_chance(self) -> float:
        """A random number from 0 to 1, from the learner's own stream."""
        return streams.fraction(self.__rates.stream)

    def draw_below(self, count: int) -> int:
        """A random whole number from 0 to `count` - 1, from the same stream."""
        return streams.below(self.__rates.stream, count)

    def pick_one(self, options: Sequence[Option]) -> Option:
        """At random, from the same stream."""
        return options[streams.pick(self.__rates.stream, len(options))]

    def count_try(self, state: Any, action: Any) -> None:
        """Count a visit, and set `alpha` for learning from it."""
        if self.learns:
            trials.set_step_size(self.__rates, self.q_table.count_visit(state, action))

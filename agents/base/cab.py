"""What a cab can do."""

from typing import Any

from ...engine import codes, trips
from ...engine.errors import SmartcabError
from ..learners import Learner
from ..learning.q_table import QTable
from ..mistakes import wrong_answer
from ..planners import Planner
from ..rulebook import Rulebook
from ..rules import RuleSet
from ..state import ACTIONS, STATES, Action, State, state_with_code
from .agent import Car
from .learner import LEARNING_SETTINGS


class BaseCab(Car):
    rules: RuleSet
    planner: Planner
    learner: Learner
    q_table: QTable
    rulebook: Rulebook  # `rules`, tabulated

    READOUTS = (*Car.READOUTS, "heading", "destination", "deadline", "ticks_left", "arrived")
    PARTS = ("rules", "planner", "learner", "q_table")

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._streets.register(self._streets.cabs, self)
        self._trip: trips.Trip = self._streets.trip
        self.__experience = trips.Experience()
        for name in self.PARTS:
            setattr(self, name, getattr(self, name, model.cab_parts[name]))  # a subclass may bring its own

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _GUARDED and "model" in vars(self) and self.model.built:
            self._check_assignment(name)
        super().__setattr__(name, value)

    def _check_assignment(self, name: str) -> None:
        if name not in LEARNING_SETTINGS:
            setting = {"q_table": "policy", "rulebook": "rules"}.get(name, name)
            raise SmartcabError(f"A cab's {name} is fixed when its model is built: pass {setting}=... instead.")
        if not hasattr(self, name):  # one that it has was checked already
            self.model._refuse_unread(self, name, name)

    @property
    def _spot(self) -> int:
        return self._trip.spot

    def _put(self, spot: int) -> None:
        self._trip.spot = spot

    @property
    def destination(self) -> tuple[int, int]:
        """Where this trip ends."""
        return self._position_of(self._trip.destination)

    @property
    def deadline(self) -> int:
        """The ticks allowed for the whole trip."""
        return self._trip.deadline

    @property
    def ticks_left(self) -> int:
        """0 once it is late."""
        return trips.ticks_left(self._trip)

    @property
    def arrived(self) -> bool:
        """Whether it has reached its destination."""
        return self._trip.arrived

    @property
    def training(self) -> bool:
        """Whether this is a training trial, and not a test."""
        return self.model.training

    def sense(self) -> State:
        """Its waypoint, its light and the other cars at its intersection; and the deadline, if that is a feature."""
        number = trips.sense(self._city, self._trip)
        if self.q_table.has_deadline:
            return state_with_code(codes.with_deadline(number, self.ticks_left))
        return STATES[number]

    def act(self, action: Action) -> float:
        """Have the rules judge the action, make the move if it is legal, and return the reward."""
        if action not in ACTIONS:
            raise wrong_answer("The cab's action", ACTIONS, action, self.choose_action, self.learner.choose)
        if self._trip.acted or self._trip.over:
            raise SmartcabError("The cab can act only once in a tick, and not after its trip is over.")
        reward = trips.act(self._city, self._trip, action)
        self._show_on_grid()
        return reward

    def choose_action(self, state: State) -> Action:
        raise NotImplementedError

    def remember(self, state: State, action: Action, reward: float) -> None:
        """Keep this until the end of the tick, to learn from."""
        if action not in ACTIONS:
            raise wrong_answer("The cab's action", ACTIONS, action)
        kept = self.__experience
        kept.waiting, kept.state, kept.action, kept.reward = True, state.code, action, reward

    @property
    def remembers(self) -> bool:
        """Whether there is something to `recall`."""
        return self.__experience.waiting

    def recall(self) -> tuple[State, Action, float]:
        """What was remembered, which is then forgotten."""
        kept = self.__experience
        kept.waiting = False
        return state_with_code(kept.state), ACTIONS[kept.action], kept.reward


_GUARDED = frozenset((*BaseCab.PARTS, "rulebook", *LEARNING_SETTINGS))

"""The cars' handles on the engine."""

import math
from functools import cached_property
from typing import Any

from ...engine import codes, traffic, trips
from ...engine.errors import SmartcabError
from ..learners import Learner
from ..learning.q_table import QTable
from ..planners import Planner
from ..rulebook import Rulebook
from ..rules import RuleSet
from ..state import ACTIONS, HEADINGS, MOVES, STATES, Action, Heading, State
from .base import WiredAgent
from .memory import checked_action

Experience = tuple[State, Action, float]


class WiredCar(WiredAgent):
    @property
    def _spot(self) -> int:
        raise NotImplementedError

    def _put(self, spot: int) -> None:
        raise NotImplementedError

    @property
    def junction(self) -> int:
        return codes.junction_of(self._spot)

    @property
    def heading(self) -> Heading:
        return HEADINGS[codes.heading_of(self._spot)]

    @heading.setter
    def heading(self, heading: Heading) -> None:
        self._put(codes.spot_at(self.junction, Heading(heading), codes.intent_of(self._spot)))

    def _relocate(self, junction: int) -> None:
        self._put(codes.spot_at(junction, self.heading, codes.intent_of(self._spot)))
        self._streets.follow(self)


class WiredDummy(WiredCar):
    READOUTS = (*WiredAgent.READOUTS, "heading", "intent")

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.__number = self._streets.register(self._streets.dummies, self)

    def place_in_traffic(self) -> int:
        return self.__number

    @cached_property
    def rules(self) -> RuleSet:
        return self.model.dummy_rulebook

    @property
    def _spot(self) -> int:
        return self._city.spots.item(self.__number)

    def _put(self, spot: int) -> None:
        traffic.place_dummy(self._city, self.__number, spot)

    @property
    def intent(self) -> Action:
        return ACTIONS[codes.intent_of(self._spot)]

    @intent.setter
    def intent(self, intent: Action) -> None:
        self._put(codes.spot_at(self.junction, self.heading, _checked_intent(intent)))

    def sense(self) -> State:
        return STATES[traffic.sense_dummy(self._city, self.__number)]

    def choose_intent(self) -> Action:
        """Forward, left or right, with equal chances."""
        return ACTIONS[traffic.draw_intent(self._city, self.__number)]

    def go(self, next_intent: Action) -> None:
        """Make the intended move, to the next intersection."""
        traffic.move_dummy(self._city, self.__number, _checked_intent(next_intent))
        self._streets.follow(self)


def _checked_intent(intent: Action) -> Action:
    if intent not in MOVES:
        raise SmartcabError(f"An intent is Action.FORWARD, Action.LEFT or Action.RIGHT, not {intent!r}.")
    return intent


class WiredCab(WiredCar):
    rules: RuleSet
    planner: Planner
    learner: Learner
    q_table: QTable
    rulebook: Rulebook  # `rules`, tabulated

    READOUTS = (*WiredAgent.READOUTS, "heading", "destination", "deadline", "ticks_left", "arrived")
    PARTS = ("rules", "planner", "learner", "q_table")

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._streets.register(self._streets.cabs, self)
        self._cab = self._streets.cab
        self._experiences: list[Experience] = []
        for name in self.PARTS:
            if not hasattr(self, name):  # a subclass may bring its own
                setattr(self, name, model.cab_parts[name])

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.PARTS and self._in_service:
            setting = "policy" if name == "q_table" else name
            raise SmartcabError(f"A cab's {name} is fixed when its model is built: pass {setting}=... instead.")
        super().__setattr__(name, value)

    @cached_property
    def _trip(self) -> Any:
        return self._cab.trip[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_trip"}  # a view would be copied

    @property
    def _spot(self) -> int:
        return int(self._trip["spot"])

    def _put(self, spot: int) -> None:
        self._trip["spot"] = spot

    @property
    def destination(self) -> tuple[int, int]:
        return self._streets.position_of(int(self._trip["destination"]))

    @property
    def deadline(self) -> int:
        """The ticks allowed for the whole trip."""
        return int(self._trip["deadline"])

    @property
    def ticks_left(self) -> int:
        return trips.ticks_left(self._cab)

    @property
    def arrived(self) -> bool:
        return bool(self._trip["arrived"])

    @property
    def training(self) -> bool:
        return self.model.training

    def sense(self) -> State:
        state = STATES[trips.sense(self._city, self._cab)]
        return state.with_deadline(self.ticks_left) if self.q_table.has_deadline else state

    def act(self, action: Action) -> float:
        reward = trips.act(self._city, self._cab, checked_action(action))
        if math.isnan(reward):
            raise SmartcabError("The cab can act only once in a tick, and not after its trip is over.")
        self._streets.follow(self)
        return reward

    def remember(self, state: State, action: Action, reward: float) -> None:
        self._experiences[:] = [(state, action, reward)]

    def recall(self) -> Experience | None:
        """What was remembered in this tick, if anything."""
        return self._experiences.pop() if self._experiences else None

"""What a dummy car can do."""

from typing import Any, Final

from ...engine import codes, traffic
from ..mistakes import wrong_answer
from ..rules import RuleSet
from ..state import MOVES, STATES, Action, State
from .agent import Car


class BaseDummy(Car):
    READOUTS = (*Car.READOUTS, "heading", "intent")

    # Mangled, since the engine checks no index: a subclass's own `_number` must never reach it.
    __number: Final[int]

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.__number = self._streets.register(self._streets.dummies, self)
        self.__rules: RuleSet = model.dummy_rulebook

    @property
    def rules(self) -> RuleSet:
        """By default the model's, as a table."""
        return self.__rules

    @rules.setter
    def rules(self, rules: RuleSet) -> None:
        self.__rules = rules

    @property
    def place_in_traffic(self) -> int:
        return self.__number

    @property
    def _spot(self) -> int:
        return traffic.dummy_spot(self._city, self.__number)

    def _put(self, spot: int) -> None:
        traffic.place_dummy(self._city, self.__number, spot)

    @property
    def intent(self) -> Action:
        """The move that it wants to make."""
        return MOVES[codes.intent_of(self._spot) - 1]

    @intent.setter
    def intent(self, intent: Action) -> None:
        if intent not in MOVES:
            raise wrong_answer("An intent", MOVES, intent, self.choose_intent)
        self._put(codes.spot_at(self.junction, self.heading, intent))

    def sense(self) -> State:
        """Its light and the other cars at its intersection. The waypoint is its intent."""
        return STATES[traffic.sense_dummy(self._city, self.__number)]

    def choose_intent(self) -> Action:
        """Forward, left or right, with equal chances."""
        return MOVES[traffic.draw_move(self._city, self.__number)]

    def go(self, next_intent: Action) -> None:
        """Make the intended move, to the next intersection."""
        if next_intent not in MOVES:
            raise wrong_answer("An intent", MOVES, next_intent, self.choose_intent)
        traffic.move_dummy(self._city, self.__number, next_intent)
        self._show_on_grid()

    def go_if(self, allowed: bool) -> None:
        """Make the intended move and choose the next, or else wait."""
        if allowed:
            self.go(self.choose_intent())

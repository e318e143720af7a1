"""The words of the city: actions, lights, headings, outcomes, and the state that a car senses."""

import itertools
from dataclasses import dataclass, field
from enum import IntEnum

from ..engine import codes
from ..engine.errors import SmartcabError


class Named(IntEnum):
    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)


class Action(Named):
    NONE = 0
    FORWARD = 1
    LEFT = 2
    RIGHT = 3


class Light(Named):
    RED = 0
    GREEN = 1


class Outcome(Named):
    OK = 0
    MINOR_VIOLATION = 1
    MAJOR_VIOLATION = 2
    MINOR_ACCIDENT = 3
    MAJOR_ACCIDENT = 4


class Heading(Named):
    EAST = 0
    SOUTH = 1
    WEST = 2
    NORTH = 3

    def after(self, action: Action) -> "Heading":
        return HEADINGS[(self + codes.QUARTER_TURNS[action]) % len(HEADINGS)]


ACTIONS = tuple(Action)
MOVES = (Action.FORWARD, Action.LEFT, Action.RIGHT)
HEADINGS = tuple(Heading)
TO_DO = {Action.NONE: "wait", Action.FORWARD: "go forward", Action.LEFT: "turn left", Action.RIGHT: "turn right"}


class DeadlineNotSensed(SmartcabError):
    pass


@dataclass(frozen=True, slots=True)
class State:
    """What a car senses. The last three are the intents of other cars, `Action.NONE` where there is none."""

    waypoint: Action  # the move that it wants to make
    light: Light
    oncoming: Action
    left: Action  # the car arriving from its left
    right: Action
    _deadline: int | None = None
    number: int = field(init=False, repr=False, compare=False)  # its place in STATES

    def __post_init__(self) -> None:
        if self.waypoint not in MOVES:
            raise ValueError(f"A waypoint is forward, left or right, not {self.waypoint!r}.")
        view = codes.view_number(self.light, self.oncoming, self.left, self.right)
        object.__setattr__(self, "number", codes.state_number(self.waypoint, view))

    @property
    def deadline(self) -> int:
        """The ticks left. Only a cab whose features use it senses it."""
        if self._deadline is None:
            raise DeadlineNotSensed(
                "This state has no deadline. Rules and drivers never see one, and a cab only if its features use it."
            )
        return self._deadline

    def __str__(self) -> str:
        return ", ".join(f"{name} {getattr(self, name)}" for name in FEATURE_VALUES)

    def with_deadline(self, deadline: int) -> "State":
        return State(self.waypoint, self.light, self.oncoming, self.left, self.right, deadline)


FEATURE_VALUES = {"waypoint": MOVES, "light": tuple(Light), "oncoming": ACTIONS, "left": ACTIONS, "right": ACTIONS}
STATES = tuple(State(*values) for values in itertools.product(*FEATURE_VALUES.values()))  # pyright: ignore

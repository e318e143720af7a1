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
LIGHTS = tuple(Light)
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
    code: int = field(init=False, repr=False, compare=False)  # the same, with the deadline

    def __post_init__(self) -> None:
        number = code_of(self.waypoint, self.light, self.oncoming, self.left, self.right)
        object.__setattr__(self, "number", number)
        object.__setattr__(
            self, "code", number if self._deadline is None else codes.with_deadline(number, self._deadline)
        )

    @property
    def deadline(self) -> int:
        """The ticks left. Only a cab whose features use it senses it."""
        if codes.deadline_of(self.code) < 0:
            raise DeadlineNotSensed(
                "This state has no deadline. Rules and drivers never see one, and a cab only if its features use it."
            )
        return codes.deadline_of(self.code)

    def __str__(self) -> str:
        return ", ".join(f"{name} {getattr(self, name)}" for name in FEATURE_VALUES)

    def with_deadline(self, deadline: int) -> "State":
        """The same state, as a cab with this many ticks left senses it."""
        return state_with_code(codes.with_deadline(self.number, deadline))


def code_of(waypoint: Action, light: Light, oncoming: Action, left: Action, right: Action) -> int:
    if waypoint not in MOVES:
        raise ValueError(f"A waypoint is forward, left or right, not {waypoint!r}.")
    return codes.state_number(waypoint, codes.view_number(light, oncoming, left, right))


def state_with_code(code: int) -> State:
    if code < len(STATES):
        return STATES[code]
    state = STATES[codes.number_of(code)]
    return State(state.waypoint, state.light, state.oncoming, state.left, state.right, codes.deadline_of(code))


FEATURE_VALUES = {"waypoint": MOVES, "light": LIGHTS, "oncoming": ACTIONS, "left": ACTIONS, "right": ACTIONS}
STATES = tuple(State(*values) for values in itertools.product(*FEATURE_VALUES.values()))  # pyright: ignore

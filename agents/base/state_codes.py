"""How compiled code holds a State: as its `code`."""

from typing import Any

from ...engine import codes
from ...engine.compiler import Codec
from ...engine.compiler.stand_ins import fall_back
from ..state import ACTIONS, LIGHTS, MOVES, Action, Light, State, code_of, state_with_code


def _construct(waypoint: Any, light: Any, oncoming: Any, left: Any, right: Any) -> int:
    cars = isinstance(oncoming, Action) and isinstance(left, Action) and isinstance(right, Action)
    if not (cars and isinstance(waypoint, Action) and isinstance(light, Light)):
        fall_back()
    return code_of(waypoint, light, oncoming, left, right)


Codec(
    encode=lambda state: state.code,
    decode=state_with_code,
    construct=_construct,
    attributes={
        "code": lambda code: code,
        "number": codes.number_of,
        "waypoint": lambda code: MOVES[codes.move_of(code)],
        "light": lambda code: LIGHTS[codes.light_of(code)],
        "oncoming": lambda code: ACTIONS[codes.approach_of(code, 0)],
        "left": lambda code: ACTIONS[codes.approach_of(code, 1)],
        "right": lambda code: ACTIONS[codes.approach_of(code, 2)],
    },
).register(State)

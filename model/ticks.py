"""One tick, in the city's words."""

from typing import Any, NamedTuple, Self

from ..agents import STATES, Action, Heading, Outcome, State
from ..engine.codes import heading_of, junction_of
from .streets import Streets


class Tick(NamedTuple):
    trial: int  # counted from 1, through training and testing
    testing: bool
    epsilon: float
    origin: tuple[int, int]  # where the cab stood when it acted
    origin_heading: Heading
    destination: tuple[int, int]
    state: State
    q_values: tuple[float, ...]  # by action, before this tick's learning
    action: Action
    explored: bool
    outcome: Outcome
    reward: float
    position: tuple[int, int]  # where the action left it
    heading: Heading
    ticks_left: int
    arrived: bool
    trip_over: bool

    @classmethod
    def read(cls, record: Any, streets: Streets) -> Self:
        """From the engine's TICK."""
        value = dict(zip(record.dtype.names, record.item(), strict=True))
        return cls(
            trial=value["trial"],
            testing=value["testing"],
            epsilon=value["epsilon"],
            origin=streets.position_of(junction_of(value["origin"])),
            origin_heading=Heading(heading_of(value["origin"])),
            destination=streets.position_of(value["destination"]),
            state=STATES[value["state"]],
            q_values=tuple(value["q_values"].tolist()),
            action=Action(value["action"]),
            explored=value["explored"],
            outcome=Outcome(value["outcome"]),
            reward=value["reward"],
            position=streets.position_of(junction_of(value["spot"])),
            heading=Heading(heading_of(value["spot"])),
            ticks_left=value["ticks_left"],
            arrived=value["arrived"],
            trip_over=value["over"],
        )

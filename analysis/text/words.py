"""States, actions and verdicts as a person would say them."""

from collections.abc import Iterable

from ...agents import Action, Outcome, State
from ...agents.state import TO_DO
from ...model.ticks import Tick

DOING = {Action.FORWARD: "going forward", Action.LEFT: "turning left", Action.RIGHT: "turning right"}
DID = {Action.NONE: "waited", Action.FORWARD: "went forward", Action.LEFT: "turned left", Action.RIGHT: "turned right"}
APPROACHES = {"oncoming": "an oncoming car", "left": "a car from the left", "right": "a car from the right"}


def describe_state(state: State) -> str:
    """The light, the waypoint and the other cars."""
    cars = [f"{car} {DOING[intent]}" for name, car in APPROACHES.items() if (intent := getattr(state, name))]
    return f"{state.light} light, wants to {TO_DO[state.waypoint]}, {', '.join(cars) or 'no other cars'}"


def describe_actions(actions: Iterable[Action]) -> str:
    """Such as "wait or turn right"."""
    phrases = [TO_DO[action] for action in actions]
    return "do anything" if len(phrases) == len(Action) else " or ".join(phrases)


def describe_outcome(outcome: Outcome) -> str:
    """Such as "legal" or "minor accident"."""
    return "legal" if outcome is Outcome.OK else str(outcome).replace("_", " ")


def describe_deed(tick: Tick) -> str:
    """What the cab did, or only tried to do."""
    return DID[tick.action] if tick.outcome is Outcome.OK or not tick.action else f"tried to {TO_DO[tick.action]}"


def describe_tick(tick: Tick) -> str:
    """What the cab sensed and did, and what followed."""
    how = "explored" if tick.explored else "chosen"
    ending = " Arrived." if tick.arrived else " Out of time." if tick.trip_over else ""
    return (
        f"At {tick.origin} heading {tick.origin_heading}: {describe_state(tick.state)}. "
        f"It {describe_deed(tick)} ({how}): {describe_outcome(tick.outcome)}, reward {tick.reward:+.2f}.{ending}"
    )


def count(number: int, noun: str) -> str:
    """Such as "1 trial" or "2,000 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """With as many decimals as it takes not to round a miss up to 100%, or a hit down to 0%."""
    for decimals in range(1, 6):
        text = f"{100 * share:.{decimals}f}"
        if share in (0, 1) or float(text) not in (0, 100):
            return text.removesuffix(".0") + "%"
    return f"{100 * share:.6f}%"


def duration(seconds: float) -> str:
    """In seconds, or in milliseconds if it is short."""
    return f"{seconds:,.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"

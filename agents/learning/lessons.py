"""A policy as a few if-then rules."""

from typing import Any

from ..state import FEATURE_VALUES, STATES, TO_DO, Action, State
from .q_table import QTable

MOST_RULES = 12
TYPICAL_DEADLINE = 15
FOLLOW = "follow the waypoint"

Conditions = dict[str, set[Any]]  # by feature: the values that it may have

_CARS = {"oncoming": "the oncoming car", "left": "the car from the left", "right": "the car from the right"}


def if_then_rules(q_table: QTable) -> list[str]:
    """They are exact: together they give the table's choice in every state."""
    if not q_table.values.any():
        return []
    deadline = min(TYPICAL_DEADLINE, q_table.layers - 1)
    advice = {state: _advice(q_table, state.with_deadline(deadline)) for state in STATES}
    unexplained = {state for state in STATES if advice[state] != FOLLOW}
    candidates = []
    for state in STATES:
        if state in unexplained and not any(state in covered for _, covered, _ in candidates):
            conditions = _widen(state, advice)
            candidates.append((conditions, _meeting(conditions), advice[state]))

    rules = []
    while unexplained and len(rules) < MOST_RULES:
        conditions, covered, conclusion = max(candidates, key=lambda candidate: len(candidate[1] & unexplained))
        rules.append(f"If {_describe(conditions)}: {conclusion}.")
        unexplained -= covered
    but = f", but for {len(unexplained)} more states (see the audit)" if unexplained else ""
    when = f" (All this with {deadline} ticks left.)" if q_table.has_deadline else ""
    return [*rules, f"Otherwise: {FOLLOW}{but}.{when}"]


def _advice(q_table: QTable, state: State) -> str:
    best = q_table.best_actions(state)
    return FOLLOW if best == [state.waypoint] else " or ".join(TO_DO[action] for action in best)


def _meeting(conditions: Conditions) -> set[State]:
    states = STATES
    for name, values in conditions.items():
        states = [state for state in states if getattr(state, name) in values]
    return set(states)


def _widen(example: State, advice: dict[State, str]) -> Conditions:
    """Start from one state, and allow each further value of a feature that leaves the advice the same."""
    conditions = {name: {getattr(example, name)} for name in FEATURE_VALUES}
    for name, values in reversed(FEATURE_VALUES.items()):
        for value in values:
            if all(advice[state] == advice[example] for state in _meeting(conditions | {name: {value}})):
                conditions[name].add(value)
    return conditions


def _describe(conditions: Conditions) -> str:
    clauses = [
        _clause(name, conditions[name])
        for name in ("light", "waypoint", *_CARS)
        if len(conditions[name]) < len(FEATURE_VALUES[name])
    ]
    if len(clauses) > 2:
        clauses = [", ".join(clauses[:-1]) + ",", clauses[-1]]
    return " and ".join(clauses) or "anything at all"


def _clause(name: str, values: set[Any]) -> str:
    if name not in _CARS:
        return f"the {name} is {' or '.join(map(str, sorted(values)))}"
    if values == {Action.NONE}:
        return f"{_CARS[name]} is absent"
    if Action.NONE in values:
        return f"{_CARS[name]}, if any, is not going {' or '.join(map(str, sorted(set(Action) - values)))}"
    return f"{_CARS[name]} is going {' or '.join(map(str, sorted(values)))}"

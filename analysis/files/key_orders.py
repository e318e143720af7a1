"""Which feature is which in a Q-table of the original, and which rules it learned. The file names neither."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents import Action, QTable
from ...agents.learning.features import DEADLINE
from ...agents.rulebook import Rulebook
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from ...model.settings.declarations import ORIGINAL_WORLD
from ..audits import audit_counts
from ..rule_names import name_rules, rules_phrase, stock_rulebooks
from ..text.words import count
from .errors import AmbiguousTableError, Reading
from .evidence import Order, fitting_readings
from .original_tables import Entries, Key
from .q_rows import fill_table


class Settled(NamedTuple):
    """A table as it was read, the stock rules that it learned, and sentences that say why."""

    q_table: QTable
    rules: str
    notes: list[str]


def settle(entries: Entries, source: object, features: Sequence[str] | None, judge: Rulebook | None) -> Settled:
    """Settle the order and the rules together, or ask. `judge` is the rules to audit by, if the user chose them."""
    orders = [_checked(features, entries, source)] if features else _possible_orders(entries, source)
    fitting = fitting_readings(entries, orders)
    tables = {order: _table(order, entries) for order in dict(fitting)}
    if judge:
        readings = [Reading(order, name_rules(judge), **audit_counts(tables[order], judge)) for order in tables]
    else:
        stock = stock_rulebooks()
        readings = [Reading(order, rules, **audit_counts(tables[order], stock[rules])) for order, rules in fitting]
    if not features and len({_answer(reading, tables[reading.features]) for reading in readings}) > 1:
        raise AmbiguousTableError(
            f"{source} does not name its features or its rules, and its values fit readings that give different "
            "answers. See build_state() in the agent that wrote it, and choose one:",
            readings,
        )

    # Of rules that fit alike, those that the original ended with.
    chosen = next((reading for reading in readings if reading.rules == ORIGINAL_WORLD["rules"]), readings[0])
    notes = [_order_note(chosen.features, bool(features), len(orders), len(tables))]
    if not judge:
        notes.append(_rules_note(chosen, [other for other in readings if other.features == chosen.features]))
    if skipped := sum(_has_arrived(chosen.features, key) for key in entries):
        notes.append(f"Skipped {count(skipped, 'row')} whose waypoint is None: the cab had already arrived.")
    return Settled(tables[chosen.features], fitting[0][1] if judge else chosen.rules, notes)


def _answer(reading: Reading, table: QTable) -> tuple[Any, ...]:
    """All that a user would see of a reading: the counts, and the actions chosen."""
    values = table.by_state()[0]
    return reading.safe_states, reading.optimal_states, (values == values.max(axis=2, keepdims=True)).tobytes()


def _order_note(order: Order, given: bool, possible: int, fitting: int) -> str:
    if given:
        return f"Features, as given: {', '.join(order)}."
    if possible == 1:
        reason = "the only order that fits the keys"
    elif fitting == 1:
        reason = "the only order that fits which actions were punished"
    else:
        reason = "other orders fit too, and give the same policy"
    return f"Features read as {', '.join(order)}: {reason}."


def _rules_note(chosen: Reading, fitting: list[Reading]) -> str:
    judged = f"It is judged by {rules_phrase(chosen.rules)}"
    others = [
        f"{other.rules} (safe in {other.safe_states}, optimal in {other.optimal_states})"
        for other in fitting
        if other != chosen
    ]
    if others:
        return f"{judged}, but it may as well have learned {' or '.join(others)}."
    return f"{judged}: of the original's, no others fit which actions were punished."


def _can_be(feature: str, column: Sequence[Any]) -> bool:
    if feature == DEADLINE:
        return all(type(value) is int for value in column)
    allowed = FEATURE_VALUES.get(feature, ())
    if feature == "waypoint" and any(value is not Action.NONE for value in column):
        allowed = tuple(Action)  # the original writes None at the destination
    return {(type(value), value) for value in column} <= {(type(value), value) for value in allowed}


def _checked(features: Sequence[str], entries: Entries, source: object) -> Order:
    columns = list(zip(*entries, strict=True))
    if len(features) != len(columns) or not all(map(_can_be, features, columns)):
        example = ", ".join(map(str, next(iter(entries))))
        raise SmartcabError(
            f"The order of features {','.join(map(str, features))} does not fit the keys of {source}, "
            f"such as ({example})."
        )
    return tuple(features)


def _possible_orders(entries: Entries, source: object) -> list[Order]:
    columns = list(zip(*entries, strict=True))
    options = [[name for name in (*FEATURE_VALUES, DEADLINE) if _can_be(name, column)] for column in columns]
    orders = [order for order in itertools.product(*options) if len(set(order)) == len(order)]
    if not orders:
        raise SmartcabError(f"The keys of {source} fit no choice of {', '.join(FEATURE_VALUES)} and {DEADLINE}.")
    # Most approaches are empty, so None is a car's commonest value, and the waypoint's rarest.
    emptiness = {order: _emptiness(columns[order.index("waypoint")]) for order in orders if "waypoint" in order}
    clear = [order for order, share in emptiness.items() if share <= 0.5]
    return clear or [order for order in orders if emptiness.get(order, 0) <= 1] or orders


def _emptiness(column: Sequence[Action]) -> float:
    """How often None comes, as a share of how often the commonest move does."""
    tally = Counter(column)
    return tally.pop(Action.NONE, 0) / max(tally.values())


def _has_arrived(order: Order, key: Key) -> bool:
    return "waypoint" in order and key[order.index("waypoint")] is Action.NONE


def _table(order: Order, entries: Entries) -> QTable:
    # A cab that is already late counts as having no ticks left; its rows say nothing about a trip in time.
    kept = {key: values for key, values in entries.items() if min(key) >= 0 and not _has_arrived(order, key)}
    values = np.array(list(kept.values())).reshape(-1, len(Action))
    return fill_table(order, list(kept), values, np.ones(values.shape, np.int64))  # it counts no visits

"""Which feature is which in a Q-table of the original, and which rules it learned. The file names neither."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents import Action, QTable
from ...agents.learning.features import DEADLINE
from ...agents.rulebook import Rulebook
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from ...model.settings.declarations import ORIGINAL_RULES
from ...model.tables import rulebook_for
from ..audits import audit_counts
from .errors import AmbiguousTableError, Reading
from .original_tables import Entries
from .q_rows import fill_table

# A reading is ruled out only if another explains the Q-values this many times better.
_DECISIVE_ODDS = 10_000
_STRAY_SIGNS = 0.05

Order = tuple[str, ...]


class Settled(NamedTuple):
    """A table as it was read, and sentences that say why."""

    q_table: QTable
    rules: str
    notes: list[str]


def settle(
    entries: Entries, source: object, features: Sequence[str] | None, judge: tuple[str, Rulebook] | None
) -> Settled:
    """Settle the order and the rules together, or ask. `judge` names the rules to audit by, if the user chose them."""
    tables = {order: _table(order, entries) for order in _possible_orders(entries, source, features)}
    rulebooks = {name: rulebook_for(name) for name in ORIGINAL_RULES}
    support = {(order, name): _support(tables[order], rulebooks[name]) for order in tables for name in rulebooks}
    enough = max(support.values()) - math.log(_DECISIVE_ODDS)
    fitting = [pair for pair in sorted(support, key=support.__getitem__, reverse=True) if support[pair] > enough]
    if judge:
        rulebooks = dict([judge])
        fitting = list(dict.fromkeys((order, judge[0]) for order, _ in fitting))
    choices = [Reading(order, name, **audit_counts(tables[order], rulebooks[name])) for order, name in fitting]
    first = choices[0]
    if not features and any(
        other[2:] != first[2:] or not np.array_equal(_choices(tables[other.features]), _choices(tables[first.features]))
        for other in choices
    ):
        raise AmbiguousTableError(
            f"{source} does not name its features or its rules, and its values fit several readings. "
            "See build_state() in the agent that wrote it, and choose one:",
            choices,
        )
    notes = [f"Features read as {', '.join(first.features)}.", f"It is judged by {first.rules} rules."]
    return Settled(tables[first.features], first.rules, notes)


def _can_be(feature: str, column: Sequence[Any]) -> bool:
    if feature == DEADLINE:
        return all(type(value) is int for value in column)
    allowed = {(type(value), value) for value in FEATURE_VALUES.get(feature, ())}
    return {(type(value), value) for value in column} <= allowed


def _possible_orders(entries: Entries, source: object, features: Sequence[str] | None) -> list[Order]:
    columns = list(zip(*entries, strict=True))
    if features:
        if len(features) != len(columns) or not all(map(_can_be, features, columns)):
            example = ", ".join(map(str, next(iter(entries))))
            raise SmartcabError(
                f"The order {','.join(map(str, features))} does not fit the keys of {source}, such as ({example})."
            )
        return [tuple(features)]
    options = [[name for name in (*FEATURE_VALUES, DEADLINE) if _can_be(name, column)] for column in columns]
    orders = [order for order in itertools.product(*options) if len(set(order)) == len(order)]
    if not orders:
        raise SmartcabError(f"The keys of {source} fit no choice of {', '.join(FEATURE_VALUES)} and {DEADLINE}.")
    # Most approaches are empty, so a column of moves with no None in it is the waypoint.
    return [order for order in orders if "waypoint" in order] or orders


def _table(features: Sequence[str], entries: Entries) -> QTable:
    # A cab that is already late counts as having no ticks left; its rows say nothing about a trip in time.
    kept = {key: values for key, values in entries.items() if min(key) >= 0}
    values = np.array(list(kept.values())).reshape(-1, len(Action))
    return fill_table(features, list(kept), values, np.ones(values.shape, np.int64))  # it counts no visits


def _choices(table: QTable) -> np.ndarray:
    values = table.by_state()[0]
    return values == values.max(axis=2, keepdims=True)


def _support(table: QTable, rulebook: Rulebook) -> float:
    """The log-likelihood of the Q-values' signs: an action that is always punished should be negative."""
    punished = np.zeros(table.values.shape)
    np.add.at(punished, table.rows, np.tile(rulebook.rewards < 0, (table.layers, 1, 1)))
    share = punished / np.bincount(table.rows.ravel())[:, None]
    chance_negative = np.select([share == 0, share == 1], [_STRAY_SIGNS, 1 - _STRAY_SIGNS], 0.5)
    values = table.values
    return float(((values < 0) * np.log(chance_negative) + (values > 0) * np.log(1 - chance_negative)).sum())

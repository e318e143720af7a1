"""The original's Q-tables, `sim_*.txt`. They do not name their features."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...agents import Action, Light, QTable
from ...agents.learning.features import DEADLINE
from ...agents.rulebook import Rulebook
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from .q_rows import LONGEST_DEADLINE, fill_table, stored_rows

_BANNER = "/" + "-" * 41 + "\n| State-action rewards from Q-Learning\n\\" + "-" * 41 + "\n\n"
_ACTION_LINE = re.compile(r"--\s*(\w+)\s*:\s*(\S*)")
_KEY_PART = re.compile(r"(?<![a-z\d])-?\d{1,9}(?!\d)|\d+|[a-z]+")
_WORDS: dict[str, Any] = {str(word): word for word in (*Action, *Light)}

# An order of features is taken only if it explains the Q-values' signs this many times better than any other.
_DECISIVE_ODDS = 10_000
_STRAY_SIGNS = 0.05

Key = tuple[Any, ...]


def original_table_text(q_table: QTable) -> str:
    blocks = []
    for key, values, _ in stored_rows(q_table)[1]:
        named = tuple(part if type(part) is int else None if part is Action.NONE else str(part) for part in key)
        # Two decimals, as the original has; more where rounding would tie the best action with another.
        best = values.count(max(values))
        decimals = next(
            (n for n in range(2, 17) if [round(v, n) for v in values].count(round(max(values), n)) == best), 17
        )
        lines = [f" -- {str(action) if action else None} : {values[action]:.{decimals}f}\n" for action in Action]
        blocks.append(f"{named}\n{''.join(lines)}\n")
    return _BANNER + "".join(blocks)


def is_original_table(text: str) -> bool:
    return "state-action rewards" in text[:2000].lower() or bool(re.search(r"^\s*--\s*\w+\s*:", text[:2000], re.M))


def read_original_table(
    text: str, source: object, rulebook: Rulebook, features: Sequence[str] | None
) -> tuple[QTable, str]:
    """The table, and a sentence that says in which order its features were read, and why."""
    entries = _parse(text, source)
    columns = list(zip(*entries, strict=True))
    if features:
        if len(features) != len(columns) or not all(map(_can_be, features, columns)):
            example = ", ".join(map(str, next(iter(entries))))
            raise SmartcabError(
                f"--features {','.join(features)} does not fit the keys of {source}, such as ({example})."
            )
        return _table(features, entries), f"Features, as given: {', '.join(features)}."

    tables = {order: _table(order, entries) for order in _possible_orders(columns, source)}
    support = {order: _support(table, rulebook) for order, table in tables.items()}
    contenders = [o for o in tables if support[o] > max(support.values()) - math.log(_DECISIVE_ODDS)]
    order = contenders[0]
    if any(not np.array_equal(_choices(tables[other]), _choices(tables[order])) for other in contenders):
        options = "\n".join(f"  --features {','.join(contender)}" for contender in contenders)
        raise SmartcabError(
            f"{source} does not name its features, its values do not settle their order, and the order changes "
            f"the answer. See build_state() in the agent that wrote it, and pass one of:\n{options}"
        )
    if len(tables) == 1:
        reason = "the only order that fits the keys"
    elif len(contenders) == 1:
        reason = "the only order that fits which actions were punished; --features overrides it"
    else:
        reason = "other orders fit too, and give the same policy"
    return tables[order], f"Features read as {', '.join(order)}: {reason}."


def _parse(text: str, source: object) -> dict[Key, list[float]]:
    blocks: list[tuple[int, str, dict[Any, float]]] = []
    for number, line in enumerate(text.lower().splitlines(), 1):
        line = line.strip()
        if match := _ACTION_LINE.fullmatch(line):
            name, value = match.groups()
            cut_off = not text[-1].isspace() and number == text.count("\n") + 1 and not re.search(r"\.\d\d", value)
            if not blocks or name.upper() not in Action.__members__ or _WORDS[name] in blocks[-1][2]:
                raise SmartcabError(f"{source}, line {number}: {line[:60]!r} is not a further action of a state.")
            if cut_off or not re.fullmatch(r"[-+]?\d{1,15}(\.\d+)?(e-\d+)?", value):
                raise SmartcabError(f"{source}, line {number}: {value[:30]!r} is cut off, or is not a number.")
            blocks[-1][2][_WORDS[name]] = float(value)
        elif line and line[0] not in "/|\\":
            if len(blocks) == 1 and not blocks[0][2]:
                blocks.clear()  # that was a title
            blocks.append((number, line, {}))
    if not blocks:
        raise SmartcabError(f"{source} has a header and no states.")

    entries: dict[Key, list[float]] = {}
    for number, line, values in blocks:
        place = f"{source}, line {number}"
        if len(values) < len(Action):
            raise SmartcabError(f"{place}: this state has {len(values)} of its 4 actions. The file may be cut off.")
        key = _parse_key(line, place)
        if key in entries or len(key) != len(next(iter(entries), key)):
            raise SmartcabError(
                f"{place}: this state is there twice, or has another number of features than the first."
            )
        entries[key] = [values[action] for action in Action]
    return entries


def _parse_key(line: str, place: str) -> Key:
    key = []
    for part in _KEY_PART.findall(line.replace("u'", "'")):
        if part in _WORDS:
            key.append(_WORDS[part])
        elif part[-1].isdigit() and len(part) < 10 and int(part) <= LONGEST_DEADLINE:
            key.append(int(part))
        else:
            raise SmartcabError(f"{place}: {part[:30]!r} is not a move, None, red, green or a deadline.")
    if not 0 < len(key) <= len(FEATURE_VALUES) + 1:
        raise SmartcabError(f"{place}: a state has 1 to 6 features, not {len(key)}.")
    return tuple(key)


def _can_be(feature: str, column: Sequence[Any]) -> bool:
    if feature == DEADLINE:
        return all(type(value) is int for value in column)
    allowed = {(type(value), value) for value in FEATURE_VALUES.get(feature, ())}
    return {(type(value), value) for value in column} <= allowed


def _possible_orders(columns: list[Any], source: object) -> list[tuple[str, ...]]:
    options = [[name for name in (*FEATURE_VALUES, DEADLINE) if _can_be(name, column)] for column in columns]
    orders = [order for order in itertools.product(*options) if len(set(order)) == len(order)]
    if not orders:
        raise SmartcabError(f"The keys of {source} fit no choice of {', '.join(FEATURE_VALUES)} and {DEADLINE}.")
    # Most approaches are empty, so a column of moves with no None in it is the waypoint.
    return [order for order in orders if "waypoint" in order] or orders


def _table(features: Sequence[str], entries: dict[Key, list[float]]) -> QTable:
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

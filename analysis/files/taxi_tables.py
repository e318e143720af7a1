"""A taxi's bare Q-table, as people save it from NumPy, pandas, `json` or a spreadsheet."""

import csv
import json
import re
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine.errors import SmartcabError
from ...model.taxi_world import ACTION_NAMES, STATE_COUNT, STATE_SHAPE
from ..text.words import count
from .kinds import NPY_MARK
from .sheets import plain_numbers
from .storage import first_bytes, read_text

ACTION_COUNT = len(ACTION_NAMES)
SHAPE = (STATE_COUNT, ACTION_COUNT)

_EXPECTED = f"a taxi's Q-table has {STATE_COUNT} states of {ACTION_COUNT} actions"
_LARGEST_TEXT = 5 * 1024**2
_OTHER_NAMES = ("down", "up", "right", "left", "pick", "drop")
_ACTIONS = {
    name.replace(" ", ""): action for names in (ACTION_NAMES, _OTHER_NAMES) for action, name in enumerate(names)
}

Values = NDArray[np.float64]


def read_taxi_table(path: Path) -> tuple[Values, list[str]]:
    """The values by [state, action], and what was assumed in reading them."""
    notes: list[str] = []
    try:
        if path.is_file() and first_bytes(path).startswith(NPY_MARK):
            values = _from_npy(path)
        elif len(text := read_text(path)) > _LARGEST_TEXT:
            raise ValueError(f"it is far too long: {_EXPECTED}")
        elif text.lstrip().startswith(("[", "{")):
            values = _from_json(text, notes)
        else:
            values = _from_csv(text)
        return _by_state(values, notes), notes
    except SmartcabError:
        raise
    except (ValueError, TypeError, OverflowError, RecursionError, csv.Error) as error:
        raise SmartcabError(f"{path} cannot be read as a taxi's Q-table: {str(error).rstrip('.')}.") from None


def _by_state(values: NDArray[Any], notes: list[str]) -> Values:
    if values.shape == SHAPE[::-1]:
        notes.append("The table has a row for each action, and a column for each state.")
        values = values.T
    if values.shape not in (SHAPE, (*STATE_SHAPE, ACTION_COUNT)):
        raise ValueError(f"it has {' x '.join(map(str, values.shape or (1,)))} values, and {_EXPECTED}")
    values = np.array(values, float).reshape(SHAPE)
    if len(bad := np.argwhere(~np.isfinite(values))):
        raise ValueError(f"the value of state {bad[0, 0]}, {ACTION_NAMES[bad[0, 1]]}, is not a finite number")
    return values


def _from_npy(path: Path) -> NDArray[Any]:
    try:
        # Mapped, so that a header cannot make us allocate more than the file holds.
        values = np.load(path, allow_pickle=False, mmap_mode="r")
    except Exception as error:  # NumPy's reader of headers raises several kinds
        if "Python objects" in str(error):
            raise ValueError(
                "it holds pickled objects, which are never loaded, as that could run code. Save an array of numbers"
            ) from None
        raise ValueError(f"it is damaged or cut off ({error})") from None
    if values.dtype.kind not in "iuf":
        raise ValueError(f"it holds {values.dtype} values, not real numbers")
    return values


def _from_json(text: str, notes: list[str]) -> NDArray[Any]:
    try:
        table = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is damaged or cut off ({error})") from None
    if isinstance(table, dict) and not any(key.isdecimal() or _action(key) is not None for key in table):
        inside = [value for value in table.values() if isinstance(value, list | dict)]  # as in {"q_table": ...}
        if len(inside) != 1:
            raise ValueError("its keys are not the numbers of states")
        table = inside[0]
    if isinstance(table, list):
        rows = [_by_action(row) for row in table]
    elif len(table) == ACTION_COUNT and all(len(column) > ACTION_COUNT for column in table.values()):
        columns = _by_action(table)  # as pandas writes it
        rows = list(zip(*(_by_number(column, 0, notes) for column in columns), strict=True))
    else:
        rows = _by_number({state: _by_action(row) for state, row in table.items()}, [0] * ACTION_COUNT, notes)
    cells = np.array(rows, object)
    if not all(type(cell) in (int, float) for cell in cells.flat):
        raise ValueError("its rows differ in length, or hold something other than numbers")
    return cells


def _by_action(row: Any) -> Any:
    if not isinstance(row, dict):
        return row
    places = _action_places(list(row))
    if places is None:
        raise ValueError(f"{', '.join(row)[:80]!r} are not the actions {', '.join(ACTION_NAMES)}")
    values = list(row.values())
    return [values[place] for place in places]


def _by_number(rows: Any, blank: Any, notes: list[str]) -> list[Any]:
    """A dict holds only the states that were met."""
    if not isinstance(rows, dict):
        return rows
    states = [str(state) for state in range(STATE_COUNT)]
    if strays := rows.keys() - set(states):
        raise ValueError(f"{min(strays)[:30]!r} is not a state from 0 to {STATE_COUNT - 1}")
    note = f"It leaves out {count(STATE_COUNT - len(rows), 'state')}, whose values count as 0."
    if len(rows) < STATE_COUNT and note not in notes:
        notes.append(note)
    return [rows.get(state, blank) for state in states]


def _action(name: str) -> int | None:
    """From `south`, `Move South`, `q_pickup` and the like."""
    return _ACTIONS.get(re.sub(r"^(q|move|go|action)|passenger$", "", re.sub(r"[^a-z]", "", name.lower())))


def _action_places(names: list[str]) -> list[int] | None:
    """Where each action stands among these names, which may be its own or end in its number. None if any is missing."""
    numbered = [re.fullmatch(r"[^\d.,-]*(\d)\W*", name) for name in names]
    digits = [int(match[1]) if match else None for match in numbered]
    for labels, first in ((list(map(_action, names)), 0), (digits, 0), (digits, 1)):
        wanted = range(first, first + ACTION_COUNT)
        if sorted(label for label in labels if label is not None) == list(wanted):
            return [labels.index(label) for label in wanted]
    return None


def _from_csv(text: str) -> Values:
    lines, cells = _cells(text)
    numbers = plain_numbers(pd.Series(cells.ravel())).reshape(cells.shape)
    if cells.shape[1] >= STATE_COUNT:  # a row for each action
        cells, numbers = cells.T, numbers.T
        lines = [f"column {number}" for number in range(1, len(cells) + 1)]
    # The values start below any title and header. A header can be numbers too: pandas writes 0 to 5.
    start = int((np.isfinite(numbers).sum(axis=1) > ACTION_COUNT / 2).argmax())
    header = [f"{number:g}" for number in numbers[start]]
    if _action_places(header):
        start += 1
    else:
        header = list(cells[start - 1]) if start else []
    lines, cells, numbers = lines[start:], cells[start:], numbers[start:]

    places = _action_places(header)
    others = [place for place, column in enumerate(numbers.T) if np.isfinite(column).sum() > len(column) / 2]
    states = next((place for place in others if place not in (places or ()) and _counts(numbers[:, place])), None)
    if places is None:
        if sum(map(bool, header)) >= ACTION_COUNT:
            raise ValueError(f"its header does not name the actions {', '.join(ACTION_NAMES)}, or 0 to 5")
        places = [place for place in others if place != states]
    if len(missing := np.argwhere(~np.isfinite(numbers[:, places]))):
        row, column = missing[0]
        cell = cells[row, places[column]]
        raise ValueError(f"{lines[row]} " + (f"has {cell[:30]!r} for a number" if cell else "lacks a value"))
    rows = slice(None) if states is None else numbers[:, states].argsort()
    return numbers[rows][:, places]


def _cells(text: str) -> tuple[list[str], NDArray[Any]]:
    """The lines that are not empty, by name, and their cells."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;|"')}
    for separator in ";\t|, ":
        readers = (csv.reader([line], delimiter=separator, skipinitialspace=True) for line in lines.values())
        rows = [[cell.strip() for cell in next(reader)] for reader in readers]
        widths = [len(row) for row in rows] or [0]
        if statistics.median_high(widths) >= ACTION_COUNT and max(widths) * len(rows) <= _LARGEST_TEXT:
            return [f"line {number}" for number in lines], np.array(
                [row + [""] * (max(widths) - len(row)) for row in rows], object
            )
    raise ValueError(f"it has no rows of {ACTION_COUNT} numbers, and {_EXPECTED}")


def _counts(column: Values) -> bool:
    """Whether it numbers the states, from 0 or from 1, in any order."""
    ordered = np.sort(column)
    return bool(len(ordered) > ACTION_COUNT and ordered[0] in (0, 1) and (np.diff(ordered) == 1).all())

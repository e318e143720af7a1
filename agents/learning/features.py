"""State features: which situations a Q-table tells apart."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import SmartcabError
from ..state import FEATURE_VALUES, STATES, DeadlineNotSensed, State
from ..tabulation import ask

DEADLINE = "deadline"

Feature = str | Callable[[State], Hashable]
Codes = NDArray[np.int64]  # by [ticks left, state]; one layer where the ticks left make no difference


def _numbered(values: Iterable[Hashable]) -> Codes:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values]).reshape(-1, len(STATES))


_SENSES = {name: _numbered(getattr(state, name) for state in STATES) for name in FEATURE_VALUES}


def feature_name(feature: Feature) -> str:
    return feature if isinstance(feature, str) else f"{getattr(feature, '__name__', 'function')}()"


def feature_codes(feature: Feature, longest_deadline: int) -> Codes:
    """A number for each value that the feature takes."""
    deadlines = range(longest_deadline + 1)
    if feature == DEADLINE:
        return np.repeat(deadlines, len(STATES)).reshape(-1, len(STATES))
    if isinstance(feature, str):
        if feature not in _SENSES:
            raise SmartcabError(f"Unknown feature {feature!r}: choose from {', '.join(_SENSES)}, {DEADLINE}.")
        return _SENSES[feature]
    try:
        return _numbered(ask(feature, [(state,) for state in STATES], Hashable))
    except DeadlineNotSensed:
        return _numbered(
            ask(feature, [(state.with_deadline(ticks),) for ticks in deadlines for state in STATES], Hashable)
        )


def assign_rows(features: Sequence[Codes]) -> Codes:
    """One row for the situations that agree on every feature, numbered in order of first appearance."""
    rows = np.zeros((1, len(STATES)), np.int64)
    for codes in features:
        rows = rows * (codes.max() + 1) + codes
        if rows.max() > 2**31:
            rows = _renumbered(rows)
    return _renumbered(rows)


def _renumbered(keys: Codes) -> Codes:
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[kinds].reshape(keys.shape)


def yes_no_questions(features: Sequence[Feature], rows: Codes) -> NDArray[np.float32]:
    """For each row of a Q-table, all that a tree may ask of it.

    That is: whether a feature has a given value or, if it has four, one of two; and how many ticks are left.
    """
    examples = np.unique(rows, return_index=True)[1]
    answers = []
    for feature in features:
        codes = np.broadcast_to(feature_codes(feature, len(rows) - 1), rows.shape).flat[examples]
        values = range(codes.max() + 1)
        pairs = [(0, value) for value in values[1:]] if len(values) == 4 else []  # the rest are their opposites
        answers += [codes] if feature == DEADLINE else [np.isin(codes, asked) for asked in (*values, *pairs)]
    return np.column_stack(answers).astype(np.float32, order="C")

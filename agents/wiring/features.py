"""State features: which states a Q-table tells apart."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import SmartcabError
from ..state import FEATURE_VALUES, STATES, State
from .questions import ask

DEADLINE = "deadline"

Feature = str | Callable[[State], Hashable]

_BY_STATE = {name: [getattr(state, name) for state in STATES] for name in FEATURE_VALUES}


def feature_name(feature: Feature) -> str:
    return feature if isinstance(feature, str) else f"{getattr(feature, '__name__', 'function')}()"


def group_states(features: Sequence[Feature]) -> NDArray[np.int64]:
    """For each state, the number of its group: the states that agree with it on every feature."""
    columns = [_values_of(feature) for feature in features] or [[None] * len(STATES)]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in zip(*columns, strict=True)], np.int64)


def yes_no_questions(features: Sequence[Feature], groups: NDArray[np.int64], layers: int) -> NDArray[np.float32]:
    """For each row of a Q-table, all that a tree may ask of it.

    That is: whether a feature has a given value or, if it has four, one of two; and the ticks left.
    """
    examples = np.unique(groups, return_index=True)[1]
    answers = [np.zeros(len(examples), bool)]
    for feature in features:
        if feature != DEADLINE:
            codes = group_states([feature])[examples]
            values = range(codes.max() + 1)
            pairs = (
                [(0, value) for value in values[1:]] if len(values) == 4 else []
            )  # the other pairs are their opposites
            answers += [np.isin(codes, asked) for asked in (*values, *pairs)]
    ticks_left = np.repeat(np.arange(layers), len(examples))
    return np.column_stack([np.tile(np.transpose(answers), (layers, 1)), ticks_left]).astype(np.float32, order="C")


def _values_of(feature: Feature) -> Sequence[Hashable]:
    if callable(feature):
        return ask(feature, [(state,) for state in STATES], Hashable)
    if feature not in _BY_STATE:
        raise SmartcabError(f"Unknown feature {feature!r}: choose from {', '.join(_BY_STATE)}, {DEADLINE}.")
    return _BY_STATE[feature]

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


def _values_of(feature: Feature) -> Sequence[Hashable]:
    if callable(feature):
        return ask(feature, [(state,) for state in STATES], Hashable)
    if feature not in _BY_STATE:
        raise SmartcabError(f"Unknown feature {feature!r}: choose from {', '.join(_BY_STATE)}, {DEADLINE}.")
    return _BY_STATE[feature]

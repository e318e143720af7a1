"""What a cab and its learner know besides the Q-table: the attributes that a user's class keeps on `self`."""

import contextlib
import copy
from typing import Any

from ..agents import Smartcab
from ..engine.compiler.objects import Transparent
from ..model import SmartcabModel

# These tie a cab or a learner to its own model.
_TIES = {"model", "unique_id", "pos", "_streets", "_city", "_trip", "rulebook", *Smartcab.PARTS}
_PRIVATE_TIES = ("_BaseCab__", "_BaseLearner__", "_mesa")


def copy_memories(trained: SmartcabModel, other: SmartcabModel) -> None:
    """Give the other model's cab and learner deep copies, so that nothing they do can reach the trained ones."""
    memo = _counterparts(trained, other)
    _copy_attributes(trained.cab.learner, other.cab.learner, memo)
    if _copy_attributes(trained.cab, other.cab, memo):
        other.cab.start_trial()  # or it would remember the trip that the trained cab is on


def _copy_attributes(source: Any, target: Any, memo: dict[int, Any]) -> bool:
    """Returns whether there were any. An object of another class would not know what they mean."""
    if not isinstance(target, type(source)):
        return False
    own = {
        name: value
        for name, value in vars(source).items()
        if name not in _TIES and not name.startswith(_PRIVATE_TIES) and not isinstance(value, Transparent)
    }
    for name, value in own.items():
        attempt = dict(memo)  # a copy that fails leaves half-made objects in it
        with contextlib.suppress(TypeError, copy.Error):  # such as an open file: the target keeps its own
            setattr(target, name, copy.deepcopy(value, attempt))
            memo |= attempt
    return bool(own)


def _counterparts(trained: SmartcabModel, other: SmartcabModel) -> dict[int, Any]:
    """A memo for `deepcopy`, which turns a reference to a part of one model into the same part of the other."""

    def parts(model: SmartcabModel) -> list[Any]:
        cab, table = model.cab, model.cab.q_table
        world = [model, model.settings, model.random, model.rng, model.lights, model.dummies, cab._streets, cab._city]
        return [*world, cab, cab.rules, cab.rulebook, cab.planner, cab.learner, table, table.values, table.visits]

    pairs = [
        *zip(parts(trained), parts(other), strict=True),
        *zip(trained._lights, other._lights, strict=False),
        *zip(trained._dummies, other._dummies, strict=False),
    ]
    # A property may give a new object, whose id must not be used again while the memo is: so it holds the pairs.
    return {id(old): new for old, new in pairs} | {id(pairs): pairs}

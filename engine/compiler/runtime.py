"""What translated code calls."""

import math  # noqa: F401
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from ..jit import inlined
from ..struct_types import struct_at  # noqa: F401
from .datatypes import LARGEST_INT  # noqa: F401

MOST_TURNS = 100_000_000  # of one loop: compiled code cannot be interrupted
LARGEST_SUBSET = 8


class GaveUp(Exception):
    pass


@inlined
def give_up_if(test: bool, world: Any, site: int) -> None:
    if test:
        world.site = site
        raise GaveUp


@inlined
def position(index: int, length: int, world: Any, site: int, when: bool) -> int:
    if np.uint64(index) < np.uint64(length):
        return index
    inside = -length <= index < 0
    give_up_if(when and not inside, world, site)
    return index + length if inside else 0


@intrinsic
def stand_alone(_: Any, world: Any) -> Any:
    """Never inline the calling function, so that its loop has all of the processor's registers to itself.

    LLVM also learns that its `world` can be read, and so moves the loads of its fields out of the loop.
    """

    def mark(context: Any, builder: Any, *_: Any) -> Any:
        function = builder.function
        function.attributes.discard("alwaysinline")
        function.attributes.add("noinline")
        for parameter in function.args:
            if parameter.name == "arg.world":
                parameter.attributes.dereferenceable, parameter.attributes.align = world.size, 8
        return context.get_dummy_value()

    return numba.none(world), mark


@intrinsic
def count_members(_: Any, subset: Any) -> Any:
    return subset(subset), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def first_member(_: Any, subset: Any) -> Any:
    return subset(subset), lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit)


_MEMBERS = np.array(
    [
        np.resize([place for place in range(LARGEST_SUBSET) if subset >> place & 1] or [0], LARGEST_SUBSET)
        for subset in range(1 << LARGEST_SUBSET)
    ],
    np.uint8,
)


@inlined
def member(index: int, subset: int, world: Any, site: int, when: bool) -> int:
    """The place of a subset's item among all the items."""
    return np.int64(_MEMBERS[np.uint64(subset), np.uint64(position(index, count_members(subset), world, site, when))])  # pyright: ignore

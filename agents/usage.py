"""Whether any of the user's code uses a method or an attribute, as far as its names tell."""

import dis
import functools
import inspect
import itertools
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from ..engine.compiler.sources import code_within
from .mistakes import is_users

_READS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")


def is_used(name: str, holder: Any, others: Iterable[Any]) -> bool:
    """By the holder's own code, or by that of the others. Each is a class or an object."""
    if any(name in names for each in _functions_of(holder) for names in _names_in(each.__code__)):
        return True
    # In another class, `self.name` is that class's own.
    return any(name in _names_in(each.__code__)[1] for other in others for each in _functions_of(other))


def _functions_of(holder: Any) -> Iterator[FunctionType]:
    """Those that the user wrote: its methods and properties, and the helper functions that they name."""
    places = holder.__mro__ if isinstance(holder, type) else (holder, *type(holder).__mro__)
    waiting, seen = [member for place in places for member in vars(place).values()], set()
    while waiting:
        member = waiting.pop()
        if isinstance(member, property):
            waiting += [member.fget, member.fset]
        elif isinstance(member, functools.cached_property | functools.partial | functools.partialmethod):
            waiting.append(member.func)
        elif is_users(member) and (function := getattr(member, "__func__", member)) not in seen:
            seen.add(function)
            yield function
            named = (name for code in code_within(function.__code__) for name in code.co_names)
            waiting += [inspect.unwrap(function), *map(function.__globals__.get, named)]


@functools.lru_cache(256)
def _names_in(code: CodeType) -> tuple[set[str], set[str]]:
    """What it reads of `self`; and what it reads of anything else, or spells as a string, as in `do("reset")`."""
    of_self, of_others = [], []
    for inner in code_within(code):
        of_others += [constant for constant in inner.co_consts if isinstance(constant, str)]
        for before, step in itertools.pairwise(dis.get_instructions(inner)):
            if step.opname in _READS:
                on_self = before.argrepr.rpartition(", ")[2] == "self" and step.opname != "LOAD_SUPER_ATTR"
                (of_self if on_self else of_others).append(step.argval)
    if "super" in code.co_names and code.co_name in of_others:
        of_others.remove(code.co_name)  # passing a call on to `super()` does not make one
    return set(of_self), set(of_others)

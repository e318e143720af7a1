"""Errors that point at the user's own line."""

import contextlib
import inspect
from collections.abc import Sequence
from types import FunctionType, MethodType
from typing import Any

from ..engine.compiler.sources import is_library
from ..engine.errors import SmartcabError


class Mistake(SmartcabError):
    """Its message begins with a file and a line."""

    names_its_place = True


def place_of(thing: Any) -> str:
    """Where a function or a class was written, as the start of a message; or nothing."""
    if code := getattr(inspect.unwrap(thing), "__code__", None):
        return f"{code.co_filename}, line {code.co_firstlineno}: "
    with contextlib.suppress(OSError, TypeError):
        return f"{inspect.getfile(thing)}, line {inspect.getsourcelines(thing)[1]}: "
    written = (member for member in getattr(thing, "__dict__", {}).values() if inspect.isfunction(member))
    return next((place_of(each) for each in written if each.__code__.co_filename != "<string>"), "")


def mistake_in(thing: Any, complaint: str) -> SmartcabError:
    """The complaint follows the name of the function or the class."""
    place = place_of(thing)
    return (Mistake if place else SmartcabError)(f"{place}{name_of(thing)} {complaint}.")


def name_of(thing: Any) -> str:
    return getattr(thing, "__qualname__", str(thing)).rpartition("<locals>.")[2]


def is_users(method: Any) -> bool:
    function = method.__func__ if type(method) in (MethodType, staticmethod, classmethod) else method
    return type(function) is FunctionType and not is_library(function)


def wrong_answer(what: str, allowed: Sequence[Any], given: Any, *suspects: Any) -> SmartcabError:
    """Of a value that a verb was given. It may have come from one of the suspects, which has returned by now."""
    names = ", ".join(f"Action.{each.name}" if hasattr(each, "name") else str(each) for each in allowed)
    message = f"{what} must be one of {names}, not {given!r}."
    suspect = next(filter(is_users, suspects), None)
    return Mistake(f"{place_of(suspect)}{message} See {name_of(suspect)}.") if suspect else SmartcabError(message)

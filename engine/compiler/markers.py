"""How classes and methods tell the compiler about themselves."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

dropped: set[Callable[..., Any]] = set()
left_to_python: set[Callable[..., Any]] = set()


class Assignments:
    """Counts the assignments that may outdate a translation or a table."""

    count = 0
    names: ClassVar[set[str]] = {"__class__"}
    _latest: ClassVar[dict[str, int]] = {}

    def note(self, name: str = "") -> None:
        self.count = self._latest[name] = self.count + 1

    def names_since(self, count: int) -> set[str]:
        return {name for name, latest in list(self._latest.items()) if latest > count}


assignments = Assignments()


class Compilable:
    """Compiled code may use such an object, because it reports when it is given another method or part."""

    def __setattr__(self, name: str, value: Any) -> None:
        outdates = name in assignments.names and (value is None or vars(self).get(name) is not value)
        object.__setattr__(self, name, value)
        if outdates:
            assignments.note(name)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        assignments.note()


def python_only(function: Function) -> Function:
    """Compiled code skips it: it keeps up something that only Python looks at."""
    dropped.add(function)
    return function


def falls_back(function: Function) -> Function:
    """For a rare case. Compiled code that comes to it undoes its work, and Python does it again."""
    left_to_python.add(function)
    return function

"""Writing the lines of one translated function: a line for each operation, in Python's order."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

from . import datatypes
from .datatypes import ANY, Scalar, Tuple, Value
from .sources import Obstacle, Uncompilable

if TYPE_CHECKING:
    from .translation import Translation


class Site(NamedTuple):
    """Where compiled code may give up."""

    obstacle: Obstacle
    error: Exception | None  # what Python would raise there, where that is certain


class NeverReturns(Exception):
    """The code just written always gives up, so what follows it is not translated."""


class Writer:
    def __init__(self, translation: "Translation", function: FunctionType, owner: type, number: int) -> None:
        self.translation, self.function, self.owner = translation, function, owner
        self.name = f"f{number}_{function.__name__.strip('<>_')}"
        self.line = function.__code__.co_firstlineno

    def start(self) -> None:
        self.lines: list[str] = []
        self.sites: list[Site] = []
        self.takes_when = False  # it calls a primitive that does
        self._temporaries = itertools.count()

    @property
    def place(self) -> Obstacle:
        code = self.function.__code__
        return Obstacle(code.co_filename, self.line, code.co_qualname.rpartition("<locals>.")[2], self.owner)

    def variable(self, name: str | None = None) -> str:
        """Named after the function, so that its lines can stand within another's."""
        return f"{self.name}_{next(self._temporaries) if name is None else name}"

    def let(self, code: str, datatype: Any) -> Value:
        """Evaluate it here."""
        self.lines.append(f"{(name := self.variable())} = {code}")
        return Value(name, datatype)

    def held_as(self, value: Value, wanted: Any = None) -> str:
        """Its code, converted so that Numba sees one type wherever the wanted type is."""
        wanted = wanted or value.type
        if isinstance(wanted, Scalar):
            return f"{'float' if wanted.is_float else 'int'}({value.code})"
        if isinstance(wanted, Tuple):
            items = map(self.held_as, datatypes.unpacked(value), wanted.items)
            return f"({''.join(f'{item}, ' for item in items)})"
        return value.code

    @contextlib.contextmanager
    def aside(self) -> Iterator[list[str]]:
        """Collect the lines of a block."""
        outer, self.lines = self.lines, []
        try:
            yield self.lines
        finally:
            self.lines = outer

    def block(self, header: str, lines: list[str]) -> None:
        self.lines += [f"{header}:", *(f"    {line}" for line in lines or ["pass"])]

    def choice(self, test: Value, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
        """A branch that cannot be taken is not translated."""
        if test.constant is not ANY:
            return if_true() if test.constant else if_false()
        branches: list[tuple[list[str], Value | None]] = []
        for branch in (if_true, if_false):
            with self.aside() as lines:
                try:
                    branches.append((lines, branch()))
                except NeverReturns:
                    branches.append((lines, None))
        either = Value(self.variable(), datatypes.join_all(value.type for _, value in branches if value))
        for header, (lines, value) in zip((f"if {test.code}", "else"), branches, strict=True):
            self.block(
                header, [*lines, f"{either.code} = {self.held_as(value, either.type)}" if value else "raise GaveUp"]
            )
        if not any(value for _, value in branches):
            raise NeverReturns
        return either

    @property
    def when(self) -> str:
        """The flag under which this code takes effect."""
        return "when" if self.translation.predicated else "True"

    def effect(self, takes_when: bool = False) -> None:
        if self.translation.predicated and not takes_when:
            raise Uncompilable("has an effect that cannot be switched off")
        self.takes_when |= takes_when

    def site(self, cause: str, error: Exception | None = None) -> int:
        self.sites.append(Site(self.place._replace(cause=cause), error))
        return self.translation.number_for(self.sites[-1])

    def give_up_if(self, test: str, cause: str, error: Exception | None = None) -> None:
        """Where Numba would part from Python."""
        self.effect()
        self.lines.append(f"give_up_if({test}, world, {self.site(cause, error)})")

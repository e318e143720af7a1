"""Stand-ins for what a cab may look at besides its state: chance, which is explored, and all else, which is not."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

_MOST_BRANCHES = 2000  # of one decision


class CannotAsk(BaseException):
    """Its text follows "what it does depends on". It is no Exception, so that a user's `except` lets it pass."""


class Unknown:
    """It can be stored and calculated with, as a counter is. To decide anything by it is refused."""

    def __init__(self, what: str) -> None:
        self._what = what

    def _refuse(self, *_: Any) -> NoReturn:
        raise CannotAsk(self._what)

    def _result(self, *_: Any) -> "Unknown":
        return Unknown(self._what)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _result
    __bool__ = __index__ = __float__ = __len__ = __iter__ = __getitem__ = __call__ = __contains__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __mod__ = __floordiv__ = _refuse  # pyright: ignore

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self._refuse()


class Tally(Unknown):
    """A counter or a log that the decision adds to and never reads."""

    def _ignore(self, *_: Any) -> None:
        pass

    def _part(self, *_: Any) -> "Tally":
        return self

    __setitem__ = _ignore
    __getitem__ = __call__ = __getattr__ = _part  # pyright: ignore[reportAssignmentType]
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __or__ = __and__ = __xor__ = _part  # pyright: ignore


class UnknownModel(Unknown):
    """It has only the attributes that it is given, and keeps nothing that is set on it."""

    def __init__(self, **known: Any) -> None:
        vars(self).update(known, _what="the running model")

    def __setattr__(self, name: str, value: Any) -> None:
        pass


class EveryDraw(Unknown):
    """In place of `self.random`. `outcomes` calls a function once for each way that its draws can fall."""

    def __init__(self) -> None:
        super().__init__("a kind of random number that cannot be listed")
        self._path: list[list[int]] = []  # for each draw so far: the option taken, and how many there are
        self._depth = 0

    def __deepcopy__(self, memo: Any) -> "EveryDraw":
        return self

    def outcomes(self, function: Callable[[], Any]) -> Iterator[Any]:
        path = self._path = []
        for _ in range(_MOST_BRANCHES):
            self._depth = 0
            yield function()
            while path and path[-1][0] == path[-1][1] - 1:
                path.pop()
            if not path:
                return
            path[-1][0] += 1
        raise CannotAsk("more random draws than can be listed")

    def choice(self, options: Sequence[Any]) -> Any:
        if self._depth == len(self._path):
            self._path.append([0, len(options)])
        self._depth += 1
        return options[self._path[self._depth - 1][0]]

    def randrange(self, *bounds: int) -> int:
        return self.choice(range(*bounds))

    def randint(self, least: int, most: int) -> int:
        return self.randrange(least, most + 1)

    def random(self) -> "Fraction":
        return Fraction(self, 0.0, 1.0)

    def uniform(self, a: float, b: float) -> "Fraction | float":
        return a if a == b else Fraction(self, min(a, b), max(a, b))


class Fraction(Unknown):
    """A random number between two bounds, of which only its comparisons so far are settled."""

    def __init__(self, draws: EveryDraw, low: float, high: float) -> None:
        self._what, self._draws, self._low, self._high = "arithmetic on a random number", draws, low, high

    def __lt__(self, bound: float) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self._low < bound < self._high:
            self._low, self._high = self._draws.choice([(self._low, bound), (bound, self._high)])
        return self._high <= bound

    def __gt__(self, bound: float) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return not self < bound

    __le__, __ge__ = __lt__, __gt__  # pyright: ignore[reportAssignmentType]

"""`self.random`, for Python and compiled code alike."""

import random
from typing import Any

import numpy as np

from . import streams
from .compiler import Compilable, falls_back

_MOST_CHOICES = 2**32 - 1


class SharedRandom(Compilable, random.Random):
    """A `random.Random` that gives the same numbers from the same seed, and keeps its state in a struct."""

    gauss_next: float | None

    def __init__(self, seed: Any = None) -> None:
        self._twister = streams.Twister(words=np.zeros(624, np.uint32))
        super().__init__(seed)

    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(a, version)
        self.setstate(super().getstate())

    def getstate(self) -> tuple[Any, ...]:
        return self.VERSION, (*self._twister.words.tolist(), self._twister.used), self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        super().setstate(state)  # which checks it
        *self._twister.words[:], self._twister.used = super().getstate()[1]

    def random(self) -> float:
        return streams.twister_fraction(self._twister)

    def getrandbits(self, k: int, /) -> int:
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        return sum(streams.twister_bits(self._twister, min(k - done, 32)) << done for done in range(0, k, 32))

    # The library's own versions of these two use constructs that do not compile.

    def choice(self, seq: Any) -> Any:
        if not len(seq):
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self.randrange(len(seq))]

    def randrange(self, start: int, stop: int | None = None, step: int | None = None) -> int:  # pyright: ignore
        first, count = (0, start) if stop is None else (start, stop - start)
        if step is None and isinstance(count, int) and 0 < count <= _MOST_CHOICES:
            return first + streams.twister_below(self._twister, count)
        return self._any_range(start, stop, step)

    @falls_back
    def _any_range(self, start: int, stop: int | None, step: int | None) -> int:
        return super().randrange(start, stop) if step is None else super().randrange(start, stop, step)

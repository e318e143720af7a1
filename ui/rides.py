"""A ride: what is on show in one mode, with its latest moves."""

from collections import deque
from typing import Any

import numpy as np

from ..analysis.text import words
from ..model.settings.checks import Whole

MOVES_KEPT = 30

View = dict[str, Any]


class Ride:
    """A moment is a scene together with what the cards say of it, so the two cannot fall out of step."""

    def __init__(self) -> None:
        self.now: View = {}
        self._moves: deque[tuple[View, View]] = deque(maxlen=MOVES_KEPT)  # each with the moment before it
        self._back = 0

    def tick(self) -> bool:
        """Make a move, or show the next trip's start if this trip is over. True for a move."""
        self._back = 0
        before = self.now
        if before["over"]:
            self.now = self.next_trip()
            return False
        move, self.now = self.move()
        self._moves.append((before, move))
        return True

    def look_back(self, moves: Any) -> None:
        """Show the moment before an earlier move. 0 is now."""
        self._back = Whole(0, len(self._moves)).check("The number of moves to step back", moves)

    def frame(self, moved: bool = False) -> View:
        """The moment on show and its move: the one that led to now, or the one that an earlier moment led to."""
        earlier, move = self._moves[-max(self._back, 1)] if self._moves else (None, None)
        return {
            "moment": earlier if self._back else self.now,
            "move": move,
            "moved": moved,
            "back": self._back,
            "kept": len(self._moves),
            "when": f"{words.count(self._back, 'move')} ago" if self._back else "Now",
        }

    def next_trip(self) -> View:
        """Begin one, and return its first moment."""
        raise NotImplementedError

    def move(self) -> tuple[View, View]:
        """Make one, and return it and the moment after it."""
        raise NotImplementedError

    def release(self) -> None:
        """Free any model of its own."""


def value_bars(names: Any, values: Any, marked: Any = None) -> list[View]:
    """A state's Q-values. Unless told which, it marks the highest, if they are not all equal."""
    values = np.asarray(values)
    if marked is None:
        marked = (values == values.max()) & (np.ptp(values) > 0)
    return [
        {"name": name, "value": value, "marked": mark}
        for name, value, mark in zip(names, values.tolist(), marked.tolist(), strict=True)
    ]


def sentence(phrase: str) -> str:
    """With a capital first letter, and no other letter changed."""
    return phrase[:1].upper() + phrase[1:]

"""Refusals that the caller can resolve. They name no flags or buttons: each interface adds its own advice."""

from collections.abc import Sequence
from typing import NamedTuple

from ...engine.errors import SmartcabError


class Reading(NamedTuple):
    """One way to read a Q-table of the original, and its audit if it is read so."""

    features: tuple[str, ...]
    rules: str
    safe_states: int
    optimal_states: int

    def __str__(self) -> str:
        return (
            f"features {','.join(self.features)} and rules {self.rules}: "
            f"safe in {self.safe_states}, optimal in {self.optimal_states}"
        )


class AmbiguousTableError(SmartcabError):
    """The table fits several `choices`, the likeliest first. Open it again with one's `features` and `rules`."""

    def __init__(self, question: str, choices: Sequence[Reading] = ()) -> None:
        super().__init__(question)
        self.choices = list(choices)

    @property
    def question(self) -> str:
        """The message without the choices."""
        return self.args[0]

    def __str__(self) -> str:
        return "\n  ".join([self.question, *map(str, self.choices)])


class NeedsCodeError(SmartcabError):
    """A saved `setting` names the user's code. Give it again, or give the `stock` value."""

    def __init__(self, reason: str, setting: str = "", stock: str = "") -> None:
        super().__init__(reason)
        self.setting, self.stock = setting, stock

    def __str__(self) -> str:
        return f"{self.args[0]} Give {self.setting} again to use that code, or set it to {self.stock}."


class WrongProblemError(SmartcabError):
    """A taxi's file where the city's is needed, or the other way round. `found` is "taxi" or "city"."""

    def __init__(self, message: str, found: str = "") -> None:
        super().__init__(message)
        self.found = found

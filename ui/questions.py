"""A question that the page asks before it acts."""

from collections.abc import Callable
from typing import Any, NamedTuple

Reply = dict[str, Any]  # the parts of the page that have changed, as plain data


class Option(NamedTuple):
    """An answer, and what it does."""

    label: str
    act: Callable[[], Reply]
    detail: str = ""


class Question(NamedTuple):
    """The browser adds Cancel to its options."""

    text: str
    options: list[Option]

    def view(self) -> dict[str, Any]:
        """As plain data."""
        return {"text": self.text, "options": [{"label": each.label, "detail": each.detail} for each in self.options]}

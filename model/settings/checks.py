"""Kinds of setting. Each takes a Python value, or the text that a person would type for it."""

import contextlib
import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...engine.errors import SmartcabError


class Kind:
    def parse(self, value: Any) -> Any:
        """The value in its proper type. Raises ValueError with a text that can follow the setting's name."""
        raise NotImplementedError

    def check(self, name: str, value: Any) -> Any:
        try:
            return self.parse(value)
        except ValueError as error:
            raise SmartcabError(f"{name} {error}") from None


def did_you_mean(word: object, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(word), list(names), n=1)
    return f" Did you mean {close[0]}?" if close else ""


@dataclass(frozen=True)
class Whole(Kind):
    least: int
    most: int

    def parse(self, value: Any) -> int:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            number = int(value)
            exact = isinstance(value, str) or (number == value and not isinstance(value, bool))
            if exact and self.least <= number <= self.most:
                return number
        raise ValueError(f"must be a whole number from {self.least:,} to {self.most:,}, not {value!r}.")


@dataclass(frozen=True)
class Number(Kind):
    least: float = 0
    most: float = 1
    exclusive: bool = False  # of `least`
    word: str | None = None  # accepted too

    def parse(self, value: Any) -> float | str:
        if isinstance(value, str) and value == self.word:
            return value
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            number = float(value)
            at_least = number > self.least if self.exclusive else number >= self.least
            if at_least and number <= self.most and not isinstance(value, bool):
                return number
        span = f"above {self.least:g}, up to" if self.exclusive else f"from {self.least:g} to"
        other = f", or {self.word}" if self.word else ""
        raise ValueError(f"must be a number {span} {self.most:g}{other}, not {value!r}.")


class Flag(Kind):
    def parse(self, value: Any) -> bool:
        word = str(value).lower()
        if word not in ("true", "yes", "1", "false", "no", "0"):
            raise ValueError(f"must be true or false, not {value!r}.")
        return word in ("true", "yes", "1")


@dataclass(frozen=True)
class Choice(Kind):
    names: Iterable[str]

    def parse(self, value: Any) -> Any:
        if isinstance(value, str) and value.strip().lower() in self.names:
            return value.strip().lower()
        raise ValueError(f"must be {self.describe()}, not {value!r}.{did_you_mean(value, self.names)}")

    def describe(self) -> str:
        return "one of " + ", ".join(self.names)


def is_reference(value: Any) -> bool:
    """Whether this is `file.py:Name`."""
    return isinstance(value, str) and value.rpartition(":")[0].lower().endswith(".py")


@dataclass(frozen=True)
class Part(Choice):
    """A stock name, `file.py:Name`, or a Python object."""

    names: Mapping[str, str]  # to the name in `smartcab.agents`
    base: str | None = None  # the class that a part must be; None for a function

    def parse(self, value: Any) -> Any:
        return super().parse(value) if isinstance(value, str) and not is_reference(value) else value

    def describe(self) -> str:
        return f"{', '.join(self.names)} or file.py:Name"


@dataclass(frozen=True)
class Parts(Part):
    """Several, in a sequence or joined by `,` or `+`."""

    def parse(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [item.strip() for item in value.replace("+", ",").split(",") if item.strip()]
        items = value if isinstance(value, Iterable) else [value]
        parts = tuple(Part.parse(self, item) for item in items)
        if not parts or any(parts.count(part) > 1 for part in parts):
            raise ValueError(f"must name one or more, each once, not {value!r}.")
        return parts

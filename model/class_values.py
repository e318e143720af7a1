"""What a model reads from its classes only once, as it is built."""

import operator
from collections.abc import Iterable
from typing import Any

from ..agents.mistakes import mistake_in


class ClassValues:
    """Refuses a later assignment to one of them, which the model would never see."""

    def __init__(self, names: dict[type, Iterable[str]]) -> None:
        self._places = [(cls, name) for cls, each in names.items() for name in each]
        self._values = self._read()

    def __getstate__(self) -> list[tuple[type, str]]:
        return self._places

    def __setstate__(self, places: list[tuple[type, str]]) -> None:
        """A copy of a value would not be the class's own."""
        self._places = places
        self._values = self._read()

    def refuse_changes(self) -> None:
        values = self._read()
        if all(map(operator.is_, values, self._values)):
            return
        for (cls, name), then, now in zip(self._places, self._values, values, strict=True):
            if now is not then and not (isinstance(now, str | int | float) and now == then):
                raise mistake_in(
                    cls, f"had its {name} changed after this model was built, too late to take effect: build another"
                )

    def _read(self) -> list[Any]:
        return [getattr(cls, name, None) for cls, name in self._places]

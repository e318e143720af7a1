"""A traffic light's handles on the engine."""

from typing import Any

from ...engine import traffic
from ...engine.errors import SmartcabError
from ..state import Heading
from .base import WiredAgent


class WiredLight(WiredAgent):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._junction = self._streets.register(self._streets.lights, self)

    @property
    def junction(self) -> int:
        return self._junction

    @property
    def period(self) -> int:
        return self._city.periods.item(self._junction)

    @period.setter
    def period(self, ticks: int) -> None:
        if ticks not in range(1, traffic.LONGEST_PERIOD + 1):
            raise SmartcabError(f"A light's period is 1 to {traffic.LONGEST_PERIOD:,} ticks, not {ticks!r}.")
        self._city.periods[self._junction] = ticks

    def is_green(self, heading: Heading) -> bool:
        return traffic.is_green(self._city, self._junction, Heading(heading))

    def queue(self, heading: Heading) -> int:
        """How many dummy cars stand here with this heading."""
        return traffic.queue_length(self._city, self._junction, Heading(heading))

    def count_down(self) -> bool:
        """Take a tick off the timer, and say whether it has run out."""
        return traffic.count_down(self._city, self._junction)

    def switch(self) -> None:
        """Open the other road and restart the timer."""
        traffic.switch_light(self._city, self._junction)

"""A traffic light's handles on the engine."""

from typing import Any

from ...engine import traffic
from ...engine.errors import SmartcabError
from ..state import Heading
from .base import WiredAgent


class WiredLight(WiredAgent):
    READOUTS = (*WiredAgent.READOUTS, "period", "is_green")
    _class_period: Any = None

    def __init_subclass__(cls) -> None:
        """Let a class say `period = 10`."""
        if isinstance(period := vars(cls).get("period"), int):
            cls._class_period = period
            delattr(cls, "period")
        super().__init_subclass__()

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.__junction = self._streets.register(self._streets.lights, self)
        if self._class_period is not None:
            self.period = self._class_period

    @property
    def junction(self) -> int:
        return self.__junction

    @property
    def period(self) -> int:
        return self._city.periods.item(self.__junction)

    @period.setter
    def period(self, ticks: int) -> None:
        if ticks not in range(1, traffic.LONGEST_PERIOD + 1):
            raise SmartcabError(f"A light's period is 1 to {traffic.LONGEST_PERIOD:,} ticks, not {ticks!r}.")
        self._city.periods[self.__junction] = ticks

    def is_green(self, heading: Heading) -> bool:
        return traffic.is_green(self._city, self.__junction, Heading(heading))

    def queue(self, heading: Heading) -> int:
        """How many dummy cars stand here with this heading."""
        return traffic.queue_length(self._city, self.__junction, Heading(heading))

    def count_down(self) -> bool:
        """Take a tick off the timer, and say whether it has run out."""
        return traffic.count_down(self._city, self.__junction)

    def switch(self) -> None:
        """Open the other road and restart the timer."""
        traffic.switch_light(self._city, self.__junction)

"""What a traffic light can do."""

from typing import Any, Final

from ...engine import traffic
from ...engine.errors import SmartcabError
from ..state import Heading
from .agent import CityAgent


class BaseLight(CityAgent):
    READOUTS = (*CityAgent.READOUTS, "period", "is_green")

    __junction: Final[int]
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
        """The ticks that its timer runs for."""
        return traffic.period_of(self._city, self.__junction)

    @period.setter
    def period(self, ticks: int) -> None:
        if not (1 <= ticks <= traffic.LONGEST_PERIOD and ticks == int(ticks)):
            raise SmartcabError(f"A light's period is 1 to {traffic.LONGEST_PERIOD:,} ticks, not {ticks!r}.")
        traffic.set_period(self._city, self.__junction, int(ticks))

    def is_green(self, heading: Heading) -> bool:
        """For the cars with this heading."""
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

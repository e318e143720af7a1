"""What a traffic light can do."""

from numbers import Real
from typing import Any, ClassVar, Final

from ...engine import traffic
from ...engine.errors import SmartcabError
from ..state import Heading
from .agent import CityAgent


class BaseLight(CityAgent):
    READOUTS = (*CityAgent.READOUTS, "period", "is_green")

    __junction: Final[int]
    _class_periods: ClassVar[tuple[tuple[property, Any], ...]] = ()  # each number, by the property in its place

    @classmethod
    def check_readouts(cls) -> None:
        """Let a class say `period = 10`, in its body or later. The number gives way to a copy of the property."""
        for owner in cls.__mro__:
            if isinstance(ticks := vars(owner).get("period"), Real) and issubclass(owner, BaseLight):
                stand_in = property(BaseLight.period.fget, BaseLight.period.fset)
                owner._class_periods = (*vars(owner).get("_class_periods", ()), (stand_in, ticks))
                owner.period = stand_in  # pyright: ignore[reportAttributeAccessIssue]
        super().check_readouts()

    @classmethod
    def _still_reports(cls, member: Any) -> bool:
        return cls._period_behind(member) is not None

    @classmethod
    def _period_behind(cls, member: Any) -> Any:
        pairs = (pair for owner in cls.__mro__ for pair in vars(owner).get("_class_periods", ()))
        return next((ticks for stand_in, ticks in pairs if stand_in is member), None)

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.__junction = self._streets.register(self._streets.lights, self)
        cls = type(self)
        if cls.period is not BaseLight.period:
            self.period = cls._period_behind(cls.period)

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

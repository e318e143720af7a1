"""What the city's agents share."""

from typing import Any, ClassVar

from mesa.discrete_space import Cell, CellAgent

from ...engine import codes
from ...engine.compiler import Compilable, python_only
from ...engine.errors import SmartcabError
from ...engine.traffic import City
from ..state import HEADINGS, Heading

FIXED_POPULATION = "A city's agents, and their order, are fixed when it is built: set num_dummies, width and height."


class CityAgent(Compilable, CellAgent):
    """A Mesa agent whose place is kept in the engine's arrays."""

    # These report what the engine holds, so redefining one would change nothing.
    READOUTS: ClassVar[tuple[str, ...]] = ("junction", "position", "cell")

    model: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.check_readouts()

    @classmethod
    def check_readouts(cls) -> None:
        for name in cls.READOUTS:
            owner = next(ancestor for ancestor in cls.__mro__ if name in vars(ancestor))
            if not (owner.__module__.startswith(f"{__package__}.") or cls._still_reports(vars(owner)[name])):
                raise SmartcabError(f"{owner.__name__} cannot redefine {name}, which only reports on the city.")

    @classmethod
    def _still_reports(cls, member: Any) -> bool:
        return False

    def __init__(self, model: Any) -> None:
        if model.built:
            raise SmartcabError(FIXED_POPULATION)
        super().__init__(model)
        self._streets = model._streets
        self._city: City = self._streets.city

    @property
    def junction(self) -> int:
        """The number of its intersection."""
        raise NotImplementedError

    @property
    def position(self) -> tuple[int, int]:
        """x grows east and y grows south."""
        return self._position_of(self.junction)

    def _position_of(self, junction: int) -> tuple[int, int]:
        return junction % self._city.width, junction // self._city.width

    @property
    def cell(self) -> Cell:
        """Its cell in Mesa's grid."""
        return self._streets.grid[self.position]

    @cell.setter
    def cell(self, cell: Cell) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        self._relocate(self._streets.junction_at(cell.coordinate))

    def _relocate(self, junction: int) -> None:
        raise SmartcabError(f"A {type(self).__name__} cannot be moved.")

    def start_trial(self) -> None:
        """Called when a trial begins, with every car in its place."""

    def remove(self) -> None:
        raise SmartcabError(FIXED_POPULATION)


class Car(CityAgent):
    @property
    def _spot(self) -> int:
        raise NotImplementedError

    def _put(self, spot: int) -> None:
        raise NotImplementedError

    @property
    def junction(self) -> int:
        return codes.junction_of(self._spot)

    @property
    def heading(self) -> Heading:
        """The way that it faces."""
        return HEADINGS[codes.heading_of(self._spot)]

    @heading.setter
    def heading(self, heading: Heading) -> None:
        self._put(codes.spot_at(self.junction, Heading(heading), codes.intent_of(self._spot)))

    def _relocate(self, junction: int) -> None:
        self._put(codes.spot_at(junction, self.heading, codes.intent_of(self._spot)))
        self._show_on_grid()

    @python_only
    def _show_on_grid(self) -> None:
        if self._streets.has_grid:
            self._streets.follow(self)

"""What the three agents share."""

from typing import Any, ClassVar

from mesa.discrete_space import Cell, CellAgent

from ...engine.errors import SmartcabError
from .streets import Streets

FIXED_POPULATION = "A city's agents are fixed when it is built: set num_dummies, width and height."


class WiredAgent(CellAgent):
    """A Mesa agent whose place is kept in the engine's arrays."""

    # These report what the engine holds, so redefining one would change nothing.
    READOUTS: ClassVar[tuple[str, ...]] = ("junction", "position", "cell")

    model: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not cls.__module__.startswith(__name__.rpartition(".")[0]):
            for name in vars(cls).keys() & cls.READOUTS:
                raise SmartcabError(f"{cls.__name__} cannot redefine {name}, which only reports on the city.")

    def __init__(self, model: Any) -> None:
        if model.built:
            raise SmartcabError(FIXED_POPULATION)
        super().__init__(model)
        self._streets: Streets = model.streets
        self._city = self._streets.city

    @property
    def junction(self) -> int:
        """The number of its intersection."""
        raise NotImplementedError

    @property
    def position(self) -> tuple[int, int]:
        """x grows east and y grows south."""
        return self._streets.position_of(self.junction)

    @property
    def cell(self) -> Cell:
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

    @property
    def _in_service(self) -> bool:
        return "model" in vars(self) and self.model.built

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)
        # Giving one agent a method or rules of its own must not go unnoticed by the compiled loop.
        if (callable(value) or name == "rules") and self._in_service:
            self.model.paths.inspect(self)
            self.model.paths.refresh()

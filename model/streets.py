"""The engine's arrays, and the Mesa grid that shows them."""

import bisect
from collections import UserList
from operator import attrgetter
from random import Random
from typing import Any

import numpy as np
from mesa.discrete_space import OrthogonalVonNeumannGrid

from ..engine import traffic, trips
from ..engine.codes import junction_of
from ..engine.compiler import Backend
from . import mesa_internals
from .settings.declarations import Settings


class Streets:
    """Built when first asked for, the grid costs nothing until then; after that, it catches up when read."""

    def __init__(self, settings: Settings, rng: np.random.Generator, random: Random, backend: Backend) -> None:
        self.width, self.height = width, height = settings.width, settings.height
        self.longest_deadline = trips.longest_trip(width, height) * trips.TICKS_PER_BLOCK
        self.city = traffic.new_city(width, height, settings.num_dummies, rng)
        self.trip = trips.new_trip(trips.blank_answers(width, height), settings.enforce_deadline, rng)
        self.has_grid = False
        self.lights: list[Any] = []
        self.dummies: list[Any] = []
        self.cabs: list[Any] = []
        self.stale = False  # cars have been added or scattered since the grid last caught up
        self._random, self._backend = random, backend
        self._grid: OrthogonalVonNeumannGrid | None = None
        self._occupants: list[list[Any]] = []  # by junction
        self._shown = np.zeros(0, np.int64)  # by car, the cab first: the junction where the grid has it

    def position_of(self, junction: int) -> tuple[int, int]:
        y, x = divmod(junction, self.width)
        return x, y

    def junction_at(self, position: Any) -> int:
        x, y = position
        return int(y) % self.height * self.width + int(x) % self.width

    @property
    def grid(self) -> OrthogonalVonNeumannGrid:
        if self._grid is None:
            self._grid, self.has_grid = self._build_grid(), True
        return self._grid

    def follow(self, car: Any) -> None:
        """Show one car's move."""
        number = 0 if car is self.cabs[0] else car.place_in_traffic + 1
        if number < len(self._shown) and self._shown[number] != car.junction:
            self._occupants[self._shown[number]].remove(car)
            self._show(number, car)

    def catch_up(self) -> None:
        if not (self.stale or self._backend.has_run):
            return
        self.stale = self._backend.has_run = False
        cars = self.cabs + self.dummies
        for number in range(len(self._shown), len(cars)):  # built since the grid was
            self._shown = np.append(self._shown, 0)
            self._show(number, cars[number])
        spots: Any = np.append(self.trip.spot, self.city.spots)[: len(cars)]
        for number in np.flatnonzero(junction_of(spots) != self._shown).tolist():
            self.follow(cars[number])

    def _show(self, number: int, car: Any) -> None:
        self._shown[number] = car.junction
        # In order of id, so that what an agent sees does not depend on when anyone else looked.
        bisect.insort(self._occupants[car.junction], car, key=attrgetter("unique_id"))

    def _build_grid(self) -> OrthogonalVonNeumannGrid:
        grid = OrthogonalVonNeumannGrid((self.width, self.height), torus=True, random=self._random)
        self._occupants = [[] for _ in self.city.words]
        for light in self.lights:
            self._occupants[light.junction].append(light)
        mesa_internals.keep_agents_in(
            grid, lambda cell: _Occupants(self, self._occupants[self.junction_at(cell.coordinate)])
        )
        cars = self.cabs + self.dummies
        self._shown = np.zeros(len(cars), np.int64)
        for number, car in enumerate(cars):
            self._show(number, car)
        return grid

    def register(self, population: list[Any], agent: Any) -> int:
        """Add a new agent to `lights`, `dummies` or `cabs`, and return its number there."""
        population.append(agent)
        if self._grid is not None and population is self.lights:
            self._occupants[len(population) - 1].append(agent)
        self.stale = True
        return len(population) - 1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_grid": None, "has_grid": False, "_occupants": []}


class _Occupants(UserList):
    """A cell's agents. Mesa's collections hold on to this list, so it must be true whenever it is read."""

    def __init__(self, streets: Streets, agents: list[Any]) -> None:
        self._streets, self._agents = streets, agents

    @property
    def data(self) -> list[Any]:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._streets.catch_up()
        return self._agents

    def __iter__(self) -> Any:
        return iter(self.data)

    def copy(self) -> Any:
        return self.data.copy()

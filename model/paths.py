"""Which agents the compiled loop may stand in for, and which must be scheduled one by one."""

from typing import Any

from ..agents import DummyCar, Smartcab
from ..agents.wiring import stock
from ..agents.wiring.stock import Stock
from ..agents.wiring.streets import Streets


class Paths:
    def __init__(self, streets: Streets) -> None:
        self._streets = streets
        self._patched: set[str] = set()
        for original, agents in (
            (stock.CAB, streets.cabs),
            (stock.DUMMY, streets.dummies),
            (stock.LIGHT, streets.lights),
        ):
            if agents and not original.builds_as_stock(type(agents[0])):
                for agent in agents:
                    self.inspect(agent)
        self.refresh()

    def inspect(self, agent: Any) -> None:
        """Look for a method that one agent was given for itself."""
        if isinstance(agent, Smartcab):
            population, original = "cab", stock.CAB
        else:
            population, original = ("dummies", stock.DUMMY) if isinstance(agent, DummyCar) else ("lights", stock.LIGHT)
        if original.is_patched(agent):
            self._patched.add(population)

    def refresh(self) -> None:
        """Look at the classes again: in a notebook they can change at any time."""
        streets = self._streets
        learner = streets.cabs[0].learner
        self.cab = self._is_stock("cab", stock.CAB, streets.cabs)
        self.dummies = self._is_stock("dummies", stock.DUMMY, streets.dummies)
        self.lights = self._is_stock("lights", stock.LIGHT, streets.lights)
        self.learner = _covers(stock.Q_LEARNER if learner.learns else stock.DRIVER, learner)
        self.reviews = not _covers(stock.NO_REVIEW, learner)
        self.all_compiled = self.cab and self.dummies and self.lights and self.learner

    def _is_stock(self, name: str, original: Stock, population: list[Any]) -> bool:
        return not population or (name not in self._patched and original.stands_for(type(population[0])))

    @property
    def in_python(self) -> list[str]:
        """The changed parts, which run at Python's speed."""
        self.refresh()
        return [name for name in ("cab", "learner", "dummies", "lights") if not getattr(self, name)]


def _covers(original: Stock, instance: object) -> bool:
    return original.stands_for(type(instance)) and not original.is_patched(instance)

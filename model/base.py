"""What the city and the taxi share as Mesa models."""

import secrets
from typing import Any

import mesa
import numpy as np

from ..engine.errors import SmartcabError
from .settings.declarations import SEEDS


def choose_seed(rng: Any, run_seed: Any) -> Any:
    """One whole number that reproduces the run: from Mesa's `rng` or from `run_seed`, or else drawn."""
    if rng is None:
        return secrets.randbits(32) if run_seed is None else run_seed
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | list | tuple):
        rng = np.random.default_rng(rng).integers(2**32)
    seed = SEEDS.check("rng", rng)
    if run_seed not in (None, seed):
        raise SmartcabError(f"Give rng or run_seed, not both: they are {seed} and {run_seed}.")
    return seed


def engine_rng(seed: int) -> np.random.Generator:
    """Apart from `model.rng`, so that a user's own draws leave the world's as they were."""
    return np.random.default_rng([seed, 1])


class SeededModel(mesa.Model):
    def __init__(self, seed: Any) -> None:
        super().__init__(rng=seed)
        self.seed: int = seed
        self._engine_rng = engine_rng(seed)
        self._agents_made = 0
        # Mesa 3.5 also keeps a time, and runs `step` as an event. Mesa 3.3 has neither.
        self._events: Any = getattr(self, "_event_list", ())
        self._has_time = hasattr(self, "time")

    @property
    def has_events(self) -> bool:
        """Whether the user has scheduled any, which only `step()` can fire."""
        return len(self._events) > 1

    def count_steps(self, count: int) -> None:
        """Move Mesa's clock on, for ticks that are run without `step()`."""
        self.steps += count
        if self._has_time:
            self.time: float = self.time + count
            for next_step in self._events.peek_ahead(1) if self._events else ():
                next_step.time += count

    def release(self) -> None:
        """Free a model that will not be used again.

        It is full of cycles, so its log would wait for the garbage collector, which cannot see how large that is.
        """
        vars(self).clear()

    def register_agent(self, agent: Any) -> None:
        super().register_agent(agent)
        # Mesa 3.3 counts ids in a class-level dict, which would keep every model alive for good.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        self._agents_made += 1
        agent.unique_id = self._agents_made

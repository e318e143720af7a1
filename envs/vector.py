import secrets
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..agents import Action
from ..engine import fleet, traffic, trips
from ..engine.errors import SmartcabError
from ..model.base import engine_rng
from ..model.settings.checks import Whole
from .design import METADATA, VERDICTS, build_city, spaces_of
from .rendering import render

MOST_INTERSECTIONS = 5_000_000  # in all the cities together


class SmartcabVectorEnv(VectorEnv):
    """Steps all its cities in one compiled call. City `i` is the single environment with the seed `seed + i`."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        self._design = design = build_city(settings, 0, render_mode)
        if changed := design.paths.in_python:
            raise SmartcabError(
                f"The native vector environment cannot run changed agents ({', '.join(changed)}): "
                'pass vectorization_mode="sync" to make_vec.'
            )
        self.num_envs = Whole(1, MOST_INTERSECTIONS // len(design.lights)).check("num_envs", num_envs)
        self.render_mode, self._settings = render_mode, settings
        self.single_observation_space, self.single_action_space = spaces_of(design)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks = design.cab.rulebook.legal.astype(np.int8)
        self._fleet: fleet.Fleet | None = None

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            raise SmartcabError(f"reset() takes no options, not {', '.join(options)}.")
        if seed is not None or self._fleet is None:
            first = secrets.randbits(32) if seed is None else seed
            seeds = range(first, first + self.num_envs) if isinstance(first, int | np.integer) else first
            if len(seeds) != self.num_envs:
                raise SmartcabError(f"seed must be one number, or a list of {self.num_envs}.")
            super().reset(seed=int(seeds[0]))
            streets = self._design.streets
            self._fleet = fleet.new_fleet((streets.city, streets.cab), [self._new_member(each) for each in seeds])
        self._restart = np.ones(self.num_envs, bool)
        observations, *_, info = self.step(np.zeros(self.num_envs, int))
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if self._fleet is None:
            raise SmartcabError("No trip is under way: call reset().")
        actions = np.asarray(actions)
        fits = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not (fits and actions.min() >= 0 and actions.max() < len(Action)):
            raise SmartcabError(f"actions must be {self.num_envs} whole numbers from 0 to {len(Action) - 1}.")
        readings = fleet.new_readings(self.num_envs)
        fleet.step_fleet(self._fleet, actions.astype(np.int64), self._restart, readings)
        self._restart = readings.over
        table = self._design.cab.q_table
        observations = table.rows[np.minimum(readings.ticks_left, table.layers - 1), readings.states]
        info = {
            "verdict": VERDICTS[readings.outcomes],
            "action_mask": self._masks[readings.states],
            "ticks_left": readings.ticks_left,
        }
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}
        return observations, readings.rewards, readings.arrived, readings.over & ~readings.arrived, info

    def render(self) -> Any:
        if self._fleet is None or self.render_mode is None:
            return None
        return tuple(render(self.render_mode, *fleet.member(self._fleet, i)) for i in range(self.num_envs))

    def _new_member(self, seed: int) -> tuple[traffic.City, trips.Cab]:
        settings, classes = self._design.settings, ("cab_class", "dummy_class", "light_class")
        if any(getattr(settings, name) != "stock" for name in classes):  # their __init__ may set the city up
            streets = build_city(self._settings, seed).streets
            return streets.city, streets.cab
        rng = engine_rng(seed)
        city = traffic.new_city(settings.width, settings.height, settings.num_dummies, rng)
        return city, trips.new_cab(settings.width, settings.height, settings.enforce_deadline, rng)

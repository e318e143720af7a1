"""Many cities as one Gymnasium environment."""

from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..agents import Action, DummyCar, Smartcab, TrafficLight
from ..agents.mistakes import is_users
from ..engine import traffic, trips
from ..engine.compiler import Batch
from ..engine.errors import SmartcabError
from ..model.base import engine_rng
from ..model.scenes import Scene
from ..model.settings.checks import Whole
from .city import METADATA, RESTART, VERDICTS, DrivenCity, build_city, spaces_of
from .rendering import render

MOST_INTERSECTIONS = 5_000_000  # in all the cities together
_SEEDS = Whole(0, 2**256)


class SmartcabVectorEnv(VectorEnv):
    """Steps all its cities in one compiled call. City `i` is the single environment with the seed `seed + i`."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        self._design = design = build_city(settings, 0, render_mode)
        self.num_envs = Whole(1, MOST_INTERSECTIONS // len(design.lights)).check("num_envs", num_envs)
        self.render_mode, self._settings = render_mode, settings
        self.single_observation_space, self.single_action_space = spaces_of(design)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._cities: list[Any] = [None] * self.num_envs  # the streets and the trip of each
        self._newly_seeded = True
        design.first_trip()
        # A stock city is only its arrays. Other agents may set theirs up, so each of their cities is built whole.
        classes = {type(agent) for agent in design.agents}
        self._starts_as_stock = classes <= {Smartcab, DummyCar, TrafficLight} and not is_users(DummyCar.choose_intent)
        self._batch = Batch(
            design._backend,
            DrivenCity.play,
            design,
            [design._streets.city, design._streets.trip],
            advice='pass vectorization_mode="sync" to make_vec',
        )

    @VectorEnv.np_random.setter
    def np_random(self, value: np.random.Generator) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        VectorEnv.np_random.fset(self, value)  # pyright: ignore[reportOptionalCall]
        self._newly_seeded = True

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`seed` is one number, or a list with one for each city. A city whose seed is None goes on as it is."""
        if options:
            raise SmartcabError(f"reset() takes no options, not {', '.join(options)}.")
        seeds, firsts = self._seeds(seed), {}
        self._design.take_up_changes()
        for place, own_seed in enumerate(seeds):
            if own_seed is not None:
                self._cities[place], firsts[place] = self._new_city(own_seed)
        if firsts:
            self._batch.set_members(self._cities)
        self._masks = self._design.cab.rulebook.legal.astype(np.int8)
        started = {place: first for place, first in firsts.items() if first}
        results = self._batch.run(np.full(self.num_envs, RESTART), leave_out=list(started))
        for place, first in started.items():
            results[:, place] = first
        observations, *_, info = self._answer(results)
        return observations, info

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is not None and not isinstance(seed, list | tuple | range | np.ndarray):
            super().reset(seed=_SEEDS.check("seed", seed))
            seed, self._newly_seeded = None, True
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise SmartcabError(f"seed must be one number, or a list of {self.num_envs}.")
        seeds = [None if each is None else _SEEDS.check("seed", each) for each in seeds]
        if self._newly_seeded:
            known: Any = self.np_random_seed
            first = known if isinstance(known, int) and known >= 0 else int(self.np_random.integers(2**62))
            seeds = [first + place if each is None else each for place, each in enumerate(seeds)]
            self._latest_seeds, self._newly_seeded = seeds, False
        if seed is not None:  # so that `np_random_seed` repeats this run, as a sync environment's does
            self._latest_seeds = [
                old if new is None else new for old, new in zip(self._latest_seeds, seeds, strict=True)
            ]
            generator, _ = seeding.np_random(self._latest_seeds[0])
            vars(self).update(_np_random=generator, _np_random_seed=tuple(self._latest_seeds))
        return seeds

    def _new_city(self, seed: int) -> tuple[list[Any], Any]:
        """Its structs, and its first observation if building it has started a trip."""
        design, settings = self._design, self._design.settings
        answers = design._streets.trip.answers
        if self._starts_as_stock:
            rng = engine_rng(seed % 2**63)
            city = traffic.new_city(
                settings.width, settings.height, settings.num_dummies, rng, design._streets.city.exits
            )
            return [city, trips.new_trip(answers, settings.enforce_deadline, rng)], None
        model = build_city(self._settings, seed)
        first, streets = model.first_trip(), model._streets
        streets.trip.answers = answers
        return [streets.city, streets.trip], first

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if self._cities[0] is None:
            raise SmartcabError("No trip is under way: call reset().")
        actions = np.asarray(actions)
        fits = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not (fits and actions.min() >= 0 and actions.max() < len(Action)):
            raise SmartcabError(f"actions must be {self.num_envs} whole numbers from 0 to {len(Action) - 1}.")
        return self._answer(self._batch.run(np.where(self._over, RESTART, actions.astype(np.int64))))

    def _answer(self, results: np.ndarray) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, states, _, outcomes, ticks_left, arrived, truncated = results.astype(np.int64)
        self._over = (arrived | truncated) != 0
        info = {
            "verdict": VERDICTS.take(outcomes),
            "action_mask": self._masks.take(states, 0),
            "ticks_left": ticks_left,
        }
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}
        return observations, results[2], arrived != 0, truncated != 0, info

    def render(self) -> Any:
        if self._cities[0] is None or self.render_mode is None:
            return None
        return tuple(render(self.render_mode, Scene.of(*structs)) for structs in self._cities)

"""The Taxi problem as a Mesa model."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from mesa import DataCollector
from numpy.typing import NDArray

from ..engine import decisions, episodes, learning
from ..engine.dice import new_dice
from ..engine.episodes import Course
from ..engine.errors import SmartcabError
from .base import SeededModel, choose_seed
from .rates import plan_rates
from .settings.taxi import DRY_EPISODES, RAINY_EPISODES, TaxiSettings
from .taxi_world import ACTION_NAMES, BRANCHES, STATE_COUNT, Move, taxi_world

SLICE_UPDATES = 1_000_000
JUDGED = ("solved_starts", "optimal_starts", "mean_return", "mean_length")


class TaxiPolicy(NamedTuple):
    """All that the taxi has learned."""

    values: NDArray[np.float64]  # [state, action]
    visits: NDArray[np.int64]
    memory: decisions.Transitions  # what each action has led to, with counts for chances

    @classmethod
    def blank(cls, initial_q: float = 0) -> "TaxiPolicy":
        shape = (STATE_COUNT, len(ACTION_NAMES))
        return cls(
            np.full(shape, float(initial_q)), np.zeros(shape, np.int64), decisions.empty_transitions(*shape, BRANCHES)
        )


class TaxiModel(SeededModel):
    """Takes any of `TaxiSettings` as keywords. `step()` is one episode, and `run_model()` runs them all."""

    def __init__(self, *, rng: Any = None, policy: TaxiPolicy | None = None, **settings: Any) -> None:
        settings["run_seed"] = choose_seed(rng, settings.get("run_seed"))
        self.settings = chosen = TaxiSettings.of(**settings)
        epsilons, alphas = self.plan(chosen)
        super().__init__(chosen.run_seed)
        self.world = taxi_world(chosen.rainy)
        self.total_episodes = len(epsilons)
        self.policy = TaxiPolicy.blank(chosen.initial_q)
        if policy is not None:
            self._take_over(policy)
        self._learning = learning.new_learning(self.policy.values, self.policy.visits, self._engine_rng, **chosen.dials)
        self._course = self._new_course(epsilons, alphas)
        self.datacollector = DataCollector(
            {name: [self._report, [name]] for name in ("episode", "episode_steps", "episode_return", *JUDGED)}
        )
        self._row: dict[str, Any] = {}
        self.seconds = 0.0
        self.running = self.total_episodes > 0

    @staticmethod
    def plan(settings: TaxiSettings) -> tuple[Any, Any]:
        return plan_rates(settings, RAINY_EPISODES if settings.rainy else DRY_EPISODES, "episodes")

    @property
    def episodes_done(self) -> int:
        return self._course.progress["finished"].item()

    @property
    def episodes(self) -> pd.DataFrame:
        """A row for each finished episode."""
        return pd.DataFrame(self._columns())

    def summary(self) -> dict[str, Any]:
        counts = {"episodes": self.episodes_done, "steps": self._course.progress["steps"].item()}
        return {"seed": self.seed, **counts, "seconds": self.seconds, **self.world.judge(self.policy.values).summary()}

    def step(self) -> None:
        if not self.running:
            return
        for _ in self.slices(self.episodes_done + 1):
            pass
        episode = self._course.log[self.episodes_done - 1]
        self._row = {
            "episode": self.episodes_done,
            "episode_steps": int(episode["steps"]),
            "episode_return": float(episode["reward"]),
        }
        if not self.running:  # a run cut short is not judged
            self._row |= self.summary()
        self.datacollector.collect(self)

    def move(self) -> tuple[Move, bool]:
        """One step of training, and whether it was an exploration."""
        done = self.episodes_done
        self._run(self.total_episodes, 1)
        state, action, reward, target = self._course.progress[0][["origin", "action", "reward", "target"]].item()
        delivered = self.episodes_done > done and bool(self._course.log[done]["delivered"])
        return Move(state, action, reward, target, delivered), self._learning.dials["explored"].item()

    def resume(self, episodes: pd.DataFrame) -> None:
        """Take the episodes of a run that was cut short as the first of this one, so that its schedules go on."""
        if self._course.progress["steps"].item() or len(episodes) > self.total_episodes:
            raise SmartcabError(
                f"Only a model that has not run can resume, from at most {self.total_episodes:,} episodes."
            )
        log = self._course.log[: len(episodes)]
        for name in log.dtype.names:
            log[name] = episodes[name]
        self._course.progress[["finished", "steps"]] = len(episodes), episodes["steps"].sum()
        self._run(0, 0)

    def run_model(self) -> None:
        if type(self).step is not TaxiModel.step:
            super().run_model()
        for _ in self.slices():
            pass

    def slices(self, until_episode: int | None = None) -> Iterator[int]:
        """Run until this episode is finished, yielding `episodes_done` many times a second."""
        until = self.total_episodes if until_episode is None else min(until_episode, self.total_episodes)
        self._run(0, 0)  # so that compiling is not counted in `seconds`
        while self.running and self.episodes_done < until:
            started = time.perf_counter()
            self._run(until, SLICE_UPDATES // (1 + self.settings.replays))
            self.seconds += time.perf_counter() - started
            yield self.episodes_done

    def _run(self, until_episode: int, most_steps: int) -> None:
        episodes.run(self._course, self.world.transitions, self._learning, until_episode, most_steps)
        if self.running and self.episodes_done == self.total_episodes:
            self.running = False
            self.datacollector.tables["episodes"] = self._columns()

    def _columns(self) -> dict[str, Any]:
        log = self._course.log[: self.episodes_done]
        return {"episode": np.arange(1, len(log) + 1), **{name: log[name] for name in log.dtype.names}}

    def _report(self, name: str) -> Any:
        return self._row.get(name)

    def _take_over(self, policy: TaxiPolicy) -> None:
        if not isinstance(policy, TaxiPolicy):
            raise SmartcabError(f"policy must be a TaxiPolicy (see analysis.taxi_files.load_taxi), not {policy!r}.")
        for own, given in zip((*self.policy[:2], *self.policy.memory), (*policy[:2], *policy.memory), strict=True):
            own[:] = given
        if not np.isin(self.policy.memory.targets, range(STATE_COUNT)).all():
            raise SmartcabError("The policy remembers a state that the taxi does not have.")

    def _new_course(self, epsilons: Any, alphas: Any) -> Course:
        log = np.zeros(len(epsilons), episodes.EPISODE)
        log["epsilon"], log["alpha"] = epsilons, alphas
        known = np.flatnonzero(self.policy.memory.chances[:, :, 0])
        progress = np.zeros(1, episodes.PROGRESS)
        progress[["step_limit", "replays", "remembered", "state"]] = (
            self.settings.step_limit,
            self.settings.replays,
            len(known),
            learning.END,
        )
        pairs = np.resize(known, self.policy.values.size)
        return Course(log, progress, self.world.starts, new_dice(self._engine_rng), self.policy.memory, pairs)

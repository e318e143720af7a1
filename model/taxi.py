"""The Taxi problem as a Mesa model."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from mesa import DataCollector
from numpy.typing import NDArray

from ..agents import Learner, QLearner, Taxi
from ..agents.hooks import check_hooks
from ..agents.learning.dyna_q import DynaQLearner, Memory
from ..agents.learning.values import ActionValues
from ..engine import decisions, episodes
from ..engine.compiler import Obstacle
from ..engine.errors import SmartcabError
from ..engine.trials import Progress
from .base import BaseModel, choose_seed
from .rates import plan_rates
from .run_loop import TrialModel
from .settings.taxi import DRY_EPISODES, RAINY_EPISODES, TaxiSettings
from .taxi_world import ACTION_NAMES, BRANCHES, STATE_COUNT, Move, taxi_world

_PYTHON_SECONDS_AN_UPDATE, _STEPS_AN_EPISODE = 5e-6, 30
_STEPS_AT_ONCE = 1000  # within one `step()`, so that Ctrl-C is heard
_LOGGED = episodes.EPISODE.names or ()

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


class TaxiModel(TrialModel):
    """Takes any of `TaxiSettings` as keywords. `step()` is one episode, and `run_model()` runs them all."""

    FIXED: ClassVar = BaseModel.FIXED | {"total_episodes": "episodes", "policy": "policy", "world": "rainy", "taxi": ""}

    settings: TaxiSettings

    def __init__(self, *, rng: Any = None, policy: TaxiPolicy | None = None, **settings: Any) -> None:
        settings["run_seed"] = choose_seed(rng, settings.get("run_seed"))
        chosen = TaxiSettings.of(**settings)
        chosen.refuse_idle(has_policy=policy is not None)
        super().__init__(chosen, owners=(Taxi, Learner))
        with self._ledger:
            self._plan_trials(*self.plan(chosen), test_trials=0)
        self.world = world = taxi_world(chosen.rainy)
        self._rates = self._new_rates()
        self._episode = episodes.new_episode(
            world.transitions, world.starts, self.total_episodes, chosen.step_limit, self._engine_rng
        )
        self._memory = TaxiPolicy.blank().memory
        q_table = ActionValues(STATE_COUNT, tuple(range(len(ACTION_NAMES))), chosen.initial_q)
        if policy is not None:
            _take_over(TaxiPolicy(q_table.values, q_table.visits, self._memory), policy)
        learner = DynaQLearner(Memory(self._memory), chosen.replays) if chosen.replays else QLearner()
        self.taxi = self._agent = Taxi(self, self._episode, learner, q_table)
        self._check_methods()
        learner.attach(self.taxi, q_table, self._rates)
        learner.prepare()
        self.datacollector = self._usual_collector = DataCollector(
            {name: [self._report, [name]] for name in ("episode", "episode_steps", "episode_return", *JUDGED)}
        )
        self.datacollector.tables["episodes"] = self._table = _EpisodeTable(self._episode, self._progress)
        self._row: dict[str, Any] = {}
        self._finish_building()

    def _check_methods(self) -> None:
        holders = self._code_holders()
        for cls in (Taxi, type(self.taxi.learner)):
            check_hooks(cls, holders)
        check_hooks(type(self), holders, {TaxiModel: {"step": "start_trial start_trip start_episode"}})

    @staticmethod
    def plan(settings: TaxiSettings) -> tuple[Any, Any]:
        """Epsilon and alpha for each episode."""
        return plan_rates(settings, RAINY_EPISODES if settings.rainy else DRY_EPISODES)

    def _start_trial(self) -> None:
        self._count_step()
        episodes.start_episode(self._episode)
        self.taxi.learner.start_trial()

    def _tick(self) -> bool:
        self.taxi.step()
        return self._episode.delivered or self._episode.steps >= self._episode.step_limit

    def _log_trial(self, number: int) -> int:
        episodes.log_episode(self._episode, number)
        return self._episode.steps

    @property
    def total_episodes(self) -> int:
        """How many it is to run."""
        return self.total_trials

    @property
    def episodes_done(self) -> int:
        """How many are finished."""
        return self.trials_done

    @property
    def episodes(self) -> pd.DataFrame:
        """A row for each finished episode."""
        return pd.DataFrame(dict(self._table))

    @property
    def policy(self) -> TaxiPolicy:
        """All that it has learned. The arrays are its own, not copies."""
        memory = self._memory._make(column.view() for column in self._memory)
        return TaxiPolicy(self.taxi.q_table.values, self.taxi.q_table.visits, memory)

    def summary(self) -> dict[str, Any]:
        """The run in one row, with the exact judgement of its policy."""
        counts = {"episodes": self.episodes_done, "steps": self.ticks}
        return {"seed": self.seed, **counts, "seconds": self.seconds, **self.world.judge(self.policy.values).summary()}

    def step(self) -> None:
        """One episode, which the DataCollector records."""
        if not self.running or self.complete:
            self.running = False
            return
        number = self.episodes_done + 1
        self._look_for_changes()
        while self.running and self.episodes_done < number:
            self._advance(number, _STEPS_AT_ONCE, stepped=True)
        episode = self._episode
        self._row = {"episode": number, "episode_steps": episode.steps, "episode_return": episode.total_reward}
        if self.complete:  # a run cut short is not judged
            self._row |= self.summary()
        self.datacollector.collect(self)

    def move(self) -> tuple[Move, bool]:
        """One step of training, and whether it was an exploration."""
        if self._check_is_due:
            self._look_for_changes()
        self._advance(self.total_episodes, 1, stepped=False)
        episode = self._episode
        move = Move(episode.origin, episode.action, episode.reward, episode.state, episode.delivered)
        return move, self._rates.explored

    def resume(self, episodes: pd.DataFrame) -> None:
        """Take the episodes of a run that was cut short as the first of this one, so that its schedules go on."""
        self._resume(episodes, "steps")
        log = self._episode.log[: len(episodes)]
        for name in log.dtype.names or ():
            log[name] = episodes[name]

    def _report(self, name: str) -> Any:
        return self._row.get(name)

    def _python_seconds_a_trial(self) -> float:
        return _STEPS_AN_EPISODE * (2 + self.settings.replays) * _PYTHON_SECONDS_AN_UPDATE

    def _why_stepwise(self) -> str | None:
        if type(self).step is not _OWN_STEP:
            return f"{type(self).step.__qualname__} takes the place of its step"
        if self.datacollector is not self._usual_collector:
            return "a datacollector of your own is fed at each step"
        return super()._why_stepwise()

    def _obstacles(self) -> dict[str, Obstacle | str]:
        found: dict[str, Obstacle | str] = {}
        if why := self._backend.why_not_compiling or self._backend.obstacle_to(type(self)._run_trial, self):
            found["learner" if isinstance(why, Obstacle) and issubclass(why.owner, Learner) else "taxi"] = why
        return found | ({"model": why} if (why := self._why_stepwise()) else {})


_OWN_STEP = TaxiModel.step


class _EpisodeTable(Mapping[str, NDArray[Any]]):
    """The finished episodes, by column."""

    def __init__(self, episode: episodes.Episode, progress: Progress) -> None:
        self._episode, self._progress = episode, progress

    def __getitem__(self, column: str) -> NDArray[Any]:
        progress, log = self._progress, self._episode.log[: self._progress.finished]
        if column == "episode":
            return np.arange(1, len(log) + 1)
        whole = {"epsilon": progress.epsilons, "alpha": progress.alphas} | {name: log[name] for name in _LOGGED}
        return whole[column][: len(log)].copy()

    def __iter__(self) -> Iterator[str]:
        return iter(("episode", "epsilon", "alpha", *_LOGGED))

    def __len__(self) -> int:
        return 3 + len(_LOGGED)


def _take_over(own: TaxiPolicy, given: TaxiPolicy) -> None:
    if not isinstance(given, TaxiPolicy):
        raise SmartcabError(f"policy must be a TaxiPolicy (see analysis.files.taxi_runs), not {given!r}.")
    for mine, theirs in zip((*own[:2], *own.memory), (*given[:2], *given.memory), strict=True):
        mine[:] = theirs
    if not np.isin(own.memory.targets, range(STATE_COUNT)).all():
        raise SmartcabError("The policy remembers a state that the taxi does not have.")

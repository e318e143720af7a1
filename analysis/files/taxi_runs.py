"""A taxi's run: its episodes, its policy and its settings, in memory or as a folder."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...engine.errors import SmartcabError
from ...model import TaxiModel, TaxiSettings
from ...model.settings import components
from ...model.settings.checks import Number, Whole
from ...model.taxi import TaxiPolicy
from ...model.taxi_world import ACTION_NAMES, STATE_COUNT, Judgement, TaxiWorld, taxi_world
from .archives import opened
from .errors import WrongProblemError
from .kinds import kind_of
from .names import run_name, run_path
from .sheets import Sheet
from .storage import (
    EPISODES_FILE,
    RUN_FILE,
    TAXI_POLICY_FILE,
    PathLike,
    check_actions,
    count_rows,
    number_rows,
    read_text,
    stamped,
    unstamped,
)
from .taxi_tables import read_taxi_table

EPISODE_COLUMNS = {"episode": int, "epsilon": float, "alpha": float, "reward": float, "steps": int, "delivered": bool}

_CARRIED = ("rainy", "gamma", "alpha", "explore", "replays", "step_limit")


@dataclass
class TaxiRun:
    """What a `TaxiModel` learned, and how."""

    name: str
    policy: TaxiPolicy
    episodes: pd.DataFrame  # empty when only a policy is known
    settings: dict[str, Any] = field(default_factory=dict)  # as plain values; a bare Q-table has none
    complete: bool = True
    recorded: dict[str, Any] = field(default_factory=dict)  # episodes, steps and seconds
    notes: list[str] = field(default_factory=list)  # what was assumed in reading it
    path: Path | None = None  # where it was opened from

    @classmethod
    def of(cls, model: TaxiModel, name: str = "") -> Self:
        """The model as it is now."""
        summary = model.summary()
        recorded = {key: summary[key] for key in ("episodes", "steps", "seconds")}
        name = name or model.settings.preset or f"seed {model.seed}"
        complete = model.episodes_done == model.total_episodes
        return cls(name, model.policy, model.episodes, components.describe(model.settings), complete, recorded)

    @property
    def seed(self) -> int | None:
        """The seed that it was trained with, if that is known."""
        return self.settings.get("run_seed")

    @property
    def world(self) -> TaxiWorld:
        """Dry, unless it was trained in the rain."""
        return taxi_world(bool(self.settings.get("rainy")))

    @cached_property
    def judgement(self) -> Judgement:
        """Of its greedy policy, from every start."""
        return self.world.judge(self.policy.values)

    @property
    def summary(self) -> dict[str, Any]:
        """As `TaxiModel.summary`. A policy alone has no episodes."""
        return {
            "seed": self.seed,
            "episodes": 0,
            "steps": 0,
            "seconds": 0.0,
            **self.recorded,
            **self.judgement.summary(),
        }

    def only_policy(self, rainy: bool) -> Self:
        """The same taxi without its episodes, in this weather."""
        return type(self)(self.name, self.policy, _no_episodes(), self.settings | {"rainy": rainy}, notes=self.notes)

    def continuation(self) -> dict[str, Any]:
        """The settings that carry over to further training. The schedules start afresh."""
        return {name: self.settings[name] for name in _CARRIED if self.settings.get(name) is not None}

    def files(self) -> dict[str, str]:
        """By name. `run.json` comes last: a folder that has it has them all."""
        values, visits, memory = self.policy.values, self.policy.visits, self.policy.memory
        states = [{"q": q, "visits": tries} for q, tries in zip(values.tolist(), visits.tolist(), strict=True)]
        remembered = [
            [*place[:2], *(column.item(*place) for column in memory)] for place in np.argwhere(memory.chances).tolist()
        ]
        content = {"settings": self.settings, "actions": ",".join(ACTION_NAMES), "states": states, "memory": remembered}
        facts = {"complete": self.complete, "summary": self.summary, "settings": self.settings}
        return {
            TAXI_POLICY_FILE: stamped("taxi-policy", content),
            EPISODES_FILE: self.episodes.to_csv(index=False, lineterminator="\n"),
            RUN_FILE: stamped("taxi-run", facts),
        }


def taxi_files(model: TaxiModel) -> dict[str, str]:
    """The files of this model's run, by name."""
    return TaxiRun.of(model).files()


def load_taxi(path: PathLike) -> tuple[TaxiPolicy, dict[str, Any]]:
    """The policy of `load_taxi_run`, and the settings that carry over to further training."""
    with opened(path) as source:
        run = load_taxi_run(source / TAXI_POLICY_FILE if (source / TAXI_POLICY_FILE).exists() else source)
    return run.policy, run.continuation()


def load_taxi_run(path: PathLike) -> TaxiRun:
    """From a run's folder or zip, its policy file, or a bare Q-table as `.npy`, `.csv` or `.json`."""
    run = TaxiRun(run_name(path), TaxiPolicy.blank(), _no_episodes(), path=run_path(path))
    with opened(path) as source:
        kind = kind_of(source)
        if kind in ("city", "original table", "trial log"):
            raise WrongProblemError(f"{path} is from the city, not from the taxi.", "city")
        if source.is_dir():
            run.policy, run.settings = _read_policy(source / TAXI_POLICY_FILE)
            if (source / RUN_FILE).exists():
                _add_history(run, source)
        elif kind == "taxi":
            run.policy, run.settings = _read_policy(source)
        else:
            run.policy.values[:], run.notes = read_taxi_table(source)
            run.policy.visits[:] = run.policy.values != 0  # it counts no visits: each value counts as one
    return run


def _no_episodes() -> pd.DataFrame:
    return pd.DataFrame(columns=list(EPISODE_COLUMNS)).astype(EPISODE_COLUMNS)


def _add_history(run: TaxiRun, folder: Path) -> None:
    with unstamped("taxi-run", read_text(folder / RUN_FILE), folder / RUN_FILE) as document:
        summary = document["summary"]
        run.recorded = {key: int(summary[key]) for key in ("episodes", "steps")}
        run.recorded["seconds"] = float(summary["seconds"])
        expected = run.recorded["episodes"]
        run.complete = bool(document["complete"]) if "complete" in document else expected >= _planned(run.settings)
    if expected:
        run.episodes = _read_episodes(folder / EPISODES_FILE)
    if len(run.episodes) != expected:
        raise SmartcabError(
            f"{folder / EPISODES_FILE} has {len(run.episodes):,} of the run's {expected:,} episodes: it may be cut off."
        )


def _read_episodes(path: Path) -> pd.DataFrame:
    sheet = Sheet(path, "taxi episode", ("episode", "steps"), [tuple(EPISODE_COLUMNS)])
    readers = {int: sheet.wholes, float: sheet.numbers, bool: sheet.flags}
    episodes = pd.DataFrame({name: readers[kind](name) for name, kind in EPISODE_COLUMNS.items()})
    sheet.refuse(episodes.duplicated("episode"), "this episode's number is there twice")
    return episodes.sort_values("episode", ignore_index=True)


def _planned(settings: dict[str, Any]) -> int:
    """How many episodes these settings ask for, as far as that can be told without running the user's code."""
    if any(map(components.is_code, settings.values())):
        return settings.get("episodes") or 0
    return len(TaxiModel.plan(TaxiSettings(**settings))[0])


def _read_policy(path: Path) -> tuple[TaxiPolicy, dict[str, Any]]:
    with unstamped("taxi-policy", read_text(path), path) as document:
        check_actions(document, ACTION_NAMES)
        policy, states = TaxiPolicy.blank(), document["states"]
        if len(states) != STATE_COUNT:
            raise ValueError(f"it has {len(states)} states, not {STATE_COUNT}")
        policy.values[:] = number_rows(states, "q", len(ACTION_NAMES))
        policy.visits[:] = count_rows(states, "visits", len(ACTION_NAMES))
        state_number, action_number = Whole(0, STATE_COUNT - 1), Whole(0, len(ACTION_NAMES) - 1)
        for state, action, times, target, reward, ends in document["memory"]:
            pair = state_number.check("a state", state), action_number.check("an action", action)
            place = *pair, np.count_nonzero(policy.memory.chances[pair])
            outcome = Number(1, 1e15).check("a count", times), state_number.check("a state", target)
            for column, value in zip(
                policy.memory, (*outcome, Number(-1e6, 1e6).check("a reward", reward), bool(ends)), strict=True
            ):
                column[place] = value
        settings = document["settings"].items()
        return policy, {name: v if components.is_code(v) else TaxiSettings.parse(name, v) for name, v in settings}

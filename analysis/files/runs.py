"""A run: its trials, its policy and its settings, in memory or as a folder."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any, Self

import pandas as pd

from ...engine.errors import SmartcabError
from ...model import SmartcabModel
from ...model.collector import TRIAL_COLUMNS
from ..audits import audit_counts
from ..grades import grade_trials, optimal_on_time
from .archives import opened
from .original_tables import is_original_table, original_table_text
from .policies import Policy, load_policy, plain_settings, refuse_taxi
from .storage import (
    POLICY_FILE,
    RUN_FILE,
    TRIALS_FILE,
    PathLike,
    claimed,
    read_text,
    run_name,
    stamped,
    unstamped,
    write_files,
)
from .trial_logs import original_trials_csv, read_trials, trials_csv


@dataclass
class Run:
    name: str
    trials: pd.DataFrame  # empty when only a policy is known
    policy: Policy | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    complete: bool = True
    optimal: dict[str, Any] | None = None  # the `optimal` driver in the same city: see `optimal_on_time`
    recorded: dict[str, Any] = field(default_factory=dict)  # what trials and policy cannot tell: seed, seconds

    @classmethod
    def of(cls, model: SmartcabModel, name: str = "", stop: Event | None = None) -> Self:
        policy, recorded = Policy.of(model), {"seed": model.seed, "ticks": model.ticks, "seconds": model.seconds}
        optimal = optimal_on_time(model, stop) if model.grades and "model" not in model.in_python else None
        name = name or model.settings.preset or f"seed {model.seed}"
        return cls(name, model.trials, policy, policy.settings, model.complete, optimal, recorded)

    @classmethod
    def of_policy(cls, name: str, policy: Policy) -> Self:
        return cls(name, _no_trials(), policy, policy.settings)

    @cached_property
    def summary(self) -> dict[str, Any]:
        summary = dict(self.recorded)
        if len(self.trials) or self.recorded:
            summary |= grade_trials(self.trials, self.complete)
            summary.setdefault("ticks", int(self.trials["ticks"].sum()))
        if self.policy:
            summary |= audit_counts(self.policy.q_table, self.policy.rules)
        return summary

    def files(self, original_formats: bool = False) -> dict[str, str]:
        """By name. `run.json` comes last: a folder that has it has them all."""
        assert self.policy is not None
        files = {POLICY_FILE: self.policy.to_json(), TRIALS_FILE: trials_csv(self.trials)}
        if original_formats:
            stem = f"sim_{self.settings['preset'] or 'improved-learning'}"
            files[f"{stem}.csv"] = original_trials_csv(self.trials)
            files[f"{stem}.txt"] = original_table_text(self.policy.q_table)
        facts = {"complete": self.complete, "summary": self.summary, "optimal": self.optimal, "settings": self.settings}
        return files | {RUN_FILE: stamped("run", facts)}


def _no_trials() -> pd.DataFrame:
    return pd.DataFrame(columns=list(TRIAL_COLUMNS), dtype=int)


def save_run(model: SmartcabModel, folder: PathLike | None = None) -> Path:
    """Into a new or empty folder, by default under `runs/`."""
    with claimed(folder, "train") as path:
        write_files(path, Run.of(model).files())
    return path


def load_run(path: PathLike, rules: Any = None, features: Any = None) -> Run:
    """From a run's folder or zip, a trial log or a policy; ours or the original's."""
    name = run_name(path)
    with opened(path) as source:
        refuse_taxi(source, path)
        if source.is_dir():
            return _load_folder(name, source, rules, features)
        if _is_policy(read_text(source)):
            return Run.of_policy(name, load_policy(source, rules, features))
        trials = read_trials(source)
    compared = trials.attrs["original"] and trials["testing"].any()
    return Run(name, trials, optimal=optimal_on_time() if compared else None)


def _is_policy(text: str) -> bool:
    return is_original_table(text) or text[:100].lstrip().startswith("{")


def _load_folder(name: str, folder: Path, rules: Any, features: Any) -> Run:
    if not (folder / RUN_FILE).exists():
        logs = ", ".join(sorted(path.name for path in folder.glob("*") if path.suffix in (".csv", ".txt", ".json"))[:6])
        hint = f" Name a file in it: {logs}." if logs else ""
        raise SmartcabError(f"{folder} holds no {RUN_FILE}, so it is not a saved run.{hint}")
    with unstamped("run", read_text(folder / RUN_FILE), folder / RUN_FILE) as document:
        summary, optimal = document["summary"], document["optimal"]
        expected = int(summary["train_trials"] + summary["test_trials"])
        recorded = {"seed": int(summary["seed"]), "ticks": int(summary["ticks"]), "seconds": float(summary["seconds"])}
        if optimal is not None:
            optimal = {"on_time_rate": float(optimal["on_time_rate"]), "test_trials": int(optimal["test_trials"])}
            if not (0 <= optimal["on_time_rate"] <= 1 and optimal["test_trials"] > 0):
                raise ValueError("the optimal driver's figures are out of range")
        settings, complete = plain_settings(document["settings"]), bool(document["complete"])
    trials = read_trials(folder / TRIALS_FILE) if expected else _no_trials()
    if len(trials) != expected:
        raise SmartcabError(
            f"{folder / TRIALS_FILE} has {len(trials):,} of the run's {expected:,} trials: it may be cut off."
        )
    return Run(name, trials, load_policy(folder, rules, features), settings, complete, optimal, recorded)

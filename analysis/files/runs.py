"""A run: its trials, its policy and its settings, in memory or as a folder."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any, Self

import pandas as pd

from ...engine.errors import SmartcabError
from ...model import SmartcabModel
from ...model.collector import TRIAL_COLUMNS
from ..grades import grade_trials, optimal_on_time
from .archives import opened
from .kinds import kind_of
from .names import run_name, run_path
from .original_tables import original_table_text
from .policies import Attempt, Policy, load_policy, plain_settings, refuse_taxi
from .storage import (
    POLICY_FILE,
    RUN_FILE,
    TRIALS_FILE,
    PathLike,
    claimed,
    read_text,
    stamped,
    unstamped,
    write_files,
)
from .trial_logs import original_trials_csv, read_trials, trials_csv


@dataclass
class Run:
    """A study of the city, or as much of one as a file tells."""

    name: str
    trials: pd.DataFrame  # empty when only a policy is known
    policy: Policy | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    complete: bool = True
    optimal: dict[str, Any] | None = None  # the `optimal` driver in the same city: see `optimal_on_time`
    recorded: dict[str, Any] = field(default_factory=dict)  # what trials and policy cannot tell: seed, seconds
    rules_name: str | None = None  # what its trials were judged by; a trial log does not say
    path: Path | None = None  # where it was opened from

    @classmethod
    def of(
        cls, model: SmartcabModel, name: str = "", stop: Event | None = None, attempt: Attempt = contextlib.nullcontext
    ) -> Self:
        """The model as it is now. `stop` skips the optimal driver's run. A user's code is run in an `attempt`."""
        policy = Policy.of(model, attempt)
        recorded = {"seed": model.seed, "ticks": model.ticks, "seconds": model.seconds}
        name = name or model.settings.preset or f"seed {model.seed}"
        run = cls(name, model.trials, policy, policy.settings, model.complete, None, recorded, policy.rules_name)
        if model.grades and "model" not in model.in_python:
            with attempt():  # the optimal driver meets the user's dummies and lights
                run.optimal = optimal_on_time(model, stop)
        return run

    @classmethod
    def of_policy(cls, name: str, policy: Policy) -> Self:
        """A run of which only the policy is known."""
        return cls(name, _no_trials(), policy, policy.settings)

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading it."""
        return self.policy.notes if self.policy else []

    @property
    def judged_by(self) -> dict[str, Any]:
        """The names of the `rules` behind its grades and of the `audit_rules`. They differ only on request."""
        audit_rules = self.policy.rules_name if self.policy else None
        return {"rules": self.rules_name or audit_rules, "audit_rules": audit_rules}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As `summarize`, less what its files do not tell."""
        summary = dict(self.recorded)
        if len(self.trials) or self.recorded:
            summary |= grade_trials(self.trials, self.complete)
            summary.setdefault("ticks", int(self.trials["ticks"].sum()))
        if self.policy:
            summary |= self.policy.audit_summary()
        return summary

    def files(self, original_formats: bool = False) -> dict[str, str]:
        """By name. `run.json` comes last: a folder that has it has them all."""
        assert self.policy is not None
        files = {POLICY_FILE: self.policy.to_json(), TRIALS_FILE: trials_csv(self.trials)}
        if original_formats:
            stem = f"sim_{self.settings.get('preset') or 'improved-learning'}"
            files[f"{stem}.csv"] = original_trials_csv(self.trials)
            files[f"{stem}.txt"] = original_table_text(self.policy.q_table)
        facts = {"complete": self.complete, "rules": self.judged_by["rules"], "summary": self.summary}
        facts |= {"optimal": self.optimal, "settings": self.settings}
        return files | {RUN_FILE: stamped("run", facts)}


def _no_trials() -> pd.DataFrame:
    return pd.DataFrame(columns=list(TRIAL_COLUMNS), dtype=int)


def save_run(model: SmartcabModel, folder: PathLike | None = None) -> Path:
    """Into a new or empty folder, by default under `runs/`. An error in a user's code is raised after the save."""
    errors: list[Exception] = []

    @contextlib.contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            errors.append(error)

    with claimed(folder, "train") as path:
        write_files(path, Run.of(model, attempt=attempt).files())
    if errors:
        errors[0].add_note(f"The run is saved in {path}.")
        raise errors[0]
    return path


def load_run(path: PathLike, rules: Any = None, features: Any = None) -> Run:
    """From a run's folder or zip, a trial log or a policy; ours or the original's. See `load_policy` for the rest."""
    name = run_name(path)
    with opened(path) as source:
        refuse_taxi(source, path)
        if source.is_dir():
            run = _load_folder(name, source, rules, features)
        elif kind_of(source) in ("city", "original table") or read_text(source).lstrip().startswith("{"):
            run = Run.of_policy(name, load_policy(source, rules, features))
        else:
            run = _load_log(name, source, rules, features)
    run.path = run_path(path)
    return run


def _load_log(name: str, path: Path, rules: Any, features: Any) -> Run:
    trials = read_trials(path)
    if rules is not None or features is not None:
        unused = "features" if rules is None else "rules"
        raise SmartcabError(
            f"{path} is a trial log, which holds verdicts and no policy: {unused} have no effect on it."
        )
    compared = trials.attrs["original"] and trials["testing"].any()
    return Run(name, trials, optimal=optimal_on_time() if compared else None)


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
    policy = load_policy(folder, features=features)
    if differing := [key for key in settings if settings[key] != policy.settings.get(key)]:
        policy.notes.append(
            f"{RUN_FILE} and {POLICY_FILE} differ in {', '.join(differing)}: the trials may not be this policy's."
        )
    audited = policy if rules is None else policy.judged_by(rules)
    return Run(name, trials, audited, settings, complete, optimal, recorded, policy.rules_name)

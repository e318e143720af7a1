"""A saved policy: a Q-table, with what it was trained under. Opening one runs none of the user's code."""

import contextlib
import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ...agents import STATES, Action, Outcome, QTable, State
from ...agents.learning.features import DEADLINE
from ...agents.rulebook import Rulebook
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from ...model import Settings, SmartcabModel
from ...model.choices import Choices
from ...model.settings import components
from ...model.settings.checks import Whole
from ...model.settings.declarations import DRIVERS, ORIGINAL_WORLD, RULES, WORLD_SETTINGS
from ...model.tables import rulebook_for
from ..audits import audit, audit_summary, greedy_choices, no_count_note
from ..provenance import dummies_rules, lessons_of, settings_of
from ..rule_names import has_own_time_penalty, name_rules, stock_rulebooks
from .archives import opened
from .errors import NeedsCodeError, WrongProblemError
from .key_orders import settle
from .kinds import is_taxi, kind_of
from .original_tables import is_original_table, read_original_table
from .q_rows import fill_table, stored_rows, zero_non_finite
from .storage import (
    POLICY_FILE,
    PathLike,
    check_actions,
    count_rows,
    number_rows,
    read_text,
    stamped,
    unstamped,
)

_NOT_RECORDED = "its own code, and this file does not record its choices"
_NO_ANSWER = "code that did not return when it was asked"

Attempt = Callable[[], contextlib.AbstractContextManager[Any]]

_WORDS = {name: {str(value): value for value in values} for name, values in FEATURE_VALUES.items()}
_OUTCOMES = {str(outcome): outcome for outcome in Outcome}


@dataclass
class Policy:
    """A Q-table, with what it was trained under."""

    q_table: QTable
    rules: Rulebook  # what it is judged by
    settings: dict[str, Any]  # what it was trained under, as plain values
    own_time_penalty: bool = False  # the one part of a rule set that `rules` does not hold
    lessons: list[str] = field(default_factory=list)  # what the learner says that it learned
    notes: list[str] = field(default_factory=list)  # what was assumed in reading it
    choices: Choices | None = None  # what its cab does, unless that is to take the table's best actions

    @classmethod
    def of(cls, model: SmartcabModel, attempt: Attempt = contextlib.nullcontext) -> Self:
        """The cab's policy as it is now. Whatever a user's code can make fail is done in an `attempt`."""
        cab = model.cab
        policy = cls(cab.q_table, cab.rulebook, settings_of(model), has_own_time_penalty(cab.rules))
        if not np.isfinite(cab.q_table.values).all():
            policy.q_table = copy.deepcopy(cab.q_table)
            with attempt():
                zero_non_finite(policy.q_table.values)
        policy.choices = Choices(None, _NO_ANSWER)
        with attempt():
            policy.choices = model.choices()
        if np.array_equal(policy.choices.possible, greedy_choices(policy.q_table)):  # pyright: ignore[reportArgumentType]
            policy.choices = None
        policy.notes += _notes_on(policy.choices)
        with attempt():
            policy.lessons = lessons_of(cab.learner)
        return policy

    @property
    def rules_name(self) -> str:
        """What it is judged by, named by its table."""
        return name_rules(self.rules, self.own_time_penalty)

    def judged_by(self, rules: Any) -> Self:
        """The same Q-table under other rules: anything that the `rules` setting takes."""
        settings = Settings(rules=rules)
        rule_set = components.instance_for(settings, "rules")
        return replace(
            self,
            rules=rulebook_for(rule_set),
            settings=self.settings | {"rules": components.describe(settings)["rules"]},
            own_time_penalty=has_own_time_penalty(rule_set),
        )

    def audit_summary(self) -> dict[str, int | None]:
        """Its `states`, `safe_states` and `optimal_states`."""
        return audit_summary(self.q_table, self.rules, self.choices)

    def audit(self, frequencies: Any = None) -> pd.DataFrame:
        """A row for each state: see `analysis.audit`."""
        return audit(self.q_table, self.rules, frequencies, self.choices)

    def to_json(self) -> str:
        """The text of `policy.json`."""
        if not np.isfinite(self.q_table.values).all():
            raise SmartcabError("The Q-table holds a value that is not a finite number, so it cannot be saved.")
        features, rows = stored_rows(self.q_table)
        states = [
            {"state": [part if type(part) is int else str(part) for part in key], "q": values, "visits": visits}
            for key, values, visits in rows
        ]
        verdicts = [
            {
                "state": [str(getattr(state, name)) for name in FEATURE_VALUES],
                "outcome": [str(self.rules.judge(state, action)) for action in Action],
                "reward": self.rules.rewards[state.number].tolist(),
            }
            for state in STATES
        ]
        return stamped(
            "policy",
            {
                "settings": self.settings,
                "lessons": self.lessons,
                "features": ",".join(features),
                "longest_deadline": self.q_table.layers - 1,
                "actions": ",".join(map(str, Action)),
                "states": states,
                **_stored_choices(self.choices, self.q_table),
                "noise": self.rules.noise,
                "own_time_penalty": self.own_time_penalty,
                "rules": verdicts,
            },
        )

    def world(self, **given: Any) -> dict[str, Any]:
        """Settings that rebuild the city that it was trained in, but for those given."""
        return self._inherit(WORLD_SETTINGS, given)

    def for_testing(self, **given: Any) -> dict[str, Any]:
        """The same, with a learner that acts on the Q-table."""
        own_learner = ("learner",) if components.is_code(self.settings.get("learner")) else ()
        return {"learner": "q"} | self._inherit((*WORLD_SETTINGS, *own_learner), given)

    def continuation(self, **given: Any) -> dict[str, Any]:
        """The same, with the way that it learned. The schedules start afresh."""
        learning = self._learning() if given.get("train_trials") != 0 else ()
        return self._inherit((*WORLD_SETTINGS, "features", *learning), given)

    def _learning(self) -> dict[str, Any]:
        names = ("explore", "alpha", "gamma", *(() if self.settings.get("learner") in DRIVERS else ("learner",)))
        # Defaults are left out, as a model may refuse a setting that it has no use for.
        saved = {name: self.settings[name] for name in names if name in self.settings}
        return {name: value for name, value in saved.items() if value != getattr(Settings, name)}

    def needs_code(self) -> list[str]:
        """The settings of its world that only the user's code can restore."""
        return [name for name in WORLD_SETTINGS if name != "rules" and components.is_code(self.settings.get(name))]

    def stock_world(self) -> dict[str, Any]:
        """As `world`, with stock parts in place of those."""
        world = {name: self.settings[name] for name in WORLD_SETTINGS if name in self.settings}
        return world | dict.fromkeys(self.needs_code()) | self._recorded_rules()

    def _inherit(self, names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in given.items() if value is not None}
        settled = given.keys() | Settings.presets.get(Settings.parse("preset", given.get("preset")), {}).keys()
        saved = {name: self.settings[name] for name in names if name in self.settings and name not in settled}
        if "rules" in saved and not self.own_time_penalty:
            saved |= self._recorded_rules()
        elif saved.get("rules") in RULES.names and not self._has_live_rules():
            saved["rules"] = f"edited {saved['rules']}{components.IN_PYTHON}"  # its time penalty was in agents/rules.py
        for name, value in saved.items():
            if components.is_code(value):
                stock = ",".join(self.q_table.features) if name == "features" else Settings.stock_name(name)
                raise NeedsCodeError(
                    f"This policy was trained with {name} {value}, and opening a run never runs code by itself.",
                    name,
                    stock,
                )
        return saved | given

    def _has_live_rules(self) -> bool:
        """Whether the stock name in its settings gives, here and now, the rules that it was trained under."""
        live = self.judged_by(self.settings["rules"])
        return live.own_time_penalty == self.own_time_penalty and live.rules.agrees_with(self.rules)

    def _recorded_rules(self) -> dict[str, Any]:
        """Settings that give its table of rules: the stock name if that still does, or else the table itself."""
        name = self.settings["rules"]
        if name in RULES.names and self.rules.agrees_with(rulebook_for(name)):
            return {"rules": name}
        rulebook = Rulebook(self.rules.outcomes, self.rules.rewards, self.rules.noise)
        rulebook.label = name
        recorded: dict[str, Any] = {"rules": rulebook}
        if name in RULES.names:
            rulebook.label = f"saved {name}{components.IN_PYTHON}"
            if self.settings.get("dummy_rules") is None:
                recorded["dummy_rules"] = dummies_rules(components.instance_for(Settings(rules=name), "rules"))
        return recorded


def load_policy(path: PathLike, rules: Any = None, features: Any = None) -> Policy:
    """From a run's folder or zip, a `policy.json`, or the original's `sim_*.txt`.

    `rules` replaces those that it is judged by. `features` names the order of the original's keys; ours
    name their own.
    """
    with opened(path) as source:
        refuse_taxi(source, path)
        if source.is_dir():
            if not (source / POLICY_FILE).exists():
                raise SmartcabError(f"{path} holds no {POLICY_FILE}. Name a run's folder.")
            source /= POLICY_FILE
        return parse_policy(read_text(source), source, rules, features)


def refuse_taxi(source: Path, name: object) -> None:
    """Where only the city's files will do."""
    if is_taxi(source):
        raise WrongProblemError(f"{name} holds a taxi's run or Q-table, not the city's.", "taxi")


def key_order(path: PathLike, features: Any) -> Any:
    """Where the `features` setting doubles as the order of the original's keys: it, if this is such a table."""
    return features if kind_of(Path(path)) == "original table" else None


def parse_policy(text: str, source: object, rules: Any = None, features: Any = None) -> Policy:
    """As `load_policy`, from a file's text. Errors call it `source`."""
    features = Settings.parse("features", features)
    is_json = text.lstrip().startswith("{")
    if not is_json and is_original_table(text):
        judge = None if rules is None else rulebook_for(rules)
        table, name, notes = settle(read_original_table(text, source), source, features, judge)
        policy = Policy(table, stock_rulebooks()[name], ORIGINAL_WORLD | {"rules": name}, notes=notes)
    elif is_json:
        policy = _from_json(text, source)
        if features is not None and set(features) != set(policy.q_table.features):
            raise SmartcabError(
                f"{source} names its own features, {','.join(policy.q_table.features)}, so it takes no others."
            )
    elif not text.strip():
        raise SmartcabError(f"{source} is empty.")
    else:
        raise SmartcabError(f"{source} is not a policy: expected a run's {POLICY_FILE} or the original's sim_*.txt.")
    return policy if rules is None else policy.judged_by(rules)


def _from_json(text: str, source: object) -> Policy:
    with unstamped("policy", text, source) as document:
        features = Settings.parse("features", document["features"])
        check_actions(document, [str(action) for action in Action])
        states, verdicts = document["states"], document["rules"]
        table = fill_table(
            features,
            [_key(features, entry["state"]) for entry in states],
            number_rows(states, "q", len(Action)),
            count_rows(states, "visits", len(Action)),
            document["longest_deadline"],
        )
        if [_key(FEATURE_VALUES, entry["state"]) for entry in verdicts] != [_key_of(state) for state in STATES]:
            raise ValueError(f"its rules do not list the {len(STATES)} states in order")
        outcomes = [[_OUTCOMES[word] for word in entry["outcome"]] for entry in verdicts]
        rulebook = Rulebook(outcomes, number_rows(verdicts, "reward", len(Action)), document["noise"])
        lessons = [str(lesson) for lesson in document["lessons"] or ()]
        settings = plain_settings(document["settings"])
        choices = _choices_from(document, table, settings)
        return Policy(
            table, rulebook, settings, bool(document["own_time_penalty"]), lessons, _notes_on(choices), choices
        )


def _notes_on(choices: Choices | None) -> list[str]:
    if choices is None or choices.why_unknown:
        return no_count_note(choices)
    return ["The audit is of what its cab's own code does, which is not always its Q-table's best action."]


def _stored_choices(choices: Choices | None, table: QTable) -> dict[str, Any]:
    """Only where they are not the table's."""
    if choices is None or choices.possible is None:
        return {"choices": [], "choices_depend_on": choices and choices.why_unknown}
    entries = [
        {
            "state": list(map(str, _key_of(STATES[state]))),
            "deadline": layer,
            "would": [str(action) for action in Action if choices.possible[layer, state, action]],
        }
        for layer, state in np.argwhere((choices.possible != greedy_choices(table)).any(axis=2)).tolist()
    ]
    return {"choices": entries, "choices_depend_on": None}


def _choices_from(document: dict[str, Any], table: QTable, settings: dict[str, Any]) -> Choices | None:
    if "choices" not in document:  # as 0.1.0 wrote it
        own_learner = components.is_code(settings.get("learner")) and table.visits.any()
        return Choices(None, _NOT_RECORDED) if own_learner or components.is_code(settings.get("cab_class")) else None
    if why_unknown := document["choices_depend_on"]:
        return Choices(None, str(why_unknown))
    possible = greedy_choices(table)
    for entry in document["choices"]:
        layer = Whole(0, table.layers - 1).check("a deadline", entry["deadline"])
        would = [_WORDS["oncoming"][word] for word in entry["would"]]
        if not would:
            raise ValueError("one of its choices has no action")
        possible[layer, State(*_key(FEATURE_VALUES, entry["state"])).number] = np.isin(list(Action), would)
    return Choices(possible) if document["choices"] else None


def plain_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Check stored settings, and keep them as they were written."""
    for name, value in settings.items():
        if isinstance(value, list | dict) or (value is None and name == "rules"):
            raise ValueError(f"the setting {name} is {value!r}")
        if not components.is_code(value):
            Settings.parse(name, value)
    return {"rules": settings["rules"]} | settings


def _key(features: Any, words: list[Any]) -> tuple[Any, ...]:
    return tuple(word if name == DEADLINE else _WORDS[name][word] for name, word in zip(features, words, strict=True))


def _key_of(state: Any) -> tuple[Any, ...]:
    return tuple(getattr(state, name) for name in FEATURE_VALUES)

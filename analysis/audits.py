"""The exact audit: what a cab would do in each of the 384 states, and what would follow."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..agents import STATES, Action, Outcome, QTable, RuleSet
from ..agents.learning.features import DEADLINE
from ..agents.state import ACTIONS, FEATURE_VALUES
from ..engine.errors import SmartcabError
from ..model import Settings, SmartcabModel
from ..model.choices import Choices
from ..model.tables import rulebook_for
from .rule_names import name_rules
from .text import words

UNSAFE, NEVER_VISITED, SUBOPTIMAL, OPTIMAL = STATUSES = ("unsafe", "never visited", "suboptimal", "optimal")
Q_COLUMNS = [f"q_{action}" for action in Action]

_FREQUENCY_AGENT_TRIALS = 3_000_000


class Verdicts(NamedTuple):
    """Arrays by state. Of a table with the deadline, they show the deadline at which it does worst."""

    values: NDArray[np.float64]  # [state, action]
    chosen: NDArray[np.bool_]  # [state, action]: it may take it
    best: NDArray[np.bool_]  # [state, action]: tied for the best base reward
    outcome: NDArray[np.uint8]  # the worst that a chosen action leads to
    regret: NDArray[np.float64]  # the most base reward that a chosen action gives up
    optimal: NDArray[np.bool_]
    visits: NDArray[np.int64]  # at all deadlines together
    deadline: NDArray[np.int64]

    @property
    def safe(self) -> NDArray[np.bool_]:
        """Whether every chosen action is legal."""
        return self.outcome == Outcome.OK

    @property
    def status(self) -> NDArray[np.str_]:
        """One of `STATUSES`."""
        blank = self.chosen.all(axis=1) & (self.visits == 0)
        return np.select([blank, ~self.safe, ~self.optimal], [NEVER_VISITED, UNSAFE, SUBOPTIMAL], OPTIMAL)


def greedy_choices(q_table: QTable) -> NDArray[np.bool_]:
    """By [ticks left, state, action]: whether it is tied for the highest Q-value."""
    values = q_table.by_state()[0]
    return values == values.max(axis=2, keepdims=True)


def judge_policy(q_table: QTable, rules: RuleSet | str, choices: Choices | None = None) -> Verdicts:
    """What would be done in each state, and what would follow. Without known `choices`, the table's best actions."""
    rulebook = rulebook_for(rules)
    values = q_table.by_state()[0]
    if not np.isfinite(values).all():
        raise SmartcabError("The Q-table holds a value that is not a finite number.")
    first = int(q_table.layers > 1)  # with no ticks left there is nothing to decide
    chosen = greedy_choices(q_table) if choices is None or choices.possible is None else choices.possible
    values, chosen = values[first:], chosen[first:]
    shortfall = rulebook.rewards.max(axis=1, keepdims=True) - rulebook.rewards
    outcome, regret = (chosen * rulebook.outcomes).max(axis=2), (chosen * shortfall).max(axis=2)
    worst = np.lexsort((regret, outcome), axis=0)[-1], np.arange(len(STATES))
    return Verdicts(
        values=values[worst],
        chosen=chosen[worst],
        best=shortfall == 0,
        outcome=outcome[worst],
        regret=regret[worst],
        optimal=~regret.any(axis=0),
        visits=_visits_by_state(q_table),
        deadline=worst[0] + first,
    )


def _visits_by_state(q_table: QTable) -> NDArray[np.int64]:
    rows = np.sort(q_table.rows, axis=0)
    is_new = np.diff(rows, axis=0, prepend=-1) != 0  # a feature may give several deadlines one row
    return q_table.visits.sum(axis=1)[rows].sum(axis=0, where=is_new)


def audit_counts(q_table: QTable, rules: RuleSet | str, choices: Choices | None = None) -> dict[str, Any]:
    """In how many states it is safe, and in how many optimal: None for a cab whose `choices` cannot be known."""
    if choices and choices.why_unknown:
        return {"safe_states": None, "optimal_states": None}
    verdicts = judge_policy(q_table, rules, choices)
    return {"safe_states": int(verdicts.safe.sum()), "optimal_states": int(verdicts.optimal.sum())}


def audit_summary(q_table: QTable, rules: RuleSet | str, choices: Choices | None) -> dict[str, int | None]:
    """The audit as a run's results have it."""
    return {"states": len(STATES), **audit_counts(q_table, rules, choices)}


def no_count_note(choices: Choices | None) -> list[str]:
    """Why there is no count, if there is none."""
    if not (choices and choices.why_unknown):
        return []
    return [f"No count: what the cab does depends on {choices.why_unknown}. Its policy map shows only its Q-table."]


def audit(
    q_table: QTable,
    rules: RuleSet | str,
    frequencies: NDArray[np.float64] | None = None,
    choices: Choices | None = None,
) -> pd.DataFrame:
    """A row for each state, the worst first and then the most frequent. The index is the place in `STATES`.

    `frequencies` is each state's share of the ticks (see `state_frequencies`); by default, of the visits.
    With `choices=model.choices()`, it audits what that cab does, and not only its Q-table.
    """
    rulebook = rulebook_for(rules)
    verdicts = judge_policy(q_table, rulebook, choices)
    shares = verdicts.visits / max(verdicts.visits.sum(), 1) if frequencies is None else frequencies
    frame = pd.DataFrame(
        {
            **{name: [str(getattr(state, name)) for state in STATES] for name in FEATURE_VALUES},
            **({DEADLINE: verdicts.deadline} if q_table.has_deadline else {}),
            "status": verdicts.status,
            "safe": verdicts.safe,
            "optimal": verdicts.optimal,
            "would": _actions(verdicts.chosen),
            "outcome": [str(Outcome(outcome)) for outcome in verdicts.outcome],
            "should": _actions(verdicts.best),
            "regret": verdicts.regret,
            "visits": verdicts.visits,
            "frequency": shares,
            **dict(zip(Q_COLUMNS, verdicts.values.T, strict=True)),
        }
    )
    frame.attrs["rules"] = name_rules(rulebook)
    frame.attrs["only_the_table"] = bool(choices and choices.why_unknown)
    worst_first = np.lexsort((-shares, verdicts.optimal, -verdicts.outcome.astype(int)))
    return frame.iloc[worst_first]


def _actions(flags: NDArray[np.bool_]) -> list[str]:
    return [" ".join(str(action) for action in ACTIONS if row[action]) for row in flags.tolist()]


def actions_in(text: str) -> list[Action]:
    """From the `would` or `should` column."""
    return [Action[name.upper()] for name in text.split()]


def findings(audited: pd.DataFrame) -> list[str]:
    """Each unsafe, suboptimal or never-visited state of an audit, in words."""
    unvisited = (audited["visits"] == 0) & bool(audited["visits"].any())
    listed = audited[(audited["status"] != OPTIMAL) | unvisited]
    return [_finding(row) for row in listed.itertuples()]


def _finding(row: Any) -> str:
    situation = words.describe_state(STATES[row.Index])
    if hasattr(row, DEADLINE):
        situation += f", {words.count(row.deadline, 'tick')} left"
    would = words.describe_actions(actions_in(row.would))
    if row.status == OPTIMAL:
        return f"Never visited: {situation}. It would {would}, which is right."
    follows = "legal, but it earns less" if row.safe else f"a {row.outcome.replace('_', ' ')}"
    if " " in row.would:
        follows = f"at worst {follows}"
    often = f" (1 tick in {1 / row.frequency:,.0f})" if row.frequency else ""
    return (
        f"{row.status.capitalize()}{often}: {situation}. It would {would}: {follows}. "
        f"It should {words.describe_actions(actions_in(row.should))}."
    )


def state_frequencies(q_table: QTable, **world: Any) -> NDArray[np.float64]:
    """Each state's share of the ticks when this policy drives, in a city with these settings."""
    settings = Settings.of(**world)
    trials = max(_FREQUENCY_AGENT_TRIALS // (settings.num_dummies + settings.width * settings.height) // 2, 10)
    features = [*FEATURE_VALUES, *([DEADLINE] if q_table.has_deadline else [])]
    # With both rates at 0, training changes nothing but the count of visits.
    frozen = {"epsilon": 0, "alpha": 0, "train_trials": trials, "test_trials": 0}
    model = SmartcabModel(policy=q_table, features=features, rng=0, **frozen, **world)
    model.cab.q_table.visits[:] = 0
    model.run_model()
    return model.cab.q_table.by_state()[1].sum(axis=(0, 2)) / model.ticks

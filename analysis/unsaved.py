"""Only the Q-table is saved. These notes say when a cab may be more than that, or has not come back as it was."""

from typing import Any

from ..agents import STATES
from ..model import SmartcabModel
from ..model.settings import components
from .audits import greedy_choices
from .files.policies import Policy
from .provenance import settings_of

_ONLY_THE_TABLE = "Only the Q-table is saved: whatever your code learned outside it is lost."


def notes_on_saving(policy: Policy) -> list[str]:
    """For a cab that has just been trained, if it does not simply take its Q-table's best actions."""
    if policy.choices is None:
        return []
    if policy.choices.possible is None:
        return [_ONLY_THE_TABLE]
    states = states_that_differ(policy.choices.possible, greedy_choices(policy.q_table))
    return [f"In {states} of {len(STATES)} states, the cab does not act as its Q-table says. {_ONLY_THE_TABLE}"]


def notes_on_reopening(policy: Policy, model: SmartcabModel) -> list[str]:
    """For a model built from the policy of a user's own cab or learner, unless it is seen to act as that did."""
    own = [name for name in ("cab_class", "learner") if components.is_code(policy.settings.get(name))]
    if not own:
        return []
    saved = greedy_choices(policy.q_table) if policy.choices is None else policy.choices.possible
    now = None if saved is None else model.choices().possible
    if saved is None or now is None:
        return [f"It cannot be checked that this cab acts as the saved one did. {_ONLY_THE_TABLE}"]
    if not (states := states_that_differ(saved, now)):
        return []
    settings = settings_of(model)
    if dropped := [name for name in own if not components.is_code(settings[name])]:
        cause = f"It runs without {' and '.join(policy.settings[name] for name in dropped)}."
    else:
        cause = "Either your code has changed, or it keeps what it learns outside the Q-table, which alone is saved."
    return [f"Warning: this cab acts otherwise than the saved one in {states} of {len(STATES)} states. {cause}"]


def states_that_differ(first: Any, second: Any) -> int:
    """Of two `Choices.possible`, at the deadlines that both have."""
    if len(first) > 1 and len(second) > 1:
        first, second = first[: len(second)], second[: len(first)]
    return int((first != second).any(axis=(0, 2)).sum())

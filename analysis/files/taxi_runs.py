"""A taxi's run as files."""

from pathlib import Path
from typing import Any

import numpy as np

from ...model import TaxiModel, TaxiSettings
from ...model.settings import components as parts
from ...model.settings.checks import Number, Whole
from ...model.taxi import TaxiPolicy
from ...model.taxi_world import ACTION_NAMES, STATE_COUNT
from .storage import PathLike, count_rows, number_rows, read_text, stamped, unstamped

POLICY_FILE = "taxi-policy.json"


def taxi_files(model: TaxiModel) -> dict[str, str]:
    """By name. `run.json` comes last: a folder that has it has them all."""
    policy, settings = model.policy, parts.describe(model.settings)
    states = [
        {"q": q, "visits": visits} for q, visits in zip(policy.values.tolist(), policy.visits.tolist(), strict=True)
    ]
    remembered = [
        [*place[:2], *(column.item(*place) for column in policy.memory)]
        for place in np.argwhere(policy.memory.chances).tolist()
    ]
    content = {"settings": settings, "actions": ",".join(ACTION_NAMES), "states": states, "memory": remembered}
    return {
        POLICY_FILE: stamped("taxi-policy", content),
        "episodes.csv": model.episodes.to_csv(index=False, lineterminator="\n"),
        "run.json": stamped("taxi-run", {"summary": model.summary(), "settings": settings}),
    }


def load_taxi(path: PathLike) -> tuple[TaxiPolicy, dict[str, Any]]:
    """From a run's folder or its policy file: the policy, and the settings that carry over to further training."""
    path = Path(path, POLICY_FILE) if Path(path).is_dir() else Path(path)
    with unstamped("taxi-policy", read_text(path), path) as document:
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
        carried = ("rainy", "gamma", "alpha", "explore", "replays", "step_limit")
        return policy, {name: TaxiSettings.parse(name, document["settings"][name]) for name in carried}

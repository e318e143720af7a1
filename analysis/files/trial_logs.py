"""Trial logs as CSV: ours and the original's, as programs and spreadsheets save them."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...model.collector import OUTCOME_COLUMNS, TRIAL_COLUMNS
from .sheets import Sheet
from .storage import PathLike

ORIGINAL_COLUMNS = (
    *("trial", "testing", "parameters", "initial_deadline", "final_deadline"),
    *("net_reward", "actions", "success"),
)


def trials_csv(trials: pd.DataFrame) -> str:
    """The text of `trials.csv`."""
    return _csv(TRIAL_COLUMNS, "%d,%s,%r,%r,%d,%d,%r,%d,%d,%d,%d,%d,%s\n", [trials[name] for name in TRIAL_COLUMNS])


def original_trials_csv(trials: pd.DataFrame) -> str:
    """The trials as the original logs them."""
    row = "%d,%s,\"{'a': %r, 'e': %r}\",%d,%d,%r,\"{0: %d, 1: %d, 2: %d, 3: %d, 4: %d}\",%d\n"
    columns = [
        trials.groupby("testing").cumcount() + 1,
        *(trials[name] for name in ("testing", "alpha", "epsilon", "deadline")),
        trials["deadline"] - trials["ticks"],
        *(trials[name] for name in ("reward", *OUTCOME_COLUMNS, "on_time")),
    ]
    return _csv(ORIGINAL_COLUMNS, row, columns)


def _csv(header: tuple[str, ...], row: str, columns: list[Any]) -> str:
    # Every field is a number, and this is three times as fast as DataFrame.to_csv.
    return ",".join(header) + "\n" + "".join(map(row.__mod__, zip(*(c.tolist() for c in columns), strict=True)))


def read_trials(path: PathLike) -> pd.DataFrame:
    """The same frame as the DataCollector's `trials`. `attrs["original"]` says whose format it was."""
    sheet = Sheet(Path(path), "trial", ("trial", "testing"), [TRIAL_COLUMNS, ORIGINAL_COLUMNS])
    original = sheet.columns == ORIGINAL_COLUMNS
    columns = _original_columns(sheet) if original else _our_columns(sheet)
    trials = pd.DataFrame(columns)[list(TRIAL_COLUMNS)]
    counts = trials[list(OUTCOME_COLUMNS)].to_numpy()
    sheet.refuse((counts < 0).any(axis=1), "a count of actions is negative")
    sheet.refuse(counts.sum(axis=1) != trials["ticks"], "the counts of actions do not add up to the ticks")
    sheet.refuse(trials.duplicated(["testing", "trial"]), "this trial's number is there twice")
    trials = trials.sort_values(["testing", "trial"], ignore_index=True)
    if original:  # its numbers restart for testing
        training = trials.loc[~trials["testing"], "trial"]
        trials.loc[trials["testing"], "trial"] += training.max() if len(training) else 0
    trials.attrs["original"] = original
    return trials


def _our_columns(sheet: Sheet) -> dict[str, Any]:
    readers = {"testing": sheet.flags, "on_time": sheet.flags} | dict.fromkeys(
        ("epsilon", "alpha", "reward"), sheet.numbers
    )
    return {name: readers.get(name, sheet.wholes)(name) for name in TRIAL_COLUMNS}


def _original_columns(sheet: Sheet) -> dict[str, Any]:
    deadline = sheet.wholes("initial_deadline")
    epsilon, alpha = sheet.entries("parameters", ["e", "a"])
    counts = sheet.entries("actions", list("01234"))
    return {
        "trial": sheet.wholes("trial"),
        "testing": sheet.flags("testing"),
        "epsilon": epsilon,
        "alpha": alpha,
        "deadline": deadline,
        "ticks": deadline - sheet.wholes("final_deadline"),
        "reward": sheet.numbers("net_reward"),
        **{name: sheet.as_wholes("actions", count) for name, count in zip(OUTCOME_COLUMNS, counts, strict=True)},
        "on_time": sheet.flags("success"),
    }

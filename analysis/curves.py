"""Rolling averages of the trials, thinned to what a chart can show."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..model.collector import OUTCOME_COLUMNS
from .grades import Trials

BAD_OUTCOMES = OUTCOME_COLUMNS[1:]


def default_window(trials: int) -> int:
    """Five trials for a short run; for a long one, a round number near a fiftieth of it."""
    return min(trials, 5) if trials < 50 else max(10, int(float(f"{trials / 50:.1g}")))


def learning_curves(trials: Trials, window: int | None = None, points: int = 400) -> pd.DataFrame:
    """Each row describes the `window` trials that end at `trial`, with at most `points` rows.

    The columns: each kind of bad action and `bad`, their sum, as shares of all actions; `reward` per
    action; the `on_time` rate; and that trial's `epsilon` and `alpha`.
    """
    window, ends = _thin(len(trials["trial"]), window, points)

    def rolling_sum(column: str) -> np.ndarray:
        return _rolling_sum(trials[column], window, ends)

    ticks = np.maximum(rolling_sum("ticks"), 1)
    bad = {kind: rolling_sum(kind) / ticks for kind in BAD_OUTCOMES}
    curves = pd.DataFrame(
        {
            **{column: np.asarray(trials[column])[ends - 1] for column in ("trial", "epsilon", "alpha")},
            **bad,
            "bad": sum(bad.values()),
            "reward": rolling_sum("reward") / ticks,
            "on_time": rolling_sum("on_time") / window,
        }
    )
    curves.attrs["window"] = window
    return curves


def taxi_curves(episodes: pd.DataFrame, window: int | None = None, points: int = 400) -> pd.DataFrame:
    """The mean `reward` and `steps` of the `window` episodes that end at each `episode`."""
    window, ends = _thin(len(episodes), window, points)
    means = {column: _rolling_sum(episodes[column], window, ends) / window for column in ("reward", "steps")}
    curves = pd.DataFrame({"episode": ends, **means})
    curves.attrs["window"] = window
    return curves


def _thin(total: int, window: int | None, points: int) -> tuple[int, np.ndarray]:
    window = max(min(window or default_window(total), total), 1)
    return window, np.unique(np.linspace(window, total, min(points, total)).round().astype(int))


def _rolling_sum(values: ArrayLike, window: int, ends: np.ndarray) -> np.ndarray:
    sums = np.concatenate([[0], np.cumsum(np.asarray(values))])
    return sums[ends] - sums[ends - window]

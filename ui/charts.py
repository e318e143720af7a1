"""The learning curves and the grades, as plain data for the browser to draw."""

from typing import Any

import numpy as np
import pandas as pd

from ..analysis import learning_curves
from ..analysis.curves import taxi_curves
from ..analysis.grades import Trials
from ..analysis.text import words
from ..analysis.text.sentences import describe_results
from ..model.collector import TRIAL_COLUMNS
from .rides import View

POINTS = 150
INK, BLUE, PURPLE, GREEN = "ink", "#2b8fd0", "#8f6be0", "#009e73"
_BAD_ACTIONS = {  # each with a colour and dashes, so that colour alone need not tell them apart
    "minor_violation": ("#56b4e9", [6, 2, 1, 2]),
    "major_violation": ("#e69f00", [5, 3]),
    "minor_accident": ("#cc79a7", [2, 2]),
    "major_accident": ("#d55e00", []),
}
_TONES = {"A": "good", "B": "poor", "C": "poor"}


def city_charts(trials: Trials) -> View:
    """Of the training trials."""
    training = int(np.count_nonzero(~np.asarray(trials["testing"], bool)))
    curves = learning_curves({name: np.asarray(trials[name])[:training] for name in TRIAL_COLUMNS}, points=POINTS)
    bad = [
        _line(curves, "bad", INK, name="all bad"),
        *(_line(curves, kind, *look) for kind, look in _BAD_ACTIONS.items()),
    ]
    rates = [_line(curves, "epsilon", BLUE), _line(curves, "alpha", PURPLE, [5, 3])]
    charts = [
        {"title": "Bad actions", "lines": bad, "percent": True, "min": 0},
        {"title": "Reward per action", "lines": [_line(curves, "reward", BLUE)]},
        {"title": "Trips on time", "lines": [_line(curves, "on_time", GREEN)], "percent": True, "min": 0, "max": 1},
        {"title": "Epsilon and alpha", "lines": rates, "min": 0, "max": 1},
    ]
    return _over(curves, "trial", charts)


def taxi_charts(episodes: pd.DataFrame) -> View:
    """Of the training episodes."""
    curves = taxi_curves(episodes, points=POINTS)
    charts = [
        {"title": "Return in training", "lines": [_line(curves, "reward", BLUE)]},
        {"title": "Steps in training", "lines": [_line(curves, "steps", GREEN)]},
    ]
    return _over(curves, "episode", charts)


def grades(label: str, summary: dict[str, Any]) -> list[View]:
    """A test's two grades under this label, in a list that is empty until it has them."""
    if summary["safety"] is None:
        return []
    results = describe_results(summary)
    letters = {name: summary[name.lower()] for name in ("Safety", "Reliability")}
    marks = [
        {"name": name, "letter": letter, "tone": _TONES.get(letter[0], "bad"), "detail": results[name]}
        for name, letter in letters.items()
    ]
    return [{"label": label, "marks": marks}]


def _line(curves: pd.DataFrame, column: str, colour: str, dashes: list[int] | None = None, name: str = "") -> View:
    values = curves[column].round(5).tolist()
    return {"name": name or column.replace("_", " "), "colour": colour, "dashes": dashes or [], "values": values}


def _over(curves: pd.DataFrame, unit: str, charts: list[View]) -> View:
    remark = f"means of {words.count(curves.attrs['window'], unit)}" if len(curves) else f"no training {unit}s"
    return {"x": curves[unit].tolist(), "remark": remark, "charts": charts}

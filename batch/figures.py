"""A sweep's figure."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analysis.figures import style
from ..analysis.figures.style import INK, MUTED, Page, dress
from ..analysis.text import words
from ..model.settings.components import IN_PYTHON
from .results import LOWER_IS_BETTER, RATES, SweepResult
from .statistics import FEWEST_FOR_INTERVAL

MOST_LABELS = 12

TITLES = {
    "reward_per_tick": "Reward per tick, in testing",
    "on_time_rate": "Share of test trips on time",
    "safe_states": "Safe states",
    "optimal_states": "Optimal states",
    "ticks_per_trial": "Ticks a test trip",
    "train_trials": "Training trials",
    "mean_length": "Steps a trip",
    "mean_return": "Return a trip",
    "solved_starts": "Starts that deliver",
    "optimal_starts": "Optimal starts",
    "steps": "Training steps",
}


def sweep_figure(result: SweepResult) -> Page:
    """The figure that suits the number of varied settings."""
    varied = [name for name, values in result.vary.items() if len(values) > 1]
    seeds = words.count(len(result.seeds), "seed")
    if len(varied) not in (1, 2):
        return _effects(result, varied, seeds) if varied else _by_seed(result, seeds)
    figure = _page(9)
    intervals = ", with 95% intervals" if len(varied) == 1 and len(result.seeds) >= FEWEST_FOR_INTERVAL else ""
    figure.headline(f"The effect of {' and '.join(varied)}", f"Means over {seeds}{intervals}.")
    for name, axes in zip(_drawn(result), figure.subplots(2, 2).flat, strict=True):
        dress(axes, _title(result, name), varied[-1])
        (_curve if len(varied) == 1 else _heat_map)(axes, result, varied, name)
    return figure


def _title(result: SweepResult, name: str) -> str:
    """With what a count is out of, if that is the same in every run."""
    totals = set(result.experiment.out_of(result.runs[result.runs[name].notna()]).get(name, ()))  # pyright: ignore
    return f"{TITLES[name]}, of {totals.pop():,.0f}" if len(totals) == 1 and name not in RATES else TITLES[name]


def _in_order(result: SweepResult, column: str) -> np.ndarray:
    """As the grid is laid out, not as it is ranked."""
    return result.by_setting[column].to_numpy(float)


def _label(value: Any) -> str:
    text = f"{value:,g}" if isinstance(value, float) else f"{value:,}" if type(value) is int else str(value)
    return style.shorten(text.replace(IN_PYTHON, ""), 28).replace("$", r"\$")


def _mark(axis: Any, places: Any, values: list[Any]) -> None:
    every = -(-len(values) // MOST_LABELS)
    labels = [_label(value) for value in values[::every]]
    slanted = axis.axis_name == "x" and max(map(len, labels)) * len(labels) > 140 / axis.axes.get_gridspec().ncols
    axis.set_ticks(places[::every], labels, **({"rotation": 30, "ha": "right"} if slanted else {}))


def _curve(axes: Axes, result: SweepResult, varied: list[str], name: str) -> None:
    values = result.vary[varied[0]]
    mean, low, high = (_in_order(result, name + suffix) for suffix in ("", "_low", "_high"))
    axes.ticklabel_format(axis="y", useOffset=False)
    if not all(type(value) in (int, float) for value in values):
        places = np.arange(len(values))
        axes.vlines(places, low, high, color=style.SKY, linewidth=9)
        axes.plot(places, mean, "D", color=style.BLUE)
        axes.set_xlim(-0.5, len(values) - 0.5)
        _mark(axes.xaxis, places, values)
        return
    order = np.argsort(values)
    x = np.array(values)[order]
    axes.fill_between(x, low[order], high[order], color=style.SKY, alpha=0.4, linewidth=0)
    axes.plot(x, mean[order], "o-" if len(x) < 40 else "-", color=style.BLUE, linewidth=2)
    if x[0] > 0 and x[-1] / x[0] >= 30:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}")


def _heat_map(axes: Axes, result: SweepResult, varied: list[str], name: str) -> None:
    rows, columns = (result.vary[setting] for setting in varied)
    means = _in_order(result, name).reshape(len(rows), len(columns))
    image = axes.imshow(means, cmap="viridis_r" if name in LOWER_IS_BETTER else "viridis", aspect="auto")
    axes.grid(False)
    axes.set_ylabel(varied[0], color=MUTED, size=11)
    _mark(axes.xaxis, np.arange(len(columns)), columns)
    _mark(axes.yaxis, np.arange(len(rows)), rows)
    if max(means.shape) > 10:
        axes.figure.colorbar(image)
        return
    for (row, column), mean in np.ndenumerate(means):
        light = np.isnan(mean) or np.mean(image.to_rgba(mean)[:2]) > 0.45
        axes.text(
            column,
            row,
            "" if np.isnan(mean) else f"{mean:.4g}",
            ha="center",
            va="center",
            color=INK if light else "white",
        )


def _effects(result: SweepResult, varied: list[str], seeds: str) -> Page:
    across = min(len(varied), 4)
    down = -(-len(varied) // across)
    figure = _page(1.2 + 4.3 * down)
    figure.headline(
        "The effect of each setting",
        f"A dot is one combination's mean over {seeds}. The line joins the means of the combinations with each value.",
    )
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    means = _in_order(result, result.rank_by)
    for setting, axes in zip(varied, panels, strict=False):
        values = result.vary[setting]
        places = np.array([values.index(value) for value in result.grid[setting]])
        axes.scatter(
            places + np.random.default_rng(0).uniform(-0.2, 0.2, len(places)),
            means,
            18,
            style.SKY,
            alpha=0.7,
            linewidths=0,
        )
        axes.plot(pd.Series(means).groupby(places).mean(), "D-", color=style.BLUE, linewidth=2)
        dress(axes, _title(result, result.rank_by) if axes is panels[0] else "", setting)
        _mark(axes.xaxis, np.arange(len(values)), values)
    for spare in panels[len(varied) :]:
        spare.set_axis_off()
    return figure


def _by_seed(result: SweepResult, seeds: str) -> Page:
    figure = _page(9)
    figure.headline("How the seeds differ", f"One setting, {seeds}.")
    for name, axes in zip(_drawn(result), figure.subplots(2, 2).flat, strict=True):
        axes.hist(result.runs[name].dropna().to_numpy(float), "sturges", color=style.BLUE, rwidth=0.9)
        dress(axes, _title(result, name))
        axes.set_ylabel("seeds", color=MUTED, size=11)
        axes.ticklabel_format(axis="x", useOffset=False)
        axes.locator_params(axis="x", nbins=6)
        axes.locator_params(axis="y", integer=True)
    return figure


def _page(height: float) -> Page:
    figure = Page(13, height, layout="constrained")
    figure.get_layout_engine().set(rect=(0.01, 0.01, 0.98, 0.99 - 1 / height), hspace=0.06, wspace=0.05)  # pyright: ignore
    return figure


def _drawn(result: SweepResult) -> list[str]:
    return list(dict.fromkeys([result.rank_by, *result.experiment.results]))[:4]

"""A sweep's figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..analysis import style, words
from ..analysis.style import INK, MUTED, Page, dress
from .results import LOWER_IS_BETTER, SweepResult

MOST_RANKED, MOST_LABELS = 25, 12

TITLES = {
    "reward_per_tick": "Reward per tick, in testing",
    "on_time_rate": "Share of test trips on time",
    "safe_states": "Safe states, of 384",
    "optimal_states": "Optimal states, of 384",
    "ticks_per_trial": "Ticks a test trip",
    "train_trials": "Training trials",
    "mean_length": "Steps a trip",
    "mean_return": "Return a trip",
    "solved_starts": "Starts that deliver, of 300",
    "optimal_starts": "Optimal starts, of 300",
    "steps": "Training steps",
}


def sweep_figure(result: SweepResult) -> Page:
    varied = [name for name, values in result.vary.items() if len(values) > 1]
    seeds = words.count(len(result.seeds), "seed")
    if len(varied) not in (1, 2):
        return _ranking(result, seeds)
    figure = Page(13, 9, layout="constrained")
    figure.get_layout_engine().set(rect=(0.01, 0.01, 0.98, 0.88), hspace=0.06, wspace=0.05)  # pyright: ignore
    intervals = ", with 95% bootstrap intervals" * (len(varied) == 1 and len(result.seeds) > 1)
    figure.headline(f"The effect of {' and '.join(varied)}", f"Means over {seeds}{intervals}.")
    drawn = list(dict.fromkeys([result.rank_by, *result.experiment.results]))[:4]
    for name, axes in zip(drawn, figure.subplots(2, 2).flat, strict=True):
        dress(axes, TITLES[name], varied[-1])
        (_curve if len(varied) == 1 else _heat_map)(axes, result, varied, name)
    return figure


def _in_order(result: SweepResult, column: str) -> np.ndarray:
    """As the grid is laid out, not as it is ranked."""
    return result.by_setting[column].to_numpy(float)


def _label(value: Any) -> str:
    text = f"{value:,g}" if isinstance(value, float) else f"{value:,}" if type(value) is int else str(value)
    return style.shorten(text, 28).replace("$", r"\$")


def _mark(axis: Any, places: Any, values: list[Any]) -> None:
    every = -(-len(values) // MOST_LABELS)
    labels = [_label(value) for value in values[::every]]
    slanted = axis.axis_name == "x" and max(map(len, labels)) * len(labels) > 58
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


def _ranking(result: SweepResult, seeds: str) -> Page:
    best, name = result.summary.head(MOST_RANKED), result.rank_by
    height = 2.2 + 0.32 * len(best)
    figure = Page(13, height, layout="constrained")
    figure.get_layout_engine().set(rect=(0.02, 0, 0.96, 1 - 0.95 / height))  # pyright: ignore
    figure.headline(
        f"The best {len(best)} of {words.count(len(result.summary), 'setting')}",
        f"Means over {seeds}, with 95% bootstrap intervals. A diamond marks a setting that no other surely beats.",
    )
    axes = figure.subplots()
    dress(axes, xlabel=TITLES[name])
    places, first = np.arange(len(best)), best["rank"].eq(1).fillna(False).to_numpy(bool)
    axes.hlines(places, best[f"{name}_low"], best[f"{name}_high"], color=style.SKY, linewidth=6)
    axes.plot(best[name][first], places[first], "D", color=style.BLUE)
    axes.plot(best[name][~first], places[~first], "o", color=MUTED)
    labels = [", ".join(f"{key} {_label(best[key].tolist()[place])}" for key in result.vary) for place in places]
    axes.set_yticks(places, labels)
    axes.set_ylim(len(best) - 0.5, -0.5)
    return figure

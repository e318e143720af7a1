"""The taxi's report: its learning curve, and how it does from each start."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...model import TaxiModel
from ...model.taxi_world import SIDE, STANDS, TaxiWorld, layer
from ..curves import taxi_curves
from ..files.taxi_runs import TaxiRun
from ..text import words
from . import style
from .style import INK, MUTED, Page, dress

_ARROWS = "\N{DOWNWARDS ARROW}\N{UPWARDS ARROW}\N{RIGHTWARDS ARROW}\N{LEFTWARDS ARROW}PD"
_FILLS = np.array([[168, 50, 10], [245, 192, 74], [227, 244, 238]]) / 255  # never delivers, delivers, optimal


def taxi_figure(taxi: TaxiRun | TaxiModel) -> Page:
    """Its learning curves, if it has any, and its first action from each start."""
    run = taxi if isinstance(taxi, TaxiRun) else TaxiRun.of(taxi)
    world, judgement, trained = run.world, run.judgement, len(run.episodes) > 0
    title = f"The taxi after {words.count(len(run.episodes), 'episode')}" if trained else "The taxi's policy"
    summary = judgement.summary()
    figure = Page(14 if trained else 9.5, 7.6)
    figure.headline(
        f"{title} in the rain" if world.rainy else title,
        f"Of 300 starts, {summary['solved_starts']} deliver and {summary['optimal_starts']} are optimal. Mean return "
        f"{summary['mean_return']:.4g}; the optimum is {world.optimum.returns.mean():.4g}.",
    )
    if trained:
        left = figure.subplots(2, gridspec_kw={"left": 0.06, "right": 0.4, "top": 0.82, "bottom": 0.08, "hspace": 0.45})
        _draw_curves(left, run.episodes, world)
    layout = {"left": 0.45 if trained else 0.03, "right": 0.98, "top": 0.85, "bottom": 0.07}
    maps = figure.subplots(3, 4, gridspec_kw=layout | {"hspace": 0.22, "wspace": 0.08})
    for (passenger, destination), axes in zip(itertools.permutations(range(len(STANDS)), 2), maps.T.flat, strict=True):
        _draw_starts(axes, run, passenger, destination)
    key = "The first action from each start (P: pick up, D: drop off). Dark: never delivers. Amber: not optimal."
    figure.text(0.98, 0.025, key, ha="right", size=10.5, color=MUTED)
    return figure


def _draw_curves(panels: list[Axes], episodes: pd.DataFrame, world: TaxiWorld) -> None:
    curves = taxi_curves(episodes)
    shown = (("reward", "Return", world.optimum.returns), ("steps", "Steps", world.optimum.lengths))
    for axes, (column, title, best) in zip(panels, shown, strict=True):
        dress(axes, f"{title} in training, mean of {words.count(curves.attrs['window'], 'episode')}", "episode")
        axes.plot(
            curves["episode"], curves[column], color=style.BLUE, linewidth=2, marker="o" if len(curves) == 1 else None
        )
        axes.axhline(best.mean(), color=MUTED, linestyle="--", linewidth=1.2, label="the optimum")
        axes.set_yscale("symlog", linthresh=10)
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
        axes.legend(frameon=False)
        style.count_axis(axes)
    panels[1].set_ylim(bottom=10)


def _draw_starts(axes: Axes, run: TaxiRun, passenger: int, destination: int) -> None:
    judgement = run.judgement
    cells = list(np.ndindex(SIDE, SIDE))
    states = layer(passenger, destination)
    merit = judgement.merit[np.searchsorted(judgement.starts, states)]
    axes.imshow(_FILLS[merit].reshape(SIDE, SIDE, 3))
    for (row, column), state, good in zip(cells, states, merit, strict=True):
        action = _ARROWS[run.policy.values[state].argmax()]
        axes.text(column, row, action, ha="center", va="center", size=11, color=INK if good else "white")
    rows, columns = np.transpose(run.world.walls)
    axes.vlines(columns + 0.5, rows - 0.5, rows + 0.5, color=INK, linewidth=2.5)
    for stand in (passenger, destination):
        row, column = run.world.stands[stand]
        axes.text(column - 0.45, row - 0.45, STANDS[stand], va="top", size=7, weight="bold", color=style.BLUE)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, SIDE - 0.5), ylim=(SIDE - 0.5, -0.5))
    axes.set_title(f"from {STANDS[passenger]} to {STANDS[destination]}", size=11, color=INK, y=0.98)

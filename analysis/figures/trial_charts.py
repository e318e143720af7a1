"""Did the cab learn? The report's panels, for one run or several side by side."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...engine.errors import SmartcabError
from ..curves import learning_curves
from ..files.names import distinct_names
from ..files.runs import Run
from ..grades import on_time_interval
from ..rule_names import rules_phrase
from ..text import words
from . import style
from .style import INK, MUTED, Page, dress

MOST_COMPARED = 8

_BAD_LOOKS = {
    "minor_violation": (style.SKY, "-."),
    "major_violation": (style.ORANGE, "--"),
    "minor_accident": (style.PINK, ":"),
    "major_accident": (style.RED, "-"),
}
_GRADE_COLOURS = {"A": style.GREEN, "B": style.ORANGE, "C": style.ORANGE, "D": style.RED, "F": style.RED}


def report_figure(run: Run | pd.DataFrame) -> Page:
    """Of a `Run`, or of a frame of trials."""
    panels = _Panels(run)
    figure = Page(14, 8)
    figure.headline(style.shorten(panels.run.name, 85), panels.caption())
    grid = figure.subplots(
        2, 3, gridspec_kw={"left": 0.055, "right": 0.975, "top": 0.84, "bottom": 0.08, "hspace": 0.42, "wspace": 0.22}
    )
    order = (panels.bad_actions, panels.reward, panels.grades, panels.rates, panels.on_time, panels.interval)
    for draw, axes in zip(order, grid.flat, strict=True):
        draw(axes)
    return figure


def comparison_figure(runs: Sequence[Run]) -> Page:
    """A column for each run. The curves of a row share their scale."""
    if len(runs) > MOST_COMPARED:
        raise SmartcabError(f"At most {MOST_COMPARED} runs fit side by side, not {len(runs)}. Try a sweep.")
    width = 4.6 * len(runs) + 0.8
    figure = Page(width, 17)
    figure.headline(
        "Runs compared", "Curves are rolling means over the training trials; a diamond is the mean of the test trials."
    )
    layout = {
        "left": 0.75 / width,
        "right": 1 - 0.3 / width,
        "top": 0.915,
        "bottom": 0.04,
        "hspace": 0.5,
        "wspace": 0.22,
    }
    grid = figure.subplots(6, len(runs), squeeze=False, height_ratios=[1, 0.7, 1, 1, 1, 1], gridspec_kw=layout)
    for run, name, column in zip(runs, distinct_names(runs), grid.T, strict=True):
        panels = _Panels(run)
        order = (panels.grades, panels.interval, panels.bad_actions, panels.reward, panels.on_time, panels.rates)
        for draw, axes in zip(order, column, strict=True):
            draw(axes)
        dress(column[0], style.shorten(name, 40))
    widest = min((axes.get_xlim() for axes in grid[1] if axes.axison), default=(0, 1))
    for axes in grid[1]:
        axes.set_xlim(widest)
    for row in grid[2:]:
        lows, highs = zip(*(axes.get_ylim() for axes in row), strict=True)
        for axes in row:
            axes.set_ylim(min(lows), max(highs))
    return figure


class _Panels:
    def __init__(self, run: Run | pd.DataFrame) -> None:
        self.run = run if isinstance(run, Run) else Run("Smartcab", run)
        trials = self.run.trials
        if trials.empty:
            raise SmartcabError(f"{self.run.name} has no trials to draw.")
        training, tests = trials[~trials["testing"]], trials[trials["testing"]]
        self.phase = "training" if len(training) else "test"
        self.plotted: Any = training if len(training) else tests
        self.curves = learning_curves(self.plotted)
        self.tested = learning_curves(tests, len(tests)).iloc[0] if len(training) and len(tests) else None
        self.summary = self.run.summary

    def caption(self) -> str:
        counts = [
            words.count(self.summary[f"{key}_trials"], f"{name} trial")
            for key, name in (("train", "training"), ("test", "test"))
        ]
        diamonds = "" if self.tested is None else "; a diamond is the mean of the test trials"
        window = words.count(self.curves.attrs["window"], "trial")
        return f"{' and '.join(counts)}. Curves are rolling means over {window}{diamonds}."

    def _curve(self, axes: Axes, column: str, colour: str, linewidth: float = 2, **look: Any) -> None:
        marker = "o" if len(self.curves) == 1 else None
        axes.plot(self.curves["trial"], self.curves[column], color=colour, marker=marker, linewidth=linewidth, **look)
        if self.tested is not None:
            place = axes.get_yaxis_transform()
            axes.plot(
                0.97,
                self.tested[column],
                "D",
                color=colour,
                markeredgecolor="white",
                markersize=8,
                transform=place,
                clip_on=False,
                zorder=3 + linewidth,
            )

    def _frame(self, axes: Axes, title: str) -> None:
        dress(axes, title, f"{self.phase} trial")
        style.count_axis(axes)
        last = self.plotted["trial"].iloc[-1]
        axes.set_xlim(0, last * (1.01 if self.tested is None else 1.09))
        axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= last * 1.01])

    def bad_actions(self, axes: Axes) -> None:
        self._curve(axes, "bad", INK, label="all", linewidth=2.6)
        for kind, (colour, dashes) in _BAD_LOOKS.items():
            self._curve(axes, kind, colour, linestyle=dashes, label=kind.replace("_", " "))
        self._frame(axes, "Bad actions, as a share of all")
        highest = max(self.curves["bad"].max(), 0 if self.tested is None else self.tested["bad"], 0.01)
        axes.set_ylim(-0.02 * highest, min(1.45 * highest, 1.19))  # with room for the legend
        axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        axes.yaxis.set_major_formatter(style.percent_label)
        axes.legend(ncols=2, frameon=False, loc="upper right", fontsize=9.5, borderaxespad=0, labelspacing=0.25)

    def reward(self, axes: Axes) -> None:
        axes.axhline(0, color=MUTED, linewidth=0.8)
        self._curve(axes, "reward", style.BLUE)
        self._frame(axes, "Reward per action")

    def on_time(self, axes: Axes) -> None:
        self._curve(axes, "on_time", style.GREEN)
        self._frame(axes, "Trips on time")
        axes.set_ylim(-0.03, 1.04)
        axes.yaxis.set_major_formatter(style.percent_label)

    def rates(self, axes: Axes) -> None:
        # Evenly spaced, and also densely at the start, where a 1/n step size falls.
        count = len(self.plotted)
        shown = self.plotted.iloc[
            np.unique(np.append(np.linspace(1, count, 300), np.geomspace(1, count, 60)).astype(int)) - 1
        ]
        marker = "o" if count == 1 else None
        axes.plot(
            shown["trial"], shown["epsilon"], color=style.BLUE, linewidth=2, marker=marker, label="epsilon: exploration"
        )
        axes.plot(
            shown["trial"],
            shown["alpha"],
            color=style.ORANGE,
            linewidth=2,
            marker=marker,
            linestyle="--",
            label="alpha: step size",
        )
        self._frame(axes, "Epsilon and alpha")
        axes.set_ylim(min(-0.03, shown["epsilon"].min() - 0.03), max(1.22, shown["epsilon"].max() * 1.22))
        axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
        axes.legend(ncols=2, frameon=False, loc="upper right", fontsize=9.5, borderaxespad=0, columnspacing=1)

    def grades(self, axes: Axes) -> None:
        dress(axes, "Grades")
        axes.set_axis_off()
        centred: dict[str, Any] = {"ha": "center", "va": "center", "transform": axes.transAxes}
        if self.summary["safety"] is None:
            reason = "there are no test trials" if self.run.complete else "the run was cut short"
            axes.text(0.5, 0.6, f"No grade:\n{reason}", size=15, color=MUTED, **centred)
        else:
            for x, name in ((0.25, "safety"), (0.75, "reliability")):
                grade = self.summary[name]
                axes.text(x, 0.7, grade, size=52, weight="bold", color=_GRADE_COLOURS[grade[0]], **centred)
                axes.text(x, 0.4, name.capitalize(), size=13, color=INK, **centred)
        centred["va"] = "top"
        axes.text(0.5, 0.25, "\n".join(self._facts()), size=11.5, color=MUTED, linespacing=1.35, **centred)

    def _facts(self) -> list[str]:
        """What the grades and the audit come from."""
        summary, judged_by = self.summary, self.run.judged_by
        facts = []
        if summary["safety"]:
            facts.append(f"from {words.count(summary['test_trials'], 'test trial')}")
            if judged_by["rules"] != judged_by["audit_rules"]:
                facts.append(f"under {rules_phrase(judged_by['rules'])};")
        if summary.get("safe_states") is not None:
            safe, optimal = summary["safe_states"], summary["optimal_states"]
            facts.append(f"of {summary['states']} states, {safe} safe and {optimal} optimal")
        if judged_by["audit_rules"]:
            facts.append(f"under {rules_phrase(judged_by['audit_rules'])}")
        return [textwrap.shorten(fact, 52, placeholder="...)") for fact in facts]

    def interval(self, axes: Axes) -> None:
        dress(axes, "On time in testing, with 95% interval")
        if not self.summary["test_trials"]:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "No test trials", size=15, color=MUTED, ha="center", transform=axes.transAxes)
            return
        drivers = [("This cab", self.summary, style.GREEN)]
        drivers += [("Optimal driver", self.run.optimal, MUTED)] if self.run.optimal else []
        lowest = 1.0
        for place, (name, figures, colour) in enumerate(drivers):
            rate, trials = figures["on_time_rate"], figures["test_trials"]
            low, high = on_time_interval(rate, trials)
            lowest = min(lowest, low)
            axes.errorbar(
                rate,
                -place,
                xerr=[[rate - low], [high - rate]],
                fmt="D",
                color=colour,
                capsize=6,
                linewidth=2.5,
                capthick=2,
            )
            label = f"{name}: {words.percent(rate)} of {words.count(trials, 'trip')}"
            axes.text(0.02, 0.27 - place, label, size=11.5, color=INK, transform=axes.get_yaxis_transform())
        span = max(1 - lowest, 0.01)
        axes.set(xlim=(max(1 - 1.15 * span, -0.02), 1 + 0.04 * span), ylim=(0.55 - len(drivers), 0.75), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_formatter(style.percent_label)

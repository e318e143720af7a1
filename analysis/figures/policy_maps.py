"""What did the cab learn? The map of a whole policy, and a gallery of single intersections."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Patch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ...agents import MOVES, STATES, Action, Light, State
from ...agents.state import ACTIONS
from ..audits import NEVER_VISITED, OPTIMAL, Q_COLUMNS, STATUSES, SUBOPTIMAL, UNSAFE, actions_in
from ..rule_names import rules_phrase
from ..text import words
from . import style
from .style import INK, MUTED, Page

GLYPHS = dict(zip(Action, "\N{BLACK SQUARE}\N{UPWARDS ARROW}\N{LEFTWARDS ARROW}\N{RIGHTWARDS ARROW}", strict=True))

_INTENT_GLYPHS = GLYPHS | {Action.NONE: "\N{MIDDLE DOT}"}
# Light to dark as they get worse, so that the map reads in grey too.
_FILLS = {OPTIMAL: "#e3f4ee", SUBOPTIMAL: "#f5c04a", UNSAFE: "#a8320a", NEVER_VISITED: "#c3c9d0"}
_STATUS_INKS = {OPTIMAL: style.GREEN, SUBOPTIMAL: "#a66f00", UNSAFE: _FILLS[UNSAFE], NEVER_VISITED: MUTED}


def _map_cell(state: State) -> tuple[int, int]:
    """Column and row, with a gap between the blocks."""
    return state.light * 17 + state.left * 4 + state.right, MOVES.index(state.waypoint) * 5 + state.oncoming


def policy_map(audited: pd.DataFrame, title: str = "What the cab would do") -> Page:
    """Every state of an `audit`, as one square."""
    figure = Page(14, 7.6)
    counts = f"Of {len(audited)} states, {audited['safe'].sum()} are safe and {audited['optimal'].sum()} optimal"
    caption = f"{counts}{_under(audited)}. Each square shows what it would do in one state."
    if _only_the_table(audited):
        title = "The Q-table's best actions"
        caption = f"Judged{_under(audited)}. The cab itself may do otherwise, so there is no count."
    figure.headline(style.shorten(title, 85), caption)
    axes = figure.add_axes((0.01, 0.08, 0.98, 0.8))
    axes.set_axis_off()

    image = np.ones((14, 33, 3))
    marks: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for row in audited.itertuples():
        _note_cell(row, image, marks)
    axes.pcolormesh(np.arange(34) - 0.5, np.arange(15) - 0.5, image, edgecolors="white", linewidth=1)
    for (glyph, colour), cells in marks.items():
        size = 40 if glyph == GLYPHS[Action.NONE] else 170
        axes.scatter(*np.transpose(cells), marker=_marker(glyph), s=size, color=colour, linewidths=0.5)
    _label_map(axes)
    axes.set(xlim=(-4.9, 32.7), ylim=(13.7, -3.4))

    tally = audited["status"].value_counts()
    labels = {s: s if _only_the_table(audited) else f"{s} ({tally.get(s, 0)})" for s in STATUSES[::-1]}
    swatches = [Patch(facecolor=_FILLS[s], edgecolor=MUTED, linewidth=0.4, label=label) for s, label in labels.items()]
    figure.legend(
        handles=swatches,
        loc="lower left",
        ncols=4,
        frameon=False,
        fontsize=11,
        bbox_to_anchor=(0.015, 0.01),
        columnspacing=1.2,
    )
    key = "   ".join(f"{GLYPHS[action]} {action if action else 'wait'}" for action in Action)
    figure.text(0.985, 0.035, f"{key}   ? a tie   {_INTENT_GLYPHS[Action.NONE]} no car", ha="right", size=11, color=INK)
    return figure


def _only_the_table(audited: pd.DataFrame) -> bool:
    return bool(audited.attrs.get("only_the_table"))


def _under(audited: pd.DataFrame) -> str:
    if "rules" not in audited.attrs:
        return ""
    return " under " + textwrap.shorten(rules_phrase(audited.attrs["rules"]), 60, placeholder="...)")


def _note_cell(row: Any, image: np.ndarray, marks: dict[tuple[str, str], list[tuple[int, int]]]) -> None:
    column, line = _map_cell(STATES[row.Index])
    image[line, column] = to_rgb(_FILLS[row.status])
    first, *tied = actions_in(row.would)
    marks.setdefault(("?" if tied else GLYPHS[first], "white" if row.status == UNSAFE else INK), []).append(
        (column, line)
    )


def _marker(glyph: str) -> Any:
    outline = TextPath((0, 0), glyph)
    box = outline.get_extents()
    return outline.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2))


def _label_map(axes: Axes) -> None:
    def label(x: float, y: float, text: str, **look: Any) -> None:
        axes.text(x, y, text, **{"ha": "center", "va": "center", "size": 11, "color": MUTED} | look)

    for light in Light:
        start = light * 17
        label(
            start + 7.5,
            -2.9,
            f"{light} light".capitalize(),
            size=13,
            weight="bold",
            color=style.GREEN if light else style.RED,
        )
        for left in Action:
            label(start + left * 4 + 1.5, -1.9, _INTENT_GLYPHS[left], color=INK, size=13)
            axes.plot([start + left * 4 - 0.3, start + left * 4 + 3.3], [-1.45, -1.45], color=MUTED, linewidth=0.7)
            for right in Action:
                label(start + left * 4 + right, -0.95, _INTENT_GLYPHS[right])
    label(-0.8, -1.9, "car from the left", ha="right", size=10)
    label(-0.8, -0.95, "car from the right", ha="right", size=10)
    for block, waypoint in enumerate(MOVES):
        label(-3.4, block * 5 + 1.5, f"Wants to\n{words.TO_DO[waypoint]}", weight="bold", color=INK)
        label(-1.55, block * 5 + 1.5, "oncoming", rotation=90, size=10)
        for oncoming in Action:
            label(-0.95, block * 5 + oncoming, _INTENT_GLYPHS[oncoming])


def gallery(audited: pd.DataFrame, wrong: bool = False, count: int = 8, seed: int = 0) -> Page:
    """Intersections from an `audit`: a random sample, or with `wrong` the worst."""
    pool = audited[audited["status"] != OPTIMAL] if wrong else audited.sample(frac=1, random_state=seed)
    shown = pool.head(count)
    rows = max(math.ceil(len(shown) / 4), 1)
    height = 1 + 4.3 * rows if len(shown) else 1
    figure = Page(14, height)
    title = (
        f"The worst {len(shown)} of {words.count(len(pool), 'wrong state')}"
        if wrong
        else f"{len(shown)} states, at random"
    )
    explanation = "The yellow cab drives up the page, and its dashed arrow is its waypoint. The bars are its Q-values."
    if _only_the_table(audited):
        title = "The Q-table's " + ("worst states" if wrong else "states, at random")
        explanation += " The cab itself may do otherwise."
    if len(shown):
        figure.headline(title + _under(audited), explanation)
    else:
        figure.headline(f"No state {'of the Q-table ' if _only_the_table(audited) else ''}is wrong{_under(audited)}")
    for place, row in enumerate(shown.itertuples()):
        left, bottom = 0.02 + place % 4 * 0.245, (rows - 1 - place // 4) * 4.3
        _draw_intersection(figure.add_axes((left, (bottom + 1.35) / height, 0.225, 2.4 / height)), row)
        _draw_values(figure.add_axes((left + 0.06, (bottom + 0.25) / height, 0.15, 1 / height)), row)
    return figure


# Seen by a car that drives up the page on the right of the road.
_ROUTES = {
    Action.FORWARD: [(0.2, -0.45), (0.2, 0), (0.2, 0.42)],
    Action.LEFT: [(0.2, -0.45), (0.2, 0.2), (-0.42, 0.2)],
    Action.RIGHT: [(0.2, -0.45), (0.2, -0.2), (0.56, -0.2)],
}


def _draw_intersection(axes: Axes, row: Any) -> None:
    state = STATES[row.Index]
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal")
    axes.set_axis_off()
    for x, y, width, height in ((-0.4, -1.1, 0.8, 2.2), (-1.1, -0.4, 2.2, 0.8)):
        axes.add_artist(Rectangle((x, y), width, height, color="#dde1e6", linewidth=0))
    gap = np.nan
    axes.plot(
        [0, 0, gap, 0, 0, gap, -1.1, -0.4, gap, 0.4, 1.1],
        [-1.1, -0.4, gap, 0.4, 1.1, gap, 0, 0, gap, 0, 0],
        "--",
        color="white",
    )
    for degrees, intent in ((180, state.oncoming), (270, state.left), (90, state.right)):
        if intent:
            _draw_car(axes, degrees, intent, style.BLUE, style.BLUE, "-")
    _draw_car(axes, 0, state.waypoint, style.YELLOW, INK, (0, (2, 1)))
    axes.add_artist(Circle((0.62, -0.62), 0.12, color=style.GREEN if state.light else style.RED))
    axes.text(0.48, -0.98, str(state.light), size=11, color=INK)
    verdict = row.status if row.safe else f"{row.status}: {row.outcome.replace('_', ' ')}"
    should = "" if row.optimal else f"; should {words.describe_actions(actions_in(row.should)[:1])}"
    look: dict[str, Any] = {"ha": "center", "transform": axes.transAxes}
    axes.text(0.5, 1.13, verdict.capitalize(), size=11.5, weight="bold", color=_STATUS_INKS[row.status], **look)
    would = actions_in(row.would)
    axes.text(
        0.5, 1.04, f"{'a tie' if would[1:] else 'would ' + words.TO_DO[would[0]]}{should}", size=10.5, color=INK, **look
    )


def _draw_car(axes: Axes, degrees: int, intent: Action, body: str, arrow: str, dashes: Any) -> None:
    turned = Affine2D().rotate_deg(degrees) + axes.transData
    axes.add_artist(
        FancyBboxPatch((0.12, -0.88), 0.16, 0.34, "round,pad=0.05", facecolor=body, edgecolor=INK, transform=turned)
    )
    route = Path(_ROUTES[intent], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
    axes.add_artist(
        FancyArrowPatch(
            path=route,
            arrowstyle="-|>",
            mutation_scale=13,
            color=arrow,
            linewidth=1.8,
            linestyle=dashes,
            transform=turned,
            zorder=3,
        )
    )


def _draw_values(axes: Axes, row: Any) -> None:
    values, chosen = np.array([getattr(row, column) for column in Q_COLUMNS]), actions_in(row.would)
    axes.barh(
        range(len(ACTIONS)),
        values,
        0.7,
        color=[_STATUS_INKS[row.status] if a in chosen else "#c3c9d0" for a in ACTIONS],
    )
    axes.axvline(0, color=MUTED, linewidth=0.8)
    span = max(np.ptp(np.append(values, 0)), 1e-9)
    axes.set(xlim=(min(values.min(), 0) - 0.02 * span, max(values.max(), 0) + 0.5 * span), ylim=(3.6, -0.6))
    axes.set_axis_off()
    for action in ACTIONS:
        look: dict[str, Any] = {
            "va": "center",
            "ha": "right",
            "size": 10,
            "color": INK,
            "transform": axes.get_yaxis_transform(),
        }
        weight = "bold" if action in chosen else "normal"
        axes.text(-0.03, action, str(action) if action else "wait", weight=weight, **look)
        axes.text(1, action, f"{values[action]:.2f}", weight=weight, **look)

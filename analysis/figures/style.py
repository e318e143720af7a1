"""The look that all figures share. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import io
import warnings
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

INK, MUTED, FAINT = "#1f2933", "#616e7c", "#e4e7eb"
BLUE, SKY, GREEN, YELLOW, ORANGE, RED, PINK = (
    "#0072b2",
    "#56b4e9",
    "#009e73",
    "#f0c419",
    "#e69f00",
    "#d55e00",
    "#cc79a7",
)


class Page(Figure):
    """A figure that needs no pyplot and no display, and still shows in a notebook."""

    def __init__(self, width: float, height: float, **options: Any) -> None:
        super().__init__(figsize=(width, height), dpi=120, facecolor="white", **options)

    def png(self) -> bytes:
        """The figure as a file's bytes."""
        buffer = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a run's name may be in a script that the font lacks
            self.savefig(buffer, format="png", pil_kwargs={"compress_level": 3})
        return buffer.getvalue()

    _repr_png_ = png

    def headline(self, text: str, detail: str = "") -> None:
        """A title at the top left, with a line below it."""
        # The text may hold a user's file name, so a dollar sign must not start a formula.
        left, inch = 0.35 / self.get_figwidth(), 1 / self.get_figheight()
        self.text(left, 1 - 0.38 * inch, text, size=17, weight="bold", color=INK, parse_math=False)
        self.text(left, 1 - 0.66 * inch, detail, size=11.5, color=MUTED, parse_math=False)


def dress(axes: Axes, title: str = "", xlabel: str = "") -> None:
    """Give a panel its title and the shared look."""
    axes.set_title(title, loc="left", size=12.5, weight="bold", color=INK, y=1.01, parse_math=False)
    axes.set_xlabel(xlabel, color=MUTED, size=11, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(colors=MUTED, labelsize=10.5)
    axes.grid(axis="y", color=FAINT)
    axes.set_axisbelow(True)


def count_axis(axes: Axes) -> None:
    """Whole, short numbers along the x axis."""
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: short_count(value)))


def short_count(value: float) -> str:
    """Such as "80k"."""
    if value >= 1e6:
        return f"{value / 1e6:g}M"
    return f"{value / 1e3:g}k" if value >= 1e4 else f"{value:,.0f}"


def shorten(text: str, most: int) -> str:
    """Keep the end, which is what tells paths apart."""
    return text if len(text) <= most else "\N{HORIZONTAL ELLIPSIS}" + text[1 - most :]


def percent_label(share: float, _: object = None) -> str:
    """A tick label for a share."""
    return f"{100 * share:.6g}%"

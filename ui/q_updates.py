"""What a move did to its Q-value, with the formula's numbers where the formula gives that result."""

import math
from typing import Any, NamedTuple

MOST_DECIMALS = 5
MINUS, TIMES, ARROW = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}", "\N{RIGHTWARDS ARROW}"


class QUpdate(NamedTuple):
    """`old` and `new` are read from the table, since a learner need not follow the formula."""

    action: str
    old: float
    new: float
    reward: float
    best_next: float
    alpha: float
    gamma: float

    @property
    def follows_the_formula(self) -> bool:
        """Whether Q-learning gives the new value."""
        expected = self.old + self.alpha * (self.reward + self.gamma * self.best_next - self.old)
        return math.isclose(expected, self.new, rel_tol=1e-9, abs_tol=1e-12)

    def view(self, otherwise: str) -> dict[str, Any]:
        """`otherwise` says what else can have changed the value."""
        old, new = self._number(self.old), self._number(self.new)
        if not self.follows_the_formula:
            change = f"stays {old}" if self.old == self.new else f"{old} {ARROW} {new}"
            return {"words": f"Q({self.action}) {change}: {otherwise}.", "terms": None}
        terms = [
            ("=", ""),
            (old, "old Q"),
            ("+", ""),
            (f"{self.alpha:.3g}", "alpha"),
            (f"{TIMES}(", ""),
            (self._number(self.reward, 2), "reward"),
            ("+", ""),
            (f"{self.gamma:.3g}", "gamma"),
            (TIMES, ""),
            (self._number(self.best_next, 2), "next Q"),
            (MINUS, ""),
            (old, "old Q"),
            (")", ""),
        ]
        return {"words": f"Q({self.action}) {old} {ARROW} {new}", "terms": terms}

    def _number(self, value: float, decimals: int | None = None) -> str:
        """With enough decimals to show the change, which a small alpha makes small."""
        if decimals is None:
            change = abs(self.new - self.old)
            decimals = min(max(2, math.ceil(-math.log10(change))), MOST_DECIMALS) if change else 2
        return f"{value:z.{decimals}f}".replace("-", MINUS)


def no_update(reason: str) -> dict[str, Any]:
    """For a move that teaches nothing."""
    return {"words": reason, "terms": None}

"""What can honestly be said of a few seeds for each setting."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from ..analysis.grades import on_time_interval

CONFIDENCE = 0.95
FEWEST_FOR_INTERVAL = 5
RARE = 30  # with fewer events than this in all, their mean is too skewed for a t-interval
ROUNDING = 1e-10  # as a share of the scores: a smaller difference or spread is left over from arithmetic

Floats = NDArray[np.float64]


def mean_intervals(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """Of each column: its mean, and the ends of Student's t-interval."""
    seeds, unknown = len(samples), np.full(samples.shape[1], np.nan)
    mean = samples.mean(axis=0) if seeds else unknown
    if seeds < FEWEST_FOR_INTERVAL:
        return mean, unknown, unknown
    margin = stdtrit(seeds - 1, (1 + CONFIDENCE) / 2) * samples.std(axis=0, ddof=1) / np.sqrt(seeds)
    return mean, mean - margin, mean + margin


def share_interval(mean: float, low: float, high: float, cases: int) -> tuple[float, float]:
    """Mend the t-interval of a share, of so many cases in all the seeds together.

    Five seeds in which no trip is late have no spread, yet they do not show that none ever is. So where hits or
    misses are rare, the interval takes in the exact binomial one.
    """
    if min(mean, 1 - mean) * cases < RARE:
        exact_low, exact_high = on_time_interval(mean, cases, CONFIDENCE)
        low, high = min(low, exact_low), max(high, exact_high)
    return max(low, 0), min(high, 1)


def surely_higher(scores: Floats) -> NDArray[np.bool_]:
    """From scores by [setting, seed], with NaN for a missing run: at [a, b], whether b surely scores more than a.

    A seed gives every setting the same lights, so the test is a paired t-test. Its level is divided among all
    the pairs (Bonferroni), so that a large sweep does not find differences by chance.
    """
    level = (1 - CONFIDENCE) / max(len(scores) * (len(scores) - 1) / 2, 1)
    higher = np.zeros((len(scores), len(scores)), bool)
    with warnings.catch_warnings(action="ignore"):  # fewer than two seeds give NaN: not told apart
        sizes = np.nanmax(abs(scores), axis=1)
        for place, row in enumerate(scores):
            differences, rounding = scores - row, ROUNDING * np.maximum(sizes, sizes[place])
            seeds = np.isfinite(differences).sum(axis=1)
            gap, spread = np.nanmean(differences, axis=1), np.nanstd(differences, axis=1, ddof=1)
            p = 2 * stdtr(seeds - 1, -abs(gap) / spread * np.sqrt(seeds))
            higher[place] = (gap > rounding) & ((spread <= rounding) | (p < level))
    return higher


def told_apart(scores: Floats) -> NDArray[np.bool_]:
    """Which pairs of settings surely differ, either way."""
    higher = surely_higher(scores)
    return higher | higher.T

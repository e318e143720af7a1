"""What can honestly be said of a few seeds for each setting."""

import warnings

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
RESAMPLES = 4000
FEWEST_FOR_INTERVAL = 5

Floats = NDArray[np.float64]


def mean_intervals(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """Of each column: its mean, and the ends of its bootstrap interval.

    The plain percentile interval is too narrow for a few seeds, so its level is expanded as a t-interval's would be.
    """
    from scipy.special import ndtr, stdtrit
    from scipy.stats import bootstrap  # here, because the import takes a third of a second

    unknown = np.full(samples.shape[1], np.nan)
    if len(samples) < FEWEST_FOR_INTERVAL:
        return samples.mean(axis=0) if len(samples) else unknown, unknown, unknown
    seeds = len(samples)
    level = 2 * ndtr(np.sqrt(seeds / (seeds - 1)) * stdtrit(seeds - 1, (1 + CONFIDENCE) / 2)) - 1
    with warnings.catch_warnings(action="ignore"):  # that a column is constant, or is missing
        result = bootstrap(
            (samples.T,),
            np.mean,
            axis=-1,
            method="percentile",
            confidence_level=level,
            n_resamples=RESAMPLES,
            batch=max(200_000 // samples.size, 1),
            rng=np.random.default_rng(0),
        )
    return samples.mean(axis=0), result.confidence_interval.low, result.confidence_interval.high


def told_apart(scores: Floats) -> NDArray[np.bool_]:
    """From scores by [setting, seed], with NaN for a missing run: which pairs of settings surely differ.

    A seed gives every setting the same lights, so the test is a paired t-test. Its level is divided among all
    the pairs (Bonferroni), so that a large sweep does not find differences by chance.
    """
    from scipy.special import stdtr

    pairs = max(len(scores) * (len(scores) - 1) / 2, 1)
    apart = np.zeros((len(scores), len(scores)), bool)
    with warnings.catch_warnings(action="ignore"):  # too few seeds, or no spread, give NaN: not told apart
        for place, row in enumerate(scores):
            differences = scores - row
            seeds = np.isfinite(differences).sum(axis=1)
            t = np.nanmean(differences, axis=1) / np.nanstd(differences, axis=1, ddof=1) * np.sqrt(seeds)
            # With no spread, t is infinite; a handful of equal differences is still weak evidence.
            p = np.where(np.isinf(t), 2.0 ** (1 - seeds), 2 * stdtr(seeds - 1, -abs(t)))
            apart[place] = p < (1 - CONFIDENCE) / pairs
    return apart

"""A sweep's intervals cover as often as they say, and its ranks are decided by the scores alone."""

import json

import numpy as np
import pytest
from scipy import stats

from smartcab.batch import load_sweep
from smartcab.batch.statistics import mean_intervals, told_apart


@pytest.fixture
def stored(tmp_path):
    """A sweep with these results, each by [setting, seed]."""

    def load(rank_by=None, problem="city", **results):
        settings, seeds = np.shape(next(iter(results.values())))
        sweep = {"problem": problem, "vary": [["initial_q", [*range(settings)]]], "seeds": [*range(seeds)], "code": {}}
        (tmp_path / "sweep.json").write_text(json.dumps({"format": "smartcab-sweep", "version": 1, "sweep": sweep}))
        columns = {
            name: np.broadcast_to(values, (settings, seeds)).ravel().tolist() for name, values in results.items()
        }
        rows = [{"run": run} | {name: columns[name][run] for name in columns} for run in range(settings * seeds)]
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return load_sweep(tmp_path, rank_by)

    return load


def coverage(result, name, truth):
    return ((result.by_setting[f"{name}_low"] <= truth) & (truth <= result.by_setting[f"{name}_high"])).mean()


@pytest.mark.parametrize("seeds", [5, 6, 10, 40])
def test_intervals_are_student_s_and_cover_95_in_100(seeds):
    samples = np.random.default_rng(seeds).normal(3, 2, (seeds, 40_000))
    mean, low, high = mean_intervals(samples)
    np.testing.assert_allclose((low, high), stats.t.interval(0.95, seeds - 1, mean, stats.sem(samples)))
    assert np.mean((low < 3) & (high > 3)) == pytest.approx(0.95, abs=0.004)


@pytest.mark.parametrize("misses", [0.02, 0.2, 0.7, 2, 7, 50])
def test_five_seeds_cover_a_count_or_a_rate_however_rare_its_misses(stored, misses):
    rng = np.random.default_rng(1)
    safe, on_time = (rng.binomial(cases, 1 - misses / cases, (1500, 5)) for cases in (384, 100))
    result = stored(safe_states=safe, on_time_rate=on_time / 100, test_trials=100)
    assert coverage(result, "safe_states", 384 - misses) > 0.935  # three standard errors of this simulation
    assert coverage(result, "on_time_rate", 1 - misses / 100) > 0.935
    assert result.by_setting["safe_states_high"].max() <= 384
    assert result.by_setting["on_time_rate_high"].max() <= 1


def test_trips_that_were_all_on_time_get_the_exact_binomial_interval(stored):
    (row,) = stored(on_time_rate=[[1.0] * 5], test_trials=100).summary.itertuples()
    assert (row.on_time_rate_low, row.on_time_rate_high) == pytest.approx((0.025 ** (1 / 500), 1))


def test_the_test_is_scipy_s_paired_one_and_finds_no_difference_in_noise():
    rng = np.random.default_rng(0)
    for pair in rng.normal([[0], [0.8]], 1, (50, 2, 10)):
        assert told_apart(pair)[0, 1] == (stats.ttest_rel(*pair).pvalue < 0.05)
    assert sum(told_apart(rng.normal(size=(20, 10))).any() for _ in range(100)) <= 8


@pytest.mark.parametrize("seeds", [2, 3, 5, 7, 30])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_difference_with_no_spread_is_told_apart_and_rounding_is_not(seeds, scale):
    base = np.random.default_rng(seeds).uniform(1, 2, seeds)
    for scores in (base, np.ones(seeds)):
        steps = scale * (scores + 0.1 * np.arange(40)[:, None])
        assert (told_apart(steps) == ~np.eye(40, dtype=bool)).all()
        assert not told_apart(scale * np.array([scores, np.nextafter(scores, 9), scores + 0.1 + 0.2 - 0.3])).any()


def test_one_seed_tells_nothing_apart():
    assert not told_apart(np.array([[0.0], [384]])).any()
    assert not told_apart(np.array([[0.0, np.nan], [384, 384]])).any()


def test_384_safe_states_outrank_none(smartcab):
    command = "sweep --vary learner=random,optimal --seeds 5 --rank-by safe_states --test-trials 5 --json"
    summary = smartcab(command).json["summary"]
    assert [(row["learner"], row["safe_states"], row["rank"], row["tied_with"]) for row in summary] == [
        ("optimal", 384, 1, ""),
        ("random", 0, 2, ""),
    ]


def test_equal_means_keep_the_grid_s_order_and_fewer_ticks_rank_first(stored):
    summary = stored("ticks_per_trial", ticks_per_trial=[[9, 9, 9], [0.1, 0.2, 0.3], [0.3, 0.2, 0.1]]).summary
    assert summary[["initial_q", "rank", "tied_with"]].values.tolist() == [[1, 1, "row 2"], [2, 1, "row 1"], [0, 3, ""]]


def test_a_setting_with_no_mean_has_no_rank_and_outranks_none(stored):
    summary = stored(problem="taxi", mean_length=[[13, 13, 13, None], [20, 20, 20, 20]]).summary
    assert summary["rank"].fillna(0).tolist() == [1, 0]


def test_counts_are_out_of_the_states_that_were_audited(stored):
    result = stored(safe_states=[[768, 384], [None, None]], states=768, reward_per_tick=[[1, 2], [3, 4]])
    assert result.by_setting["all_safe"].fillna(-1).tolist() == [0.5, -1]
    assert result.by_setting[["seeds", "reward_per_tick"]].values.tolist() == [[2, 1.5], [2, 3.5]]
    assert "Safe states, of 768" in [axes.get_title("left") for axes in result.figure().axes]

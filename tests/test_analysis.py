import threading

import numpy as np
import pytest
from conftest import finished
from scipy.stats import binomtest

from smartcab.agents import STATES, Action, Light, QTable, State, USRules
from smartcab.analysis import (
    Run,
    audit,
    audit_counts,
    comparison_figure,
    findings,
    gallery,
    learning_curves,
    on_time_interval,
    optimal_on_time,
    policy_map,
    report_figure,
    state_frequencies,
)
from smartcab.analysis.text import words

NONE, FORWARD, LEFT, RIGHT = Action
EMPTY_RED = State(FORWARD, Light.RED, NONE, NONE, NONE)
BUSY_GREEN = State(LEFT, Light.GREEN, FORWARD, NONE, NONE)


def perfect_table():
    table = QTable()
    for state in STATES:
        table[state] = [USRules().reward(state, action) for action in Action]
    return table


def test_the_audit_counts_ties_against_the_cab():
    table = perfect_table()
    assert audit_counts(table, "us") == {"safe_states": 384, "optimal_states": 384}
    assert audit_counts(table, "classic") == {"safe_states": 384 - 32, "optimal_states": 384 - 32}
    table[EMPTY_RED, RIGHT] = 2
    assert audit_counts(table, "us") == {"safe_states": 384, "optimal_states": 383}
    table[EMPTY_RED, LEFT] = 2
    assert audit_counts(table, "us") == {"safe_states": 383, "optimal_states": 383}


def test_a_blank_table_is_safe_only_where_every_action_is_legal():
    assert audit_counts(QTable(), "classic") == {"safe_states": 0, "optimal_states": 0}
    assert set(audit(QTable(), "us")["status"]) == {"never visited"}


def test_findings_put_the_worst_first_and_say_what_to_do():
    table = perfect_table()
    table[EMPTY_RED, RIGHT] = table[BUSY_GREEN, LEFT] = 9
    assert findings(audit(table, "us")) == [
        "Unsafe: green light, wants to turn left, an oncoming car going forward. "
        "It would turn left: a minor accident. It should wait.",
        "Suboptimal: red light, wants to go forward, no other cars. "
        "It would turn right: legal, but it earns less. It should wait.",
    ]


def test_among_equally_bad_states_the_most_frequent_comes_first():
    frequencies = state_frequencies(perfect_table())
    audited = audit(QTable(), "us", frequencies)
    assert frequencies.sum() == pytest.approx(1)
    assert audited["outcome"].iloc[0] == "major_accident"
    assert all(group.is_monotonic_decreasing for _, group in audited.groupby("outcome")["frequency"])


def test_a_table_over_fewer_features_is_audited_in_all_states():
    table = QTable(["light"])
    table[EMPTY_RED, NONE] = table[BUSY_GREEN, FORWARD] = 1
    assert audit_counts(table, "us") == {"safe_states": 384, "optimal_states": 128 + 16 + 64}


def test_a_table_with_the_deadline_is_safe_only_where_it_is_at_every_deadline():
    table = QTable([*QTable().features, "deadline"], longest_deadline=9).fill(*perfect_table().by_state())
    table[EMPTY_RED.with_deadline(7), FORWARD] = 5
    assert audit_counts(table, "us")["safe_states"] == 383
    assert "7 ticks left" in findings(audit(table, "us"))[0]


def test_curves_are_rolling_means_per_action():
    trials = finished(preset="default-learning").trials
    curves = learning_curves(trials, window=10)
    sums = trials.rolling(10).sum().dropna()
    assert curves["trial"].tolist() == list(range(10, 31))
    assert curves["bad"].tolist() == pytest.approx((1 - sums["ok"] / sums["ticks"]).tolist())
    assert curves["reward"].tolist() == pytest.approx((sums["reward"] / sums["ticks"]).tolist())
    assert curves["on_time"].tolist() == pytest.approx((sums["on_time"] / 10).tolist())
    assert len(learning_curves(finished(train_trials=5000).trials)) == 400


@pytest.mark.parametrize(("hits", "trials"), [(10, 10), (92, 100), (0, 7)])
def test_the_interval_is_the_exact_one(hits, trials):
    assert on_time_interval(hits / trials, trials) == pytest.approx(tuple(binomtest(hits, trials).proportion_ci()))


def test_a_near_miss_is_never_shown_as_a_hundred_percent():
    assert [words.percent(share) for share in (1, 0.99999, 0.92, 0.946, 0)] == ["100%", "99.999%", "92%", "94.6%", "0%"]


def test_the_optimal_driver_is_measured_in_the_same_city():
    assert optimal_on_time()["on_time_rate"] == pytest.approx(0.987, abs=0.006)
    model = finished(learner="optimal", rules="classic", planner="axis", num_dummies=190, test_trials=10_000)
    assert optimal_on_time(model) == {"on_time_rate": model.trials["on_time"].mean(), "test_trials": 10_000}
    (stop := threading.Event()).set()
    assert optimal_on_time(model, stop) is None


def texts(figure):
    return " | ".join(text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text")))


@pytest.mark.parametrize(("train", "test"), [(1, 1), (20, 0), (0, 10), (3000, 50)])
def test_the_report_figure_shows_the_run(train, test):
    run = Run.of(finished(train_trials=train, test_trials=test))
    figure = report_figure(run)
    plotted = run.trials[:train] if train else run.trials
    assert np.array_equal(figure.axes[0].lines[0].get_ydata(), learning_curves(plotted)["bad"])
    assert (f"| {run.summary['safety']} | Safety" if test else "No grade") in texts(figure)
    assert ("Optimal driver" in texts(figure)) == bool(test)
    assert figure.png().startswith(b"\x89PNG")
    assert len(comparison_figure([run, run]).axes) == 12


def test_the_map_and_the_gallery_show_the_audit():
    table = perfect_table()
    table[BUSY_GREEN, LEFT] = 9
    audited = audit(table, "us")
    assert "unsafe (1)" in texts(policy_map(audited))
    assert sum(len(marks.get_offsets()) for marks in policy_map(audited).axes[0].collections[1:]) == 384
    assert "would turn left; should wait" in texts(gallery(audited, wrong=True))
    assert len(gallery(audited, count=5).axes) == 10
    assert "No state is wrong" in texts(gallery(audit(perfect_table(), "us"), wrong=True))

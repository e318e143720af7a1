"""The original's Q-tables name neither their features nor their rules. None may be misread in silence."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, finished

from smartcab.analysis import AmbiguousTableError, Run, audit_counts, load_policy, load_run, read_trials
from smartcab.analysis.files.original_tables import original_table_text
from smartcab.analysis.files.policies import parse_policy
from smartcab.model import SmartcabError
from smartcab.model.settings.declarations import ORIGINAL_RULES

SAMPLES = Path(__file__).parent / "samples"
LOGS = ROOT.parent / "shared" / "logs"


def counts(policy):
    return tuple(audit_counts(policy.q_table, policy.rules).values())


def choices(name, **given):
    with pytest.raises(AmbiguousTableError) as question:
        load_policy(SAMPLES / name, **given)
    assert "--" not in str(question.value).replace(str(SAMPLES), "")
    return [(",".join(choice.features), *choice[1:]) for choice in question.value.choices]


def test_a_table_from_2016_is_judged_by_the_rules_of_2016(smartcab):
    path = SAMPLES / "wait_if_oncoming_left.txt"
    result = smartcab("evaluate --test-trials 50 --json", path)
    assert (result.json["rules"], result.json["safe_states"], result.json["safety"]) == ("classic-2016", 384, "A+")
    assert "judged by classic-2016 rules" in result.err
    assert counts(load_policy(path, rules="classic"))[0] == 368


def test_a_table_with_free_left_turns_is_never_read_with_right_for_oncoming():
    told = load_policy(SAMPLES / "free_left_rules.txt")
    assert told.q_table.features == ("waypoint", "light", "left", "oncoming")
    assert (told.rules_name, counts(told)) == ("classic-2017-05", (384, 384))
    # Other rules to judge by say nothing of the rules that it learned.
    assert load_policy(SAMPLES / "free_left_rules.txt", rules="classic").q_table.features == told.q_table.features


@pytest.mark.parametrize("features", [None, "waypoint,light,left,oncoming"])
def test_a_row_without_a_waypoint_is_skipped(features):
    policy = load_policy(SAMPLES / "none_waypoint.txt", features=features)
    assert (policy.rules_name, counts(policy)) == ("classic", (384, 384))
    assert "Skipped 1 row whose waypoint is None" in policy.notes[-1]


def test_the_question_shows_each_audit_and_its_answers_work(smartcab):
    path = SAMPLES / "three_features.txt"
    assert choices(path.name)[0] == ("waypoint,light,oncoming", "classic", 384, 336)
    assert {rules for _, rules, *_ in choices(path.name, rules="us")} == {"us"}
    offered = re.findall(
        r"^  (--features \S+ --rules \S+) +safe in (\d+), optimal in (\d+)$", smartcab("audit", path).err, re.M
    )
    assert len(offered) == 3
    for flags, *audit in offered:
        for command in (f"evaluate {flags}", f"train --train-trials 0 --no-report {flags} --policy"):
            result = smartcab(command, path, "--json", "--test-trials", 0).json
            assert [str(result["safe_states"]), str(result["optimal_states"])] == audit


def test_with_the_order_given_other_rules_that_fit_are_named():
    policy = load_policy(SAMPLES / "three_features.txt", features="waypoint,light,oncoming")
    assert (policy.rules_name, counts(policy)) == ("classic", (384, 336))
    assert "classic-2016 (safe in 384, optimal in 384)" in policy.notes[1]


def test_a_table_that_we_wrote_under_our_own_rules_is_judged_by_them():
    model = finished(train_trials=5000, test_trials=0)
    assert parse_policy(original_table_text(model.cab.q_table), "table").rules_name == "us"


def best_actions(table):
    values = table.by_state()[0]
    return values == values.max(axis=2, keepdims=True)


@pytest.mark.parametrize("rules", ORIGINAL_RULES)
def test_no_generated_table_is_misread(rules):
    draw, settled = random.Random(rules), 0
    for seed in range(100):
        features = ["waypoint", "light", *draw.sample(["oncoming", "left", "right"], draw.choice([1, 2, 2, 3]))]
        draw.shuffle(features)
        recipe = {"train_trials": draw.choice([3, 20, 100, 1000, 1000]), "alpha": draw.choice([0.01, 0.5, 1])}
        recipe |= draw.choice([{}, {}, {}, {"gamma": 0.9}, {"initial_q": 3}])
        model = finished(rules=rules, planner="axis", features=features, test_trials=0, rng=seed, **recipe)
        text = original_table_text(model.cab.q_table)
        truth = parse_policy(text, "table", rules, features)
        try:
            policy = parse_policy(text, "table")
        except AmbiguousTableError as question:
            assert (tuple(features), rules, *counts(truth)) in question.choices
        else:
            assert counts(policy) == counts(truth)
            assert np.array_equal(best_actions(policy.q_table), best_actions(truth.q_table))
            settled += 1
    assert settled >= 3


def original_table(features, trials):
    model = finished(rules="classic", planner="axis", features=features, train_trials=trials, test_trials=0)
    return Run.of(model).files(original_formats=True)["sim_improved-learning.txt"], model.cab.q_table


@pytest.mark.parametrize(
    "features",
    [
        "waypoint,light,left,oncoming",
        "waypoint,light,oncoming,left",
        "right,light,waypoint,left,oncoming",
        "light,oncoming,deadline,left",
    ],
)
def test_the_values_settle_the_order_of_a_well_trained_table(features):
    text, table = original_table(features, 1500)
    as_strings = re.sub(r"^\((.*)\)$", lambda key: key[1].replace("'", "").replace(", ", "_"), text, flags=re.M)
    for form in (text, as_strings):
        policy = parse_policy(form, "table")
        assert ",".join(policy.q_table.features) == features
        assert policy.q_table.values == pytest.approx(table.values, abs=0.0051)
        assert features.replace(",", ", ") in policy.notes[0]
        assert "classic" in policy.notes[1]


def test_the_original_s_format_keeps_a_policy_of_small_values():
    run = Run.of(finished(preset="improved-learning"))
    policy = parse_policy(run.files(original_formats=True)["sim_improved-learning.txt"], "table")
    assert audit_counts(policy.q_table, "classic").items() <= run.summary.items()


def test_an_order_that_is_in_doubt_is_asked_for():
    text, table = original_table("waypoint,light,left,oncoming", 2)
    with pytest.raises(SmartcabError, match="features waypoint,light,left,oncoming and rules classic:"):
        parse_policy(text, "table")
    told = parse_policy(text, "table", features="waypoint,light,left,oncoming")
    assert told.q_table.values == pytest.approx(table.values, abs=0.0051)
    with pytest.raises(SmartcabError, match="does not fit"):
        parse_policy(text, "table", features="light,waypoint,left,oncoming")


@pytest.mark.skipif(not LOGS.exists(), reason="the published logs are not beside this checkout")
class TestPublishedLogs:
    @pytest.mark.parametrize(
        ("author", "expected"),
        {
            "rolon": (4607, 100, 0.92, "A+", "A"),
            "amagash": (300, 10, 1, "A+", "A+"),
            "boykai": (461, 100, 0.98, "A+", "A"),
            "dima806": (1901, 100, 1, "A+", "A+"),
            "bananuhbeatdown": (200, 10, 1, "A+", "A+"),
        }.items(),
    )
    def test_grades(self, author, expected):
        summary = load_run(LOGS / author / "sim_improved-learning.csv").summary
        keys = ("train_trials", "test_trials", "on_time_rate", "safety", "reliability")
        assert tuple(summary[key] for key in keys) == expected

    def test_every_file_opens(self):
        for path in LOGS.glob("*/*.csv"):
            assert len(read_trials(path)) == len(path.read_text().split("\n")) - 2
        for path in LOGS.glob("*/*.txt"):
            try:
                table = load_policy(path).q_table
            except AmbiguousTableError as question:
                assert path.stem == "sim_default-learning"  # twenty trials settle little
                table = load_policy(path, question.choices[0].rules, question.choices[0].features).q_table
            assert table.visits.any(axis=1).sum() == path.read_text().count("(")

    def test_rolon_s_policy(self, smartcab):
        result = smartcab("evaluate --test-trials 1000 --json --seed 1", LOGS / "rolon/sim_improved-learning.txt").json
        assert (result["safe_states"], result["optimal_states"]) == (377, 314)
        assert result["on_time_rate"] == pytest.approx(0.946, abs=0.035)

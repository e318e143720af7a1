"""Our files and the original's: round trips, files as people save them, and damage."""

import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import finished
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_backends import worlds

from smartcab.agents import Action
from smartcab.analysis import Run, audit_counts, load_policy, load_run, read_trials, save_run, summarize
from smartcab.analysis.files.policies import parse_policy
from smartcab.analysis.files.sheets import plain_numbers
from smartcab.model import SmartcabError

OURS, ORIGINAL, TABLE = "trials.csv", "sim_default-learning.csv", "sim_default-learning.txt"


@pytest.fixture(scope="module")
def run():
    return Run.of(finished(preset="default-learning"))


@pytest.fixture(scope="module")
def files(run):
    return run.files(original_formats=True)


def written(folder, text):
    path = folder / "file"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@settings(max_examples=15)
@given(world=worlds())
def test_a_saved_run_comes_back_whole(tmp_path_factory, world):
    model = finished(**world | {"test_trials": 0})
    loaded = load_run(save_run(model, tmp_path_factory.mktemp("run")))
    assert loaded.trials.equals(model.trials)
    assert loaded.summary == summarize(model)
    assert loaded.policy.q_table.features == model.cab.q_table.features
    assert np.array_equal(loaded.policy.q_table.by_state(), model.cab.q_table.by_state())
    assert finished(**loaded.settings, rng=None).trials.equals(model.trials)


def test_a_run_stored_in_format_1_opens():
    run = load_run(Path(__file__).parent / "stored" / "run-1")
    assert (run.summary["safety"], run.summary["safe_states"], len(run.trials)) == ("F", 118, 30)


def test_a_user_s_own_feature_is_saved_state_by_state(tmp_path):
    model = finished(features=["light", lambda state: state.left is Action.FORWARD], train_trials=9, test_trials=0)
    assert np.array_equal(load_policy(save_run(model, tmp_path)).q_table.by_state(), model.cab.q_table.by_state())


def resave(text, separator=",", cell=lambda value: value, rows=lambda rows: rows, **options):
    buffer = io.StringIO()
    table = [[cell(value) for value in row] for row in csv.reader(io.StringIO(text))]
    csv.writer(buffer, delimiter=separator, **options).writerows(rows(table))
    return buffer.getvalue()


RESAVED = {
    "as written": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: resave(text, "\t"),
    "decimal commas": lambda text: resave(text, ";", lambda v: v if "{" in v else v.replace(".", ",")),
    "upper case": str.upper,
    "all quoted": lambda text: resave(text, quoting=csv.QUOTE_ALL),
    "padded": lambda text: resave(text, cell=lambda value: f" {value} "),
    "title": lambda text: "My run, Monday\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n") + ",,,\n",
    "old line ends": lambda text: text.replace("\n", "\r"),
    "sorted": lambda text: resave(text, rows=lambda rows: rows[:1] + sorted(rows[1:])),
    "more columns, reordered": lambda text: resave(text, rows=lambda rows: [["note", *row[::-1], ""] for row in rows]),
}


@pytest.mark.parametrize("name", [OURS, ORIGINAL])
@pytest.mark.parametrize("change", RESAVED)
def test_a_log_as_people_save_it_gives_the_same_trials(tmp_path, run, files, name, change):
    trials = read_trials(written(tmp_path, RESAVED[change](files[name])))
    assert trials.dtypes.equals(run.trials.dtypes)
    assert trials.to_numpy(float) == pytest.approx(run.trials.to_numpy(float), rel=1e-12)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        *((name, lambda text: "\n", "is empty") for name in (OURS, TABLE)),
        *((name, lambda text: text.split("\n")[0], "header and no trials") for name in (OURS, ORIGINAL)),
        *((name, lambda text: text[:-12], "cut off") for name in (OURS, ORIGINAL, TABLE, "policy.json")),
        *((name, lambda text: text[:-3], "cut off") for name in (OURS, ORIGINAL, TABLE, "policy.json")),
        (TABLE, lambda text: text[: text.index("(")], "header and no states"),
        (TABLE, lambda text: text.replace("'red'", "__import__('os')"), "'import' is not a move"),
        (ORIGINAL, lambda text: text.replace("{0:", "{9:", 1), "line 2: actions is"),
        (OURS, lambda text: text + text.splitlines()[5], "line 32: this trial's number is there twice"),
        (OURS, lambda text: text.replace("False", "Maybe", 1), "line 2: testing is 'Maybe'"),
        (OURS, lambda text: text.replace("reward", "points"), "one column 'reward'"),
        (OURS, lambda text: text.encode("utf-16"), "UTF-8"),
        (OURS, lambda text: "a,b\n1,2\n", "not a trial log"),
        ("policy.json", lambda text: text.replace('"version": 1', '"version": 2'), "upgrade Smartcab"),
        ("policy.json", lambda text: re.sub(r'"q": \[[^,]*', '"q": [NaN', text), "not a finite number"),
        ("policy.json", lambda text: text.replace("none,forward,left", "none,left,forward"), "actions must be none,f"),
        ("policy.json", lambda text: text.replace('"green"', '"blue"'), "'blue' is missing or unknown"),
    ],
)
def test_a_damaged_file_gets_a_message_that_names_the_cause(tmp_path, files, name, damage, cause):
    with pytest.raises(SmartcabError, match=cause):
        load_run(written(tmp_path, damage(files[name])), features="waypoint,light,oncoming,left,right")


def test_a_run_whose_log_lost_whole_rows_is_refused(tmp_path):
    folder = save_run(finished(preset="no-learning"), tmp_path)
    (folder / OURS).write_text("".join((folder / OURS).read_text().splitlines(keepends=True)[:-4]))
    with pytest.raises(SmartcabError, match="26 of the run's 30 trials"):
        load_run(folder)


JUNK = st.text(max_size=6) | st.sampled_from(['"', ",", "\n", "-", "1e999", "nan", "null", "[]", "9" * 30, "{", "\r"])


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([OURS, ORIGINAL, TABLE, "policy.json"]), st.floats(0, 1), st.integers(0, 40), JUNK)
def test_a_mangled_file_is_read_or_refused_and_never_crashes(tmp_path, files, name, where, length, junk):
    text = files[name]
    start = int(where**3 * len(text))
    path = written(tmp_path, (text[:start] + junk + text[start + length :]).encode(errors="replace"))
    try:
        loaded = read_trials(path).to_numpy(float) if name.endswith(".csv") else load_policy(path).q_table.values
    except SmartcabError as error:
        assert str(path) in str(error)
    else:
        assert np.isfinite(loaded).all()


JSON_VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5), st.lists)


@settings(max_examples=200)
@given(st.data(), JSON_VALUES)
def test_a_policy_with_any_value_replaced_is_read_or_refused(files, data, value):
    document = holder = json.loads(files["policy.json"])
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = value
    try:
        policy = parse_policy(json.dumps(document), "upload")
    except SmartcabError as error:
        assert "upload" in str(error)
    else:
        assert 0 <= audit_counts(policy.q_table, policy.rules)["safe_states"] <= 384


def test_thousands_that_cannot_be_decimals_are_read():
    for cells in (["-1,234.5", "2.5"], ["-1.234,5", "2,5"], ["-1\xa0234,5", "2,5"]):
        assert plain_numbers(pd.Series(cells)).tolist() == [-1234.5, 2.5]
    assert np.isnan(plain_numbers(pd.Series(["1,234", "2"]))[0])
    assert plain_numbers(pd.Series(["1.234", "5.678", "2,5"]))[:2].tolist() == [1.234, 5.678]


def test_a_policy_from_another_run_is_noticed(tmp_path):
    folder = save_run(finished(preset="no-learning"), tmp_path)
    (folder / "policy.json").write_text(Run.of(finished(preset="no-learning", rng=2)).policy.to_json())
    assert load_run(folder).notes == [
        "run.json and policy.json differ in run_seed: the trials may not be this policy's."
    ]

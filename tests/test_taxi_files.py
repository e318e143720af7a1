"""`smartcab taxi`, a taxi's saved run, and Q-tables as people save them."""

import io
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from smartcab.analysis import TaxiRun, load_taxi_run, open_run
from smartcab.analysis.files.storage import write_files
from smartcab.analysis.files.taxi_runs import load_taxi, taxi_files
from smartcab.model import SmartcabError, TaxiModel

SAMPLES, STORED = Path(__file__).parent / "samples", Path(__file__).parent / "stored"
Q = np.load(SAMPLES / "taxi_q.npy")
NAMES = ["South", "North", "East", "West", "Pickup", "Drop off"]
FRAME = pd.DataFrame(Q, columns=NAMES)


def trained(**settings):
    model = TaxiModel(**{"rng": 1} | settings)
    model.run_model()
    return model


def test_the_command_trains_saves_reloads_and_goes_on(smartcab):
    first = smartcab("taxi --episodes 30 --seed 1 --out a --json").json
    assert first["solved_starts"] + len(first["failing_starts"]) == 300 > first["solved_starts"]
    assert {path.name for path in Path("a").iterdir()} == {"run.json", "taxi-policy.json", "episodes.csv", "report.png"}
    again = smartcab("taxi --policy a --json").json
    assert (again["mean_return"], again["episodes"], again["out"]) == (first["mean_return"], 0, None)
    assert smartcab("taxi --policy a --episodes 150 --seed 2 --no-report --json").json["optimal_starts"] == 300
    assert smartcab("taxi --out a").refuses("never overwrites")
    assert smartcab("report a --json").json["mean_return"] == first["mean_return"]


def test_the_command_explains_a_state_and_replays_trips(smartcab):
    failing = smartcab("taxi --preset tutorial --seed 1 --no-report --out a --json").json["failing_starts"]
    told = smartcab(f"taxi --policy a --seed 1 --explain 2,3,2,0 --replay 3 --start {failing[0]}").out
    assert "State 268: taxi at row 2, column 3; passenger at Y, bound for R" in told
    assert "> west       -2.3639511  -2.3639511   248, reward -1" in told
    assert "Delivered in" in told
    assert "will loop for ever" in told
    assert told.split("marked x")[1].split("State")[0].count("x") == len(failing)
    assert smartcab("taxi --explain 500").refuses("--explain must be a whole number from 0 to 499")


def test_a_taxi_stored_in_format_1_opens():
    policy, carried = load_taxi(Path(__file__).parent / "stored" / "taxi-1")
    assert (policy.visits.sum(), policy.memory.chances.sum(), carried["rainy"]) == (100, 100, True)


@pytest.fixture(scope="module")
def saved():
    return taxi_files(trained(episodes=1, rainy=True))["taxi-policy.json"]


@settings(max_examples=100)
@given(st.integers(0, 200), st.integers(0, 5), st.none() | st.integers(-5, 600) | st.floats() | st.text(max_size=3))
def test_a_damaged_memory_is_refused_or_safe_to_train_on(tmp_path_factory, saved, row, column, value):
    document = json.loads(saved)
    document["memory"][row][column] = value
    path = tmp_path_factory.mktemp("taxi") / "policy.json"
    path.write_text(json.dumps(document))
    try:
        policy, _ = load_taxi(path)
    except SmartcabError as error:
        assert "is damaged" in str(error)
    else:
        assert np.isfinite(trained(policy=policy, episodes=1, replays=5, rainy=True).policy.values).all()


def test_a_taxi_s_run_comes_back_whole(tmp_path):
    model = TaxiModel(rng=4, episodes=50, rainy=True)
    for _ in range(20):
        model.step()
    write_files(tmp_path, taxi_files(model))
    run = load_taxi_run(tmp_path)
    assert run.episodes.equals(model.episodes.astype(run.episodes.dtypes))
    assert (run.summary, run.seed, run.complete) == (model.summary(), 4, False)
    assert run.files() == taxi_files(model)


def test_a_run_that_does_not_say_whether_it_is_complete_is_told_by_its_settings(tmp_path):
    folder = shutil.copytree(STORED / "taxi-1", tmp_path / "taxi")
    assert load_taxi_run(folder).complete
    path = folder / "taxi-policy.json"
    path.write_text(path.read_text().replace('"episodes": 1', '"episodes": null'))
    assert not load_taxi_run(folder).complete


def test_a_saved_taxi_shows_the_seed_that_trained_it(smartcab):
    smartcab("taxi --episodes 5 --seed 77 --no-report --out a")
    result = smartcab("taxi --policy a --replay 1 --seed 5 --out b --no-report --json")
    assert result.json["seed"] == load_taxi_run("b").seed == 77
    assert "Seed         77\nTrips' seed  5\n" in result.err


def test_an_edited_order_of_actions_is_refused(tmp_path, saved):
    (tmp_path / "p").write_text(saved.replace("south,north", "north,south"))
    with pytest.raises(SmartcabError, match="its actions must be south,north"):
        load_taxi(tmp_path / "p")


@pytest.mark.parametrize("name", ["taxi_q.npy", "taxi_q.csv", "taxi_q.json"])
def test_the_sample_tables_are_judged_optimal(smartcab, name):
    result = smartcab("taxi --json --policy", SAMPLES / name).json
    assert [result[key] for key in ("optimal_starts", "mean_return", "mean_length")] == pytest.approx(
        [300, 7.93, 13.07]
    )
    assert result["seed"] is None


def test_a_bare_table_is_reported_saved_and_trained_further(smartcab):
    table = SAMPLES / "taxi_q.npy"
    assert smartcab("report --json", table).json["optimal_starts"] == 300
    smartcab("taxi --no-report --out a --policy", table)
    assert np.array_equal(load_taxi_run("a").policy.values, Q)
    assert smartcab("taxi --policy a --episodes 3 --gamma 0.9 --no-report --json").json["episodes"] == 3
    assert smartcab("audit", table).refuses("smartcab taxi --policy")


def by_numpy(save, *arguments, **options):
    buffer = io.BytesIO()
    save(buffer, *arguments, **options)
    return buffer.getvalue()


def written(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


FORMS = {
    "npy, by action": lambda: by_numpy(np.save, Q.T),
    "npy, five axes": lambda: by_numpy(np.save, Q.reshape(5, 5, 5, 4, 6)),
    "npz": lambda: by_numpy(np.savez, q_table=Q),
    "savetxt": lambda: by_numpy(np.savetxt, Q),
    "savetxt, aligned": lambda: by_numpy(np.savetxt, Q, fmt="%10.4f", header="my table"),
    "savetxt, header": lambda: by_numpy(np.savetxt, Q[:, ::-1], delimiter=",", header=",".join(NAMES[::-1])),
    "pandas": lambda: pd.DataFrame(Q).to_csv(),
    "pandas, no index": lambda: pd.DataFrame(Q).to_csv(index=False),
    "pandas, columns moved": lambda: pd.DataFrame(Q)[[5, 1, 2, 3, 4, 0]].to_csv(index=False),
    "by action": lambda: FRAME.T.to_csv(header=False),
    "by action, with the states": lambda: FRAME.T.iloc[::-1].to_csv(),
    "sorted": lambda: FRAME[sorted(NAMES)].sort_values("East").to_csv(index_label="state"),
    "more columns": lambda: FRAME.assign(best=Q.argmax(axis=1), note="x").to_csv(),
    "counted from 1": lambda: pd.DataFrame(Q, range(1, 501), [f"V{n}" for n in range(1, 7)]).to_csv(),
    "a German spreadsheet": lambda: (
        "\ufeffQ, v1.2\r\n;;\r\n" + FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n")
    ),
    "json, by state": lambda: json.dumps({state: Q[state].tolist() for state in range(499, -1, -1)}),
    "json, named": lambda: json.dumps({"episodes": 9, "q_table": Q.tolist()}),
    "json, pandas": lambda: FRAME[sorted(NAMES)].to_json(),
    "json, records": lambda: FRAME[sorted(NAMES)].to_json(orient="records"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_gives_the_same_values(tmp_path, form):
    run = open_run(written(tmp_path, FORMS[form]()))
    assert isinstance(run, TaxiRun)
    assert run.policy.values == pytest.approx(Q, abs=1e-9)


def test_states_that_a_dict_leaves_out_count_as_zero(tmp_path):
    run = load_taxi_run(written(tmp_path, json.dumps({state: Q[state].tolist() for state in range(100, 500)})))
    assert np.array_equal(run.policy.values, np.vstack([np.zeros((100, 6)), Q[100:]]))
    assert run.notes == ["It leaves out 100 states, whose values count as 0."]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


BAD = {
    "pickled objects": lambda: by_numpy(np.save, np.array([Trap()]), allow_pickle=True),
    "is a pickle": lambda: pickle.dumps([Trap(), bytes(9)]),
    "cut off": lambda: by_numpy(np.save, Q)[:-8],
    "complex128": lambda: by_numpy(np.save, Q.astype(complex)),
    "it has 16 x 4 values": lambda: by_numpy(np.save, np.ones((16, 4))),
    "state 0, pick up, is not a finite": lambda: by_numpy(np.save, np.where(Q == 17, np.nan, Q)),
    "it has 499 x 6 values": lambda: pd.DataFrame(Q[1:]).to_csv(index=False),
    "line 1 has 'n/a'": lambda: (SAMPLES / "taxi_q.csv").read_text().replace("11.8700", "n/a", 1),
    "does not name the actions": lambda: FRAME.rename(columns={"East": "Ost"}).to_csv(),
    "'500' is not a state": lambda: json.dumps(dict(enumerate(Q.tolist(), 1))),
    "more than one run or table": lambda: by_numpy(np.savez, Q, Q),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_gets_a_message_that_names_the_cause(tmp_path, cause):
    with pytest.raises(SmartcabError, match=f"table.csv.*{cause}"):
        load_taxi_run(written(tmp_path, BAD[cause]()))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(SAMPLES.glob("taxi_q.*"))), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_a_mangled_table_is_read_or_refused_and_never_crashes(tmp_path, sample, where, length, junk):
    content = sample.read_bytes()
    start = int(where**6 * len(content))
    path = written(tmp_path, content[:start] + junk + content[start + length :])
    try:
        values = load_taxi_run(path).policy.values
    except SmartcabError as error:
        assert str(path) in str(error)
    else:
        assert np.isfinite(values).all()


def test_episodes_saved_with_points_for_thousands_keep_their_size(tmp_path):
    folder = shutil.copytree(STORED / "taxi-1", tmp_path / "taxi")
    (folder / "episodes.csv").write_text(
        "episode;epsilon;alpha;reward;steps;delivered\n1;0,05;0,86;-3.067;1.000;FALSE\n"
    )
    assert load_taxi_run(folder).episodes.values.tolist() == [[1, 0.05, 0.86, -3067, 1000, False]]

"""A seed gives the trials that it gave in release 0.1.0. `stored/released-trials.json` was recorded there."""

import hashlib
import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from smartcab.model import SmartcabModel, TaxiModel

RELEASED = json.loads((Path(__file__).parent / "stored" / "released-trials.json").read_text())


def digest(*tables):
    """Rounded, since the last bit of exp() and cos() differs between processors."""
    return hashlib.sha256(b"".join((np.asarray(t, float).round(7) + 0).tobytes() for t in tables)).hexdigest()[:16]


def city_record(trials=None, **settings):
    model = SmartcabModel(**settings)
    model.run_trials(trials or model.total_trials)
    table = model.cab.q_table
    return {"ticks": model.ticks, "trials": digest(model.trials), "q_table": digest(table.values, table.visits)}


def taxi_record(episodes_run=None, **settings):
    model = TaxiModel(**settings)
    for _ in model.slices(episodes_run):
        pass
    learned = digest(model.policy.values, model.policy.visits)
    return {"steps": model.summary()["steps"], "episodes": digest(model.episodes), "q_table": learned}


def env_record(rng, **settings):
    env = gymnasium.make("smartcab.envs:Smartcab-v0", **settings)
    steps = [(env.reset(seed=rng)[0], 0, 0, 0)]
    for action in np.random.default_rng(rng).integers(4, size=300):
        steps.append(env.step(action)[:4])
        if any(steps[-1][2:]):
            steps.append((env.reset()[0], 0, 0, 0))
    return digest(steps)


def cases(world):
    return pytest.mark.parametrize(
        "case", RELEASED[world], ids=lambda case: "-".join(map(str, case["settings"].values()))
    )


@cases("city")
def test_the_city(case):
    assert city_record(backend="compiled", **case["settings"]) == case["whole"]


@cases("taxi")
def test_the_taxi(case):
    assert taxi_record(backend="compiled", **case["settings"]) == case["whole"]


@cases("gymnasium")
def test_the_environment(case):
    assert env_record(backend="compiled", **case["settings"]) == case["whole"]


@cases("city")
def test_the_city_in_python(case):
    assert city_record(10, backend="python", **case["settings"]) == case["first_10"]


@cases("taxi")
def test_the_taxi_in_python(case):
    assert taxi_record(3, backend="python", **case["settings"]) == case["first_3"]


@cases("gymnasium")
def test_the_environment_in_python(case):
    assert env_record(backend="python", **case["settings"]) == case["whole"]

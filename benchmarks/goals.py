"""The speed goals, as ratios to the two baselines in this folder, on one core."""

import os
import sys
import tempfile
import time

import gymnasium
import gymnasium_taxi
import numpy as np
import textbook_mesa
from measure import COMMAND, EXAMPLES, REPEATS, judged, process_seconds, python_prints, row, seconds, table, tick_rate

from smartcab.agents import Action, DummyCar, Smartcab, State
from smartcab.model import TaxiModel

ENV = "smartcab.envs:Smartcab-v0"
LARGE_CITY = """
import psutil, time
from smartcab.model import SmartcabModel
started = time.perf_counter()
model = SmartcabModel(width=250, height=200, num_dummies=100_000, train_trials=2, test_trials=1, rng=1)
print(time.perf_counter() - started)
model.run_model()
len(model.grid.agents)
print(psutil.Process().memory_info().rss / 1e9)
"""


class PythonCab(Smartcab):
    def choose_action(self, state: State) -> Action:
        return super().choose_action(state)


class PythonDummy(DummyCar):
    def step(self) -> None:
        super().step()


def gymnasium_rate(steps: int = 100_000) -> float:
    env, actions = gymnasium.make(ENV), np.random.default_rng(1).integers(4, size=steps)
    env.reset(seed=1)

    def drive() -> None:
        for action in actions:
            _, _, arrived, out_of_time, _ = env.step(action)
            if arrived or out_of_time:
                env.reset()

    return steps / seconds(drive)


def vector_rate(cities: int = 256, steps: int = 2000) -> float:
    env, actions = gymnasium.make_vec(ENV, cities), np.random.default_rng(1).integers(4, size=(steps, cities))
    env.reset(seed=1)
    return cities * steps / seconds(lambda: [env.step(each) and None for each in actions])


def taxi_rate() -> float:
    rates = []
    for seed in range(5 * REPEATS):
        model = TaxiModel(preset="tutorial", rng=seed)
        started = time.perf_counter()
        model.run_model()
        rates.append(1 / (time.perf_counter() - started) * model.summary()["steps"])
    return float(np.median(rates))


def main() -> None:
    baseline = max(textbook_mesa.ticks_per_second() for _ in range(REPEATS))
    taxi_baseline = max(gymnasium_taxi.steps_per_second() for _ in range(REPEATS))
    print(f"\nBaselines: textbook Mesa {baseline:,.0f} ticks/s; Gymnasium's Taxi {taxi_baseline:,.0f} steps/s.")
    table("Goals", "Path", "Measured", "Goal", "")
    whole = tick_rate()
    judged("Whole trials, stock agents", whole / baseline, "x", least=250)
    own_rules = f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"
    judged("Whole trials, `NoRightOnRed`", tick_rate(rules=own_rules) / baseline, "x", least=250)
    judged("A cab written in Python", tick_rate(cab_class=PythonCab, train_trials=4000) / baseline, "x", least=15)
    judged("Gymnasium `step`", gymnasium_rate() / baseline, "x", least=15)
    judged("Gymnasium vector env, 256 cities", vector_rate() / baseline, "x", least=100)
    judged("`model.step()` with data collection", tick_rate(stepped=True, train_trials=2000) / baseline, "x", least=5)
    in_python = tick_rate(dummy_class=PythonDummy, train_trials=300, test_trials=0)
    judged("Dummy cars written in Python", in_python / baseline, "x", least=1)
    judged("Taxi Q-learning", taxi_rate() / taxi_baseline, "x", least=500)
    large = tick_rate(width=80, height=60, num_dummies=10_000, train_trials=60, test_trials=0)
    judged("Cost per car of 10,000 on 80 x 60, over the default's", (whole * 100) / (large * 10_000), "x", most=1.5)
    build, memory = python_prints(LARGE_CITY)
    judged("100,000 cars on 250 x 200: building", build, " s", most=10)
    judged("100,000 cars on 250 x 200: memory, with the grid", memory, " GB", most=1)

    judged("`smartcab --help`", process_seconds(*COMMAND, "--help"), " s", most=0.3)
    mesa = process_seconds(sys.executable, "-c", "import mesa", repeats=5)
    brief = (*COMMAND, "train", "--preset", "default-learning")
    warm = process_seconds(*brief, repeats=5)
    judged(f"A warm 30-trial `train` with its report, over `import mesa` ({mesa:.2f} s)", warm - mesa, " s", most=1.5)
    judged(
        "A warm `evaluate`, over `import mesa`", process_seconds(*COMMAND, "evaluate", "optimal") - mesa, " s", most=1.5
    )
    with tempfile.TemporaryDirectory() as cache:
        cold = process_seconds(*brief, repeats=1, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    judged("First compile", cold - warm, " s", most=15)

    table("Whole trials in other cities", "Settings", "Ticks/s", "Over the baseline", "ns a car")
    for settings in (
        {"width": 5, "height": 4, "num_dummies": 40},
        {"width": 37, "height": 23, "num_dummies": 1800, "train_trials": 1000, "test_trials": 0},
        {"width": 250, "height": 200, "num_dummies": 100_000, "planner": "axis", "train_trials": 2, "test_trials": 0},
        {"num_dummies": 0},
        {"num_dummies": 192},
        {"features": "waypoint,light,oncoming,left,right,deadline"},
        {"gamma": 0.9},
        {"preset": "improved-learning"},
        {"learner": "optimal", "test_trials": 100_000},
    ):
        rate, cars = tick_rate(**settings), settings.get("num_dummies", 100)
        named = ", ".join(f"{name} {value}" for name, value in settings.items() if not name.endswith("_trials"))
        row(
            named,
            f"{rate:,.0f}",
            f"{rate / baseline:,.{0 if rate > 10 * baseline else 2}f}x",
            f"{1e9 / rate / cars:.1f}" if cars else "",
        )

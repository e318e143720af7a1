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

from smartcab.agents import Action, DummyCar, Learner, QLearner, Smartcab, State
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


IN_PYTHON: list[None] = []  # reading a list keeps a method from being compiled


class PythonCab(Smartcab):
    def choose_action(self, state: State) -> Action:
        return Action.NONE if IN_PYTHON else super().choose_action(state)


class PythonLearner(QLearner):
    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        if not IN_PYTHON:
            super().learn(state, action, reward, next_state)


class PythonDummy(DummyCar):
    def step(self) -> None:
        if not IN_PYTHON:
            super().step()


class Pessimist(Learner):
    def learn(self, state: State, action: Action, reward: float, next_state: State | None) -> None:
        self.q_table[state, action] = min(reward, self.q_table[state, action] or reward)


def example(file: str, name: str) -> str:
    return f"{EXAMPLES}/{file}.py:{name}"


def gymnasium_rate(steps: int = 100_000) -> float:
    env, actions = gymnasium.make(ENV, backend="compiled"), np.random.default_rng(1).integers(4, size=steps)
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
    judged("Whole trials, stock agents", whole / baseline, "x", least=400)
    for name, settings, goal in [
        ("Whole trials, `NoRightOnRed`", {"rules": example("no_right_on_red", "NoRightOnRed")}, 400),
        ("A changed cab, `CautiousCab`", {"cab_class": example("cautious_cab", "CautiousCab")}, 300),
        ("A changed learner, `Pessimist`", {"learner": Pessimist}, 300),
        ("Changed lights, `QueueLight`", {"light_class": example("queue_light", "QueueLight")}, 100),
        (
            "Dummies with a counter, `ImpatientDummy`",
            {"dummy_class": example("impatient_dummy", "ImpatientDummy")},
            100,
        ),
        (
            "Dummies with `self.random`, `RedLightRunner`",
            {"dummy_class": example("red_light_runner", "RedLightRunner")},
            100,
        ),
        ("A cab in Python", {"cab_class": PythonCab, "train_trials": 4000}, 15),
        ("A learner in Python", {"learner": PythonLearner, "train_trials": 4000}, 15),
        ("Dummies in Python", {"dummy_class": PythonDummy, "train_trials": 300, "test_trials": 0}, 1),
        ("`model.step()` with data collection", {"stepped": True, "train_trials": 2000}, 15),
    ]:
        judged(name, tick_rate(**settings) / baseline, "x", least=goal)
    judged("Gymnasium `step`", gymnasium_rate() / baseline, "x", least=35)
    judged("Gymnasium vector env, 256 cities", vector_rate() / baseline, "x", least=300)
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
    changed = (*brief, "--backend", "compiled", "--light-class", example("queue_light", "QueueLight"))
    with tempfile.TemporaryDirectory() as cache:
        fresh = {"repeats": 1, "env": os.environ | {"NUMBA_CACHE_DIR": cache}}
        judged("First compile", process_seconds(*brief, "--backend", "compiled", **fresh) - warm, " s", most=15)
        judged("Compiling a new class", process_seconds(*changed, **fresh) - warm, " s", most=6)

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

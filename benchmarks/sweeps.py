"""What a sweep keeps of a single run's speed, and of its memory."""

import tempfile
from typing import Any

import mesa
from measure import judged, python_prints, row, seconds, table, tick_rate

from smartcab.agents import ClassicRules
from smartcab.batch import SmartcabExperiment, sweep

RUNS = 200
PRESET = {"preset": "improved-learning"}
MANY_RUNS = """
import psutil
from smartcab.batch import SmartcabExperiment
for seed in range(5001):
    SmartcabExperiment(preset="default-learning", run_seed=seed).step()
    if seed in (1000, 5000):
        print(psutil.Process().memory_info().rss / 1e6)
"""


class OwnRules(ClassicRules):
    """A user's part, which a sweep checks before every run."""


def sweep_rate(processes: int, **settings: Any) -> float:
    ticks = []

    def run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            result = sweep(settings=PRESET | settings, seeds=RUNS, processes=processes, out=folder, progress=False)
            ticks.append(result.runs["ticks"].sum())

    return 1 / seconds(run, repeats=2) * ticks[0]


def batch_run_rate() -> float:
    rows, parameters = [], PRESET | {"run_seed": range(RUNS)}
    taken = seconds(lambda: rows.extend(mesa.batch_run(SmartcabExperiment, parameters, display_progress=False)), 1)
    return sum(run["ticks"] for run in rows) / taken


def main() -> None:
    table(f"{RUNS} runs of `improved-learning`", "", "Measured", "Goal", "")
    single, one = tick_rate(**PRESET), sweep_rate(1)
    judged("`sweep`, one process: share of a single run's tick rate", 100 * one / single, "%", least=80)
    row("The same, with a user's own rules", f"{100 * sweep_rate(1, rules=OwnRules) / single:.1f}%", "", "")
    judged("`mesa.batch_run`, one process: the same", 100 * batch_run_rate() / single, "%", least=80)
    judged("`sweep`, two processes over one", sweep_rate(2) / one, "x", least=1.7)
    early, late = python_prints(MANY_RUNS)
    judged(f"Memory's growth from run 1,000 ({early:.0f} MB) to run 5,000", late - early, " MB", most=5)

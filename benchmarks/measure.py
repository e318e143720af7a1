"""What the benchmarks share."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from smartcab.model import SmartcabModel

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMAND = [sys.executable, "-m", "smartcab.cli"]
REPEATS = 3


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def judged(name: str, measured: float, unit: str, *, least: float | None = None, most: float | None = None) -> None:
    met = measured >= least if least is not None else measured <= most
    goal = f"at least {least:g}{unit}" if least is not None else f"at most {most:g}{unit}"
    row(
        name,
        f"{measured:,.{0 if measured >= 100 else 1 if measured >= 10 else 2}f}{unit}",
        goal,
        "met" if met else "**missed**",
    )


def seconds(work: Callable[[], Any], repeats: int = REPEATS) -> float:
    """The quickest of a few tries: whatever else the machine does can only add time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def tick_rate(stepped: bool = False, **settings: Any) -> float:
    """By the wall clock, with building left out."""
    rates = []
    for _ in range(REPEATS):
        model = SmartcabModel(rng=1, **settings)
        started = time.perf_counter()
        while model.running:
            model.step() if stepped else model.run_model()
        rates.append(model.ticks / (time.perf_counter() - started))
    return max(rates)


def process_seconds(*command: object, repeats: int = REPEATS, **options: Any) -> float:
    """Of a whole process, each time in an empty folder."""

    def run() -> None:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True, **options)

    return seconds(run, repeats)


def python_prints(script: str) -> list[float]:
    return list(map(float, subprocess.check_output([sys.executable, "-c", script], text=True).split()))

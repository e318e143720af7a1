"""The taxi's settings: the city's learning settings with other defaults, and a few of its own."""

from dataclasses import dataclass
from typing import Any, ClassVar

from .checks import Choice, Flag, Whole
from .declarations import MOST_TRIALS, LearningSettings, setting

DRY_EPISODES, RAINY_EPISODES = 200, 10_000

TAXI_PRESETS: dict[str, dict[str, Any]] = {
    "tutorial": {
        "alpha": 0.1,
        "gamma": 0.6,
        "epsilon": 0.1,
        "epsilon_schedule": "constant",
        "explore": "random",
        "initial_q": 0,
        "replays": 0,
        "episodes": 10_000,
        "step_limit": 100_000,
    }
}


def _with_default(name: str, default: Any) -> Any:
    return setting(default, **LearningSettings.declared()[name].metadata)


@dataclass(frozen=True)
class TaxiSettings(LearningSettings):
    presets: ClassVar = TAXI_PRESETS
    length_setting: ClassVar = "episodes"

    gamma: float = _with_default("gamma", 1.0)
    initial_q: float = _with_default("initial_q", 25.0)  # above any return, so that every action gets tried

    preset: str | None = setting(None, Choice(TAXI_PRESETS), "a published recipe; other settings override it", "run")
    episodes: int | None = setting(
        None,
        Whole(0, MOST_TRIALS),
        f"training episodes (default: {DRY_EPISODES}, or {RAINY_EPISODES:,} in the rain)",
        "run",
    )
    rainy: bool = setting(False, Flag(), "one move in five slips sideways", "world")
    step_limit: int = setting(1000, Whole(1, 10_000_000), "steps after which a training episode is given up", "world")
    replays: int = setting(100, Whole(0, 10_000), "remembered actions replayed after each step (Dyna-Q)", "learning")

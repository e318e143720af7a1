"""A run of the taxi, as a tab holds it."""

from typing import Any, ClassVar

import pandas as pd

from ..analysis.files.policies import Attempt
from ..analysis.files.taxi_runs import TaxiRun
from ..model import TaxiModel, TaxiSettings
from ..model.taxi import TaxiPolicy
from .live_run import LiveRun


class LiveTaxiRun(LiveRun):
    """Training episodes. There are no test episodes, since a policy is judged exactly."""

    declared = TaxiSettings
    limits: ClassVar = {"episodes": 200_000, "replays": 1000, "step_limit": 100_000}
    lengths = ("episodes",)
    of_a_test = ("rainy", "run_seed")
    unit, vehicle = "episode", "taxi"

    model: TaxiModel

    @property
    def done(self) -> int:
        return self.model.episodes_done

    @property
    def total(self) -> int:
        return self.model.total_episodes

    @property
    def policy(self) -> TaxiPolicy:
        return self.model.policy

    @property
    def episodes(self) -> pd.DataFrame:
        """The finished ones."""
        return self.saved.episodes if self.as_saved else self.model.episodes

    def build(self, settings: dict[str, Any]) -> TaxiModel:
        model = TaxiModel(policy=self.start, **settings)
        self.check_limits({"episodes": model.total_episodes})
        return model

    def build_test(self, settings: dict[str, Any]) -> TaxiModel:
        return TaxiModel(policy=self.start, **settings)

    def for_saving(self, attempt: Attempt) -> TaxiRun:
        if self.as_saved:
            return self.saved
        run = TaxiRun.of(self.model)
        if self.saved and self.only_tests:
            run.settings |= self.saved.settings | {name: run.settings[name] for name in (*self.of_a_test, "episodes")}
        elif self.saved:
            run.settings["initial_q"] = self.settings.initial_q
        return run

    @staticmethod
    def saved_policy(saved: TaxiRun) -> TaxiPolicy:
        return saved.policy

    @staticmethod
    def saved_log(saved: TaxiRun) -> pd.DataFrame:
        return saved.episodes

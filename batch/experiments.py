"""Models for `mesa.batch_run` in which one step is a whole study, and one row its summary."""

from typing import Any, ClassVar

import mesa
import pandas as pd

from ..agents import STATES
from ..analysis import summarize
from ..model import Settings, SmartcabModel, TaxiModel, TaxiSettings
from ..model.city import check_world
from ..model.settings import components
from ..model.settings.declarations import Declared

TAXI_STARTS = 300


class Experiment(mesa.Model):
    """A whole study as one step, and what a sweep needs to know of its results."""

    model_class: ClassVar[type]
    declared: ClassVar[type[Declared]]
    results: ClassVar[tuple[str, ...]]  # those worth averaging; the first four are drawn, the first ranks
    test_results: ClassVar[tuple[str, ...]] = ()  # those that a run with no test trials lacks
    goal: ClassVar[tuple[str, str]]  # the name of a share of seeds, and the count that must be full in them
    brief: ClassVar[dict[str, int]]  # settings for a run of no length to speak of

    def __init__(self, *, rng: Any = None, **settings: Any) -> None:
        self._study: Any = self.model_class(rng=rng, **settings)
        super().__init__(rng=self._study.seed)
        self.datacollector = mesa.DataCollector()

    def step(self) -> None:
        if self.running:
            summary = self.run()
            self.datacollector = mesa.DataCollector({name: [summary.get, [name]] for name in summary})
            self.datacollector.collect(self)

    def run(self) -> dict[str, Any]:
        """Run the study, and return its summary."""
        self._study.run_model()
        summary = self._summarize()
        self._study.release()
        self.running = False
        return summary

    @classmethod
    def warm_up(cls) -> None:
        """Load the compiled code, so that worker processes start with it."""
        cls(rng=0, **cls.brief).run()

    def _summarize(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def check(cls, **settings: Any) -> None:
        """Refuse settings that do not go together, without the cost of building a model."""
        raise NotImplementedError

    @staticmethod
    def out_of(rows: pd.DataFrame) -> pd.DataFrame:
        """For each run, and each result that is a count or a rate: how many cases it is out of."""
        raise NotImplementedError


class SmartcabExperiment(Experiment):
    """Takes the keywords of `SmartcabModel`. To sweep seeds, sweep `run_seed`."""

    model_class, declared = SmartcabModel, Settings
    results = ("reward_per_tick", "on_time_rate", "safe_states", "optimal_states", "ticks_per_trial", "train_trials")
    test_results = ("reward_per_tick", "on_time_rate", "ticks_per_trial")
    goal = ("all_safe", "safe_states")
    brief: ClassVar = {"train_trials": 1, "test_trials": 1}

    def _summarize(self) -> dict[str, Any]:
        return summarize(self._study)

    @classmethod
    def check(cls, **settings: Any) -> None:
        chosen = Settings.of(**settings)
        check_world(chosen)
        learns = components.instance_for(chosen, "learner").learns
        chosen.refuse_idle(learns)
        SmartcabModel.plan(chosen, learns)

    @staticmethod
    def out_of(rows: pd.DataFrame) -> pd.DataFrame:
        counts = rows.reindex(columns=["states", "test_trials"])
        states = counts["states"].astype(float).fillna(len(STATES))
        return pd.DataFrame({"safe_states": states, "optimal_states": states, "on_time_rate": counts["test_trials"]})


class TaxiExperiment(Experiment):
    """Takes the keywords of `TaxiModel`."""

    model_class, declared = TaxiModel, TaxiSettings
    results = ("mean_length", "mean_return", "solved_starts", "optimal_starts", "steps")
    goal = ("all_optimal", "optimal_starts")
    brief: ClassVar = {"episodes": 1}

    def _summarize(self) -> dict[str, Any]:
        return self._study.summary()

    @classmethod
    def check(cls, **settings: Any) -> None:
        chosen = TaxiSettings.of(**settings)
        chosen.refuse_idle()
        TaxiModel.plan(chosen)

    @staticmethod
    def out_of(rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"solved_starts": TAXI_STARTS, "optimal_starts": TAXI_STARTS}, rows.index)


PROBLEMS: dict[str, type[Experiment]] = {"city": SmartcabExperiment, "taxi": TaxiExperiment}

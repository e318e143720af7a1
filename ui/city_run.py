"""A run of the city, as a tab holds it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from ..agents import STATES, Driver, QTable
from ..analysis import Policy, Run, grade_trials
from ..analysis.audits import greedy_choices
from ..analysis.files.policies import Attempt, lessons_of
from ..analysis.grades import Trials
from ..analysis.unsaved import states_that_differ
from ..model import Settings, SmartcabError, SmartcabModel
from ..model.choices import Choices
from ..model.settings import components
from ..model.settings.checks import is_reference
from ..model.settings.declarations import LEARNERS, WORLD_SETTINGS
from .live_run import LiveRun
from .memories import copy_memories


class LiveCityRun(LiveRun):
    """Training trials, then test trials."""

    declared = Settings
    limits: ClassVar = {"width": 50, "height": 50, "num_dummies": 5000, "train_trials": 500_000, "test_trials": 100_000}
    lengths = ("train_trials", "test_trials")
    of_a_test = (*WORLD_SETTINGS, "run_seed", "test_trials")
    unit, vehicle = "trial", "cab"

    model: SmartcabModel

    @property
    def done(self) -> int:
        return self.model.trials_done

    @property
    def total(self) -> int:
        return self.model.total_trials

    @property
    def policy(self) -> QTable:
        return self.model.cab.q_table

    @property
    def trials(self) -> Trials:
        """The finished ones."""
        return self.saved.trials if self.as_saved else self.model.trial_table

    @property
    def summary(self) -> dict[str, Any]:
        """The grades and figures of its test."""
        return grade_trials(self.trials, self.saved.complete if self.as_saved else self.model.complete)

    @property
    def lessons(self) -> list[str]:
        """What the learner says that it learned."""
        return self.saved.policy.lessons if self.saved and self.only_tests else lessons_of(self.model.cab.learner)

    def choices(self) -> Choices | None:
        """What its cab would do in each state."""
        return self.saved.policy.choices if self.as_saved else self.model.choices()

    @property
    def learns(self) -> bool:
        # A test's model has the stock learner in a stock driver's place, and a cab's class may bring its own.
        return super().learns and self.model.cab.learner.learns

    def how_unlike(self, saved: Run) -> str | None:
        assert saved.policy is not None
        then = saved.policy.choices.possible if saved.policy.choices else greedy_choices(saved.policy.q_table)
        now = self.model.choices().possible
        if then is None or now is None:
            return "The cab is rebuilt from its Q-table alone, so it may not act as the saved one did."
        if differing := states_that_differ(then, now):
            return (
                "The cab is rebuilt from its Q-table alone, and is not the saved one: "
                f"it acts differently in {differing} of {len(STATES)} states."
            )
        return None

    def tested_with(self, given: Mapping[str, Any]) -> Self:
        test = super().tested_with(given)
        copy_memories(self.model, test.model)
        return test

    def trained_further(self, given: Mapping[str, Any]) -> Self:
        run = super().trained_further(given)
        before, after = self.policy.by_state()[0], run.policy.by_state()[0]
        if not np.array_equal(before, after[: len(before)]):
            raise SmartcabError(
                f"The learner {run.settings.learner} writes over the Q-table, so it cannot go on from it."
            )
        return run

    def why_not_further(self, given: Mapping[str, Any]) -> str | None:
        wanted = Settings.of(**given)
        if not components.instance_for(wanted, "learner").learns:
            return f"The learner {wanted.learner} does not learn, so it cannot go on from this Q-table."
        if wanted.features != self.settings.features and set(wanted.features) == set(self.settings.features):
            return (
                "The order of the features has no effect on a Q-table that is already filled. "
                "To read a table of the original in another order, open it again."
            )
        return super().why_not_further(given)

    def build(self, settings: dict[str, Any]) -> SmartcabModel:
        model = SmartcabModel(policy=self.start, tick_history=1, **settings)
        self.check_limits({"train_trials": model.train_trials})
        if not model.total_trials:
            raise SmartcabError("train_trials and test_trials are both 0: there is nothing to show.")
        return model

    def build_test(self, settings: dict[str, Any]) -> SmartcabModel:
        return testing_model(self.start, **settings, **own_learner(self.settings))

    def for_saving(self, attempt: Attempt) -> Run:
        if self.as_saved:
            return self.saved
        run = Run.of(self.model, attempt=attempt)
        assert run.policy is not None
        run.settings["tick_history"] = self.settings.tick_history  # the page's own is no part of the run
        if self.saved and self.only_tests:
            # The test's model knows nothing of how the policy was trained.
            tested = {name: run.settings[name] for name in (*self.of_a_test, "train_trials")}
            run.settings |= self.saved.settings | tested
            run.policy.lessons = self.lessons
        elif self.saved:
            run.settings["initial_q"] = self.settings.initial_q
        run.policy.settings = run.settings
        return run

    @classmethod
    def restore(cls, saved: Run, offered: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The file holds the rules' verdicts and rewards, so it needs no code for those."""
        policy = saved.policy
        if policy is None:
            raise SmartcabError(f"{saved.name} is a trial log. The page needs a run's folder or zip, or a policy.")
        given, missing = super().restore(saved, offered)
        missing = [name for name in missing if name != "rules"]
        if "features" not in given:
            given["features"] = policy.q_table.features
        if isinstance(components.instance_for(Settings.of(learner=given.get("learner")), "learner"), Driver):
            del given["features"]  # a driver needs them all, though its file may name fewer
        brought = ["planner", "learner"] if components.is_code(given.get("cab_class")) else []
        if offered.get("rules") is not None and _has_these_rules(policy, offered["rules"]):
            given["rules"] = offered["rules"]
            brought.append("dummy_rules")
        else:
            given["rules"] = policy.stock_world()["rules"]
            if policy.own_time_penalty:
                missing.append("time_penalty")
        # A part that no file names came with the cab's class or the rules, and will come with them again.
        return given, [name for name in missing if name not in brought or is_reference(saved.settings[name])]

    @staticmethod
    def saved_policy(saved: Any) -> QTable:
        return saved.policy.q_table

    @staticmethod
    def saved_log(saved: Run) -> Any:
        return saved.trials


def own_learner(settings: Settings) -> dict[str, Any]:
    """The setting, if it is a user's: that may have its own way of choosing. A stock one only follows its table."""
    return (
        {}
        if isinstance(settings.learner, str) and settings.learner in LEARNERS.names
        else {"learner": settings.learner}
    )


def testing_model(policy: QTable, **settings: Any) -> SmartcabModel:
    """A model whose cab has this very policy."""
    model = SmartcabModel(policy=policy, tick_history=1, **settings)
    if model.cab.learner.learns:
        model.cab.q_table.fill(*policy.by_state())  # its `prepare` may have written first values over it
    return model


def _has_these_rules(policy: Policy, rules: Any) -> bool:
    other = policy.judged_by(rules)
    return other.rules.agrees_with(policy.rules) and other.own_time_penalty == policy.own_time_penalty

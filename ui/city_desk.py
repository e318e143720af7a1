"""The city's tab: one study, and beside it the rides that one watches or drives without disturbing it."""

import copy
from typing import Any, ClassVar

from ..agents import STATES, Action
from ..analysis import Run, grade_trials
from ..analysis.reports import report_files
from ..analysis.text.sentences import describe_results, describe_world
from ..engine.errors import SmartcabError
from ..model import Settings, SmartcabModel
from ..model.settings import components
from ..model.settings.checks import Choice
from . import city_views as views
from .desk import STUDY, TEST_DRIVE, Desk, Reply, download
from .opening import Opening
from .uploads import read_upload

YOU = "you"
RIDE_TRIPS = 10_000


class CityDesk(Desk):
    declared = Settings
    limits: ClassVar = {"width": 50, "height": 50, "num_dummies": 5000, "train_trials": 500_000, "test_trials": 100_000}

    study: SmartcabModel

    def __init__(self, opening: Opening) -> None:
        super().__init__(opening.settings)
        self._loaded = opening.run

    def on_open(self) -> Reply:
        return self._start(self.given, self._loaded) | {"states": [views.sensed(state) for state in STATES]}

    def on_reset(self, typed: dict[str, Any] | None = None) -> Reply:
        """New settings keep a loaded policy, unless they change the preset. A plain reset keeps only its world."""
        given = self.given if typed is None else self.read_form(typed)
        if not (self._loaded and self._loaded.policy) or given.get("preset") != self.given.get("preset"):
            return self._start(given, None)
        if typed is not None:
            return self._start(given, Run.of_policy(self._loaded.name, self._loaded.policy))
        world = {name: value for name, value in self.study.settings.world.items() if value != getattr(Settings, name)}
        return self._start(world | given, None)

    def on_upload(self, name: str, content: str, features: str | None = None) -> Reply:
        run = read_upload(name, content, features)
        assert run.policy is not None
        if swapped := run.policy.needs_code() + ["time_penalty"] * run.policy.own_time_penalty:
            run.policy.notes.append(f"It was trained with its own {', '.join(swapped)}; the page uses the stock one.")
        return self._start({"run_seed": self.given.get("run_seed")}, run)

    def on_download(self) -> Reply:
        as_it_came = self._loaded and self._loaded.recorded and not self.given.keys() - {"run_seed"}
        run = self._loaded if self._loaded and as_it_came else Run.of(self.study)
        return download(f"smartcab-{run.summary['seed']}", run.files() | report_files([run]))

    def on_watch(self, mode: str) -> Reply:
        self._set_mode(Choice((STUDY, TEST_DRIVE, YOU)).check("mode", mode))
        return self._at_rest()

    def on_tick(self, action: int | None = None, charts: bool = True) -> Reply:
        if not self.shown.running:
            self._set_mode(TEST_DRIVE if self.mode == STUDY else self.mode)
        model = self.shown
        model.begin_trial()
        before = views.scene(model)
        self._key = Action(action or 0)
        model.step()
        assert model.last_tick is not None
        reply = self._status() | {
            "frame": {
                "before": before,
                "after": views.scene(model),
                "mind": views.mind(model.last_tick, before["ticksLeft"] == 0),
            }
        }
        return reply | self._charts(charts or not model.running) if self.mode == STUDY else reply

    def on_next_trip(self) -> Reply:
        self.shown.begin_trial()
        return self._at_rest()

    def _start(self, given: dict[str, Any], loaded: Run | None) -> Reply:
        self.replace_study(self.build(given, loaded))
        self.given, self._loaded = given, loaded
        self._set_mode(STUDY)
        settings = self.study.settings
        notes = [f"Loaded {loaded.name}; Reset drops it.", *loaded.policy.notes] if loaded and loaded.policy else []
        if changed := self.study.in_python:
            notes.append(f"Slower path: changed code runs in Python ({', '.join(changed)}).")
        world = {
            "width": settings.width,
            "height": settings.height,
            "words": f"{describe_world(components.describe(settings))}, seed {self.study.seed}",
            "loaded": loaded is not None and not self.study.train_trials,
        }
        return self._at_rest() | {"world": world, "form": self.form(settings), "notice": " ".join(notes)}

    @classmethod
    def build(cls, given: dict[str, Any], loaded: Run | None) -> SmartcabModel:
        if loaded and loaded.policy:
            learning = loaded.policy.stock_learning() if given.get("train_trials") else {}
            given = (
                loaded.policy.stock_world() | learning | {"policy": loaded.policy.q_table, "train_trials": 0} | given
            )
        cls.check_limits(given)
        model = SmartcabModel(**given, tick_history=1)
        cls.check_limits({"train_trials": model.train_trials})
        if not model.total_trials:
            raise SmartcabError("train_trials and test_trials are both 0: there is nothing to show.")
        return model

    def _set_mode(self, mode: str) -> None:
        self.mode = TEST_DRIVE if mode == STUDY and not self.study.running else mode
        self.shown = self.study if self.mode == STUDY else self._ride()

    def _ride(self) -> SmartcabModel:
        study = self.study
        world = study.settings.world | {"rules": study.cab.rules} | ({"cab_class": None} if self.mode == YOU else {})
        ride = SmartcabModel(
            policy=study.cab.q_table, rng=study.seed, train_trials=0, test_trials=RIDE_TRIPS, tick_history=1, **world
        )
        if self.mode == YOU:
            ride.cab.choose_action = lambda state: self._key
        elif "learner" in study.in_python:  # it may know more than its Q-table
            twin = copy.copy(study.cab.learner)
            twin.attach(ride.cab, ride.cab.learner.engine_tables())
            ride.cab.learner.choose = twin.choose
        return ride

    def _at_rest(self) -> Reply:
        self.shown.begin_trial()
        return self._status() | self._charts(True) | {"frame": {"after": views.scene(self.shown), "mind": None}}

    def _status(self) -> Reply:
        study = self.study
        progress = {"done": study.trials_done, "train": study.train_trials, "total": study.total_trials}
        ahead = views.true_state(self.shown).number
        record = grade_trials(self.shown.trial_table) if self.mode == YOU else None
        return {"mode": self.mode, "progress": progress, "ahead": ahead, "record": record}

    def _learning(self) -> dict[str, Any]:
        study, loaded = self.study, None if self.study.train_trials else self._loaded
        trials = study.trial_table
        summary = grade_trials(trials, complete=study.grades is not None)
        return {
            "curves": views.curves(loaded.trials if loaded and len(loaded.trials) else trials),
            "policy": views.policy(study.cab.q_table, study.cab.rulebook),
            "summary": summary,
            "results": describe_results(summary),
            "lessons": loaded.policy.lessons if loaded and loaded.policy else study.cab.learner.explain(),
        }

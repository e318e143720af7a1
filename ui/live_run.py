"""The run that a tab has open: its model, its settings, and the file that it came from."""

import contextlib
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from ..analysis.files.policies import Attempt
from ..analysis.text import words
from ..model import SmartcabError
from ..model.base import choose_seed
from ..model.settings import components
from ..model.settings.declarations import Declared
from .user_code import references_in


class LiveRun:
    """What the city's runs and the taxi's share. Make one with `to_train`, `to_test` or `opened`."""

    declared: ClassVar[type[Declared]]
    limits: ClassVar[Mapping[str, int]]  # tighter than the model's, to keep the server responsive
    lengths: ClassVar[tuple[str, ...]]  # the settings that say how long a run is
    of_a_test: ClassVar[tuple[str, ...]]  # the settings that have an effect when nothing is learned
    unit: ClassVar[str]
    vehicle: ClassVar[str]

    model: Any

    def __init__(self, given: Mapping[str, Any], start: Any) -> None:
        # The seed counts as given, so that Reset and new settings keep it.
        self.given = {**given, "run_seed": choose_seed(None, given.get("run_seed"))}
        self.settings: Any = self.declared.of(**self.given)
        self.start = start  # the policy that it began with, if any
        self.saved: Any = None  # the file's run, if it was opened from one
        self.only_tests = False
        self.as_saved = False  # it cannot go on, so it shows the file's trials
        self.rebuilt = False  # its file did not hold all that is needed to act as it did
        self.goal = 0  # of work at full speed that has not come to its end
        self.in_a_file = 0  # trials or episodes
        self.notes: list[str] = []

    @classmethod
    def to_train(cls, given: Mapping[str, Any], start: Any = None) -> Self:
        """A new run, from nothing or from a policy."""
        run = cls(given, start)
        cls.check_limits(run.given)
        unused = () if start is None else ("initial_q",)
        run.model = run.build({name: value for name, value in run.given.items() if name not in unused})
        return run

    @classmethod
    def to_test(cls, given: Mapping[str, Any], policy: Any, **instead: Any) -> Self:
        """A run that only tests a policy. The learning settings say how that was trained."""
        run = cls(given, policy)
        settings = {name: getattr(run.settings, name) for name in cls.of_a_test} | {cls.lengths[0]: 0} | instead
        cls.check_limits(settings)
        run.model, run.only_tests = run.build_test(settings), True
        return run

    @classmethod
    def opened(cls, saved: Any, offered: Mapping[str, Any]) -> Self:
        """A saved run, with its own settings. It gets the user's code only if the command line `offered` that."""
        given, missing = cls.restore(saved, offered)
        given = cls._fewest(given)
        policy, done = cls.saved_policy(saved), len(cls.saved_log(saved))
        obstacle = None if saved.complete else cls._obstacle(given, missing, policy)
        if not done and saved.complete:
            run = cls.to_test(given, policy)
        elif saved.complete or obstacle:
            run = cls.to_test(given, policy, **dict.fromkeys(cls.lengths, 0))
            run.as_saved = True
        else:
            run = cls.to_train(given, policy)
            run.model.resume(cls.saved_log(saved))
            run.model.seconds = saved.recorded["seconds"]
        run.saved, run.in_a_file = saved, done
        run.notes = [f"Opened {saved.name}.", *saved.notes]
        if missing:
            run.notes.append(f"It was trained with its own {', '.join(missing)}; the page uses the stock one.")
        if unlike := run.how_unlike(saved):
            run.rebuilt = True
            run.notes.append(unlike)
        if obstacle:
            run.notes.append(f"It was cut short, and cannot go on here. {obstacle}")
        elif not saved.complete:
            how = f"with {run.subject}" if run.rebuilt else "from there"
            run.notes.append(f"It was cut short after {words.count(done, cls.unit)}; training goes on {how}.")
        return run

    def again(self) -> Self:
        """The same run from its beginning."""
        if self.is_bare_policy:
            return self.opened_with(self.given)
        return self.to_train(self.given, None if self.saved else self.start)

    def opened_with(self, given: Mapping[str, Any]) -> Self:
        """A bare policy, with other settings for its test."""
        run = self.to_test(given, self.start)
        run.saved, run.notes, run.rebuilt = self.saved, self.notes, self.rebuilt
        return run

    def tested_with(self, given: Mapping[str, Any]) -> Self:
        """A test of its policy as that is now."""
        return self.to_test(given, self.policy)

    def trained_further(self, given: Mapping[str, Any]) -> Self:
        """A new run that starts from its policy."""
        if reason := self.why_not_further(given):
            raise SmartcabError(reason)
        run = self.to_train(given, self.policy)
        source = self.saved.name if self.saved else "the earlier run"
        run.notes = [f"This run starts from the Q-table of {source}."]
        return run

    def only_a_test(self, given: Mapping[str, Any]) -> bool:
        """Whether a test of its policy would honour every change in these settings."""
        return set(self.changes_in(given)) <= set(self.of_a_test)

    def why_not_further(self, given: Mapping[str, Any]) -> str | None:
        """The change that would have no effect if its policy were trained further."""
        if "initial_q" in self.changes_in(given):
            return "initial_q has an effect only on a new Q-table."
        if getattr(self.declared.of(**given), self.lengths[0]) == 0:
            return f"To train this {self.vehicle} further, set {self.lengths[0]} above 0."
        return None

    def how_unlike(self, saved: Any) -> str | None:
        """How its model, just built from this saved run, may act otherwise than that did."""
        return None

    @property
    def subject(self) -> str:
        """What a test or further training would be of."""
        return f"the rebuilt {self.vehicle}" if self.rebuilt else f"this {self.vehicle}"

    @property
    def learns(self) -> bool:
        """False of a driver."""
        return components.learns(self.settings)

    @property
    def is_bare_policy(self) -> bool:
        """Whether its file has no trials or episodes, so that any grades are those of a new test."""
        return self.only_tests and not self.as_saved

    @property
    def unfinished(self) -> bool:
        """Whether there is training or testing left to do."""
        return self.done < self.total

    @property
    def knows_something(self) -> bool:
        """Whether it has a policy worth carrying into another run."""
        return self.start is not None or self.done > 0

    @property
    def unsaved(self) -> int:
        """The trials or episodes that are in no file, and would take training to get back."""
        return 0 if self.only_tests else self.done - self.in_a_file

    def changes_in(self, given: Mapping[str, Any]) -> list[str]:
        """The settings that would differ."""
        other = self.declared.of(**given)
        return [name for name in self.declared.declared() if getattr(other, name) != getattr(self.settings, name)]

    @classmethod
    def check_limits(cls, settings: Mapping[str, Any]) -> None:
        """Refuse what is too large for the page."""
        for name, most in cls.limits.items():
            if (settings.get(name) or 0) > most:
                raise SmartcabError(
                    f"In the page, {name} is at most {most:,}, not {settings[name]:,}. The command line takes more."
                )

    @classmethod
    def restore(cls, saved: Any, offered: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """A saved run's settings, and the names of those that need code which was not offered."""
        given, missing = {}, []
        for name, value in saved.settings.items():
            if not components.is_code(value):
                given[name] = value
            elif _names_the_same(value, references_in({name: offered.get(name)})):
                given[name] = offered[name]
            else:
                missing.append(name)
        return given, missing

    @classmethod
    def _obstacle(cls, given: dict[str, Any], missing: list[str], policy: Any) -> str | None:
        if missing:
            return f"Name its {' and '.join(missing)} when you run smartcab serve."
        try:
            cls.check_limits(given)
            if not components.learns(cls.declared.of(**given)):
                cls.to_train(given, policy)  # a driver's saved table may have too few features to go on with
        except SmartcabError as error:
            return str(error)
        return None

    @classmethod
    def _fewest(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """A file lists every setting. Keep those that someone must have given, so that the rest follow a preset."""
        fields = cls.declared.declared()
        kept = {name: value for name, value in settings.items() if fields[name].metadata["group"] != "python"}
        kept = {name: cls.declared.parse(name, value) for name, value in kept.items() if value is not None}
        recorded: Any = cls.declared.of(**kept)
        idle = recorded.idle(components.learns(recorded))  # a file may hold them, but a new run would refuse them
        kept = {name: value for name, value in kept.items() if name not in idle}
        wanted = cls.declared.of(**kept)
        for name in list(kept):
            rest = {other: value for other, value in kept.items() if other != name}
            with contextlib.suppress(SmartcabError):
                if cls.declared.of(**rest) == wanted:
                    kept = rest
        return kept

    # What differs between the city and the taxi.

    @property
    def done(self) -> int:
        """The model's finished trials or episodes."""
        raise NotImplementedError

    @property
    def total(self) -> int:
        """Those that it will have in the end."""
        raise NotImplementedError

    @property
    def policy(self) -> Any:
        """What it has learned, as a model's `policy` takes it."""
        raise NotImplementedError

    def build(self, settings: dict[str, Any]) -> Any:
        """A model that trains, from `start`."""
        raise NotImplementedError

    def build_test(self, settings: dict[str, Any]) -> Any:
        """A model that only follows `start`."""
        raise NotImplementedError

    def for_saving(self, attempt: Attempt) -> Any:
        """The run as `analysis` writes it. What the user's code can make fail is done in an `attempt`."""
        raise NotImplementedError

    @staticmethod
    def saved_policy(saved: Any) -> Any:
        """A saved run's policy, as a model takes it."""
        raise NotImplementedError

    @staticmethod
    def saved_log(saved: Any) -> Any:
        """Its trials or episodes."""
        raise NotImplementedError


def _names_the_same(label: str, references: list[str]) -> bool:
    """By the names after the colon: the server may have been started in another folder than the run was."""
    names = [reference.rpartition(":")[2] for reference in references]
    saved = [part.rpartition(":")[2].removesuffix(components.IN_PYTHON) for part in label.split(",")]
    return bool(names) and set(names) <= set(saved)

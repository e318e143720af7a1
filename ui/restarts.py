"""Every way in which a tab's run is replaced. None discards work unasked, and one that fails changes nothing."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..analysis.text import words
from ..model.settings import components
from ..model.settings.checks import Whole
from .form import Form
from .live_run import LiveRun
from .opening import Opening
from .questions import Option, Question, Reply
from .user_code import UserCode, describe_error, references_in, syntax_mistake

Build = Callable[[], LiveRun]


class Earlier(NamedTuple):
    """What a rerun has replaced, kept until the rerun has come as far."""

    run: LiveRun
    test: LiveRun | None
    code: UserCode
    mode: str
    notice: str
    failure: BaseException | None


class Restarts:
    """The half of a tab that holds its run."""

    run_class: ClassVar[type[LiveRun]]
    mode: str

    def __init__(self, opening: Opening) -> None:
        self._offered = opening.settings
        self._form = Form(self.run_class.declared)
        self._form.offer(opening.settings)
        self._question: Question | None = None
        self._earlier: Earlier | None = None
        self._failure: BaseException | None = None  # that has stopped the run
        self._edits: dict[Path, bytes] = {}
        self._mistake: dict[str, Any] | None = None  # in those edits
        try:
            self._begin(opening, UserCode(opening.settings))
        except (Exception, SystemExit) as error:
            if opening.code is None:
                raise
            self._begin(opening, opening.code)
            self._edits, self._mistake = self.code.edits(), describe_error(error)

    def _begin(self, opening: Opening, code: UserCode) -> None:
        """The command line's settings count as changes to its saved run."""
        with code.pinned():
            test = None
            if opening.run is None:
                run = self.run_class.to_train(opening.settings)
            else:
                run = self.run_class.opened(opening.run, opening.settings)
                given = run.given | opening.settings
                if not run.only_a_test(given):
                    run = run.trained_further(given)
                elif run.is_bare_policy:
                    run = run.opened_with(given)
                elif run.changes_in(given):
                    test = run.tested_with(given)
            self.run: Any = run
            self.test: Any = test  # a further test of the run's policy, with other settings
            self.code = self._first_code = code
            self._notice = self.notes()
            self.restarted()

    @property
    def shown(self) -> Any:
        """The test if there is one, or else the run."""
        return self.test or self.run

    def release(self) -> None:
        """Free the models."""
        for run in self._held():
            run.model.release()

    def _held(self) -> set[LiveRun]:
        earlier = (self._earlier.run, self._earlier.test) if self._earlier else ()
        return {run for run in (self.run, self.test, *earlier) if run}

    def _hold(self, run: LiveRun, test: LiveRun | None, earlier: Earlier | None) -> None:
        """Free the models of all other runs."""
        before = self._held()
        self.run, self.test, self._earlier = run, test, earlier
        for dropped in before - self._held():
            dropped.model.release()

    def view(self) -> Reply:
        """Everything that a restart changes."""
        return {
            "form": self._form.view(self.shown.given),
            "notice": self._notice,
            "testing": self.test and self._describe_test(),
            "question": self._question and self._question.view(),
            "watchesFiles": bool(self.code.files),
            **self.on_check_files(),
        }

    def ask(self, text: str, options: list[Option]) -> Reply:
        """Do nothing until the user has chosen."""
        self._question = Question(text, options)
        return {"question": self._question.view()}

    def on_choose(self, option: int | None) -> Reply:
        """Answer the question. None is Cancel."""
        question, self._question = self._question, None
        if question is None or option is None:
            return {"question": None}
        return {"question": None} | question.options[Whole(0, len(question.options) - 1).check("option", option)].act()

    def on_dismiss(self) -> Reply:
        """The notice has been read."""
        self._notice = ""
        return {"notice": ""}

    def on_reset(self) -> Reply:
        """An untrained run with the same settings and seed."""
        start = self._prepare(self.run.given, partial(self.run_class.to_train, self.run.given))
        return self._unless(self._loss(self.run.given), "Reset", start)

    def open_saved(self, saved: Any) -> Reply:
        """Show an uploaded run."""
        offered = UserCode(self._offered, known=[self.code, self._first_code])
        with offered.pinned():
            run = self.run_class.opened(saved, self._offered)
        start = partial(self._replace, run, UserCode(run.given, known=[offered]))
        return self._unless(self._loss(run.given), f"Open {saved.name}", start)

    def on_apply(self, typed: dict[str, Any]) -> Reply:
        """New settings. If the run has learned something, ask what is to become of that."""
        run, given = self.run, self._form.read(typed)
        if not self.shown.changes_in(given):
            return {"applied": True}
        if not run.changes_in(given):
            return self.on_end_test()
        afresh = self._prepare(given, partial(self.run_class.to_train, given))
        if not run.knows_something:
            return self._unless(self._loss(given), "Apply", afresh)
        text, options = f"You changed {', '.join(run.changes_in(given))}.", []
        if run.only_a_test(given):
            detail = f"It learns nothing, and its run is kept. {self._loss(given, run=False)}"
            options.append(Option(f"Test {run.subject}", partial(self._test, given), detail))
        will_learn = components.learns(run.declared.of(**given))
        if not (reason := run.why_not_further(given)):
            detail = (
                f"It keeps only its Q-table; the curves and the schedules start afresh. {self._loss(given, run=False)}"
            )
            options.append(Option(f"Train {run.subject} further", partial(self._train_further, given), detail))
        elif run.learns or will_learn:  # from one driver's run to another, nobody expects training
            text += f" {reason}"
        label = f"Train a new {run.vehicle}" if will_learn else "Start a new run"
        return self.ask(text, [*options, Option(label, afresh, self._loss(given))])

    def on_test_again(self) -> Reply:
        """With a new seed. The run keeps its own grades."""
        return self._test(self.shown.given | {"run_seed": None})

    def on_end_test(self) -> Reply:
        """Go back to the run itself."""
        back = partial(self._replace, self.run, UserCode(self.run.given, known=[self.code]))
        return self._unless(self._loss(self.run.given, run=False), "Go back", back)

    def on_check_files(self) -> Reply:
        """Offer a rerun if one of the user's files has been saved."""
        if (edits := self.code.edits()) != self._edits:
            self._edits, self._mistake = edits, syntax_mistake(edits)
        if not edits:
            return {"edit": None}
        text = f"{' and '.join(path.name for path in edits)} changed. The page still runs the earlier version."
        loss = self._loss(None, run=not self._only_the_test_uses_code)
        return {"edit": {"text": text, "mistake": self._mistake, "loss": loss}}

    def on_rerun(self) -> Reply:
        """The same run with the saved files, trained as far as it had been, or was to be when it failed."""
        self.on_check_files()
        run, mode, only_test = self.run, self.mode, self._only_the_test_uses_code
        done = len(run.saved_log(run.saved)) if run.as_saved else max(run.done, run.goal)
        build = partial(run.tested_with, self.test.given) if only_test else run.again
        try:
            code = UserCode(self.test.given if only_test else run.given)
            with code.pinned():
                build().model.step()  # many mistakes show at once
                fresh = build()
        except (Exception, SystemExit) as error:
            self._mistake = describe_error(error)
            return self.on_check_files()
        earlier = self._earlier or Earlier(run, self.test, self.code, mode, self._notice, self._failure)
        if only_test:
            self._replace(run, code, fresh, earlier)
        else:
            self._replace(fresh, code, None, earlier)
        with code.pinned():
            self.work_until(fresh.total if fresh.only_tests else done, then=mode)
            return self.view() | {"play": True}

    def _undo_rerun(self, earlier: Earlier, error: BaseException) -> Reply:
        """Bring back what it replaced, and offer it again, with its mistake."""
        saved_since = self.code.edits()
        self._replace(earlier.run, earlier.code, earlier.test)
        self.mode, self._notice, self._failure = earlier.mode, earlier.notice, earlier.failure
        if not saved_since:
            self._edits, self._mistake = self.code.edits(), describe_error(error)
        with self.code.pinned():
            return self.view() | {"play": False}

    @property
    def _only_the_test_uses_code(self) -> bool:
        return self.test is not None and not references_in(self.run.given)

    def _prepare(self, given: Mapping[str, Any], build: Build) -> Callable[[], Reply]:
        """Build a run from the user's files as they are now, so that it is refused before anything is asked."""
        code = UserCode(given)
        with code.pinned():
            return partial(self._replace, build(), code)

    def _train_further(self, given: Mapping[str, Any]) -> Reply:
        return self._prepare(given, partial(self.run.trained_further, given))()

    def _test(self, given: Mapping[str, Any]) -> Reply:
        code = UserCode(self.run.given, given, known=[self.code])
        with code.pinned():
            return self._replace(self.run, code, self.run.tested_with(given))

    def _replace(
        self, run: LiveRun, code: UserCode, test: LiveRun | None = None, earlier: Earlier | None = None
    ) -> Reply:
        is_new = run is not self.run
        self._hold(run, test, earlier)
        self.code, self._question = code, None
        with code.pinned():
            if is_new:
                self._notice = self.notes()
            self.restarted()
            return self.view() | {"play": True, "applied": True}

    def _unless(self, loss: str, label: str, act: Callable[[], Reply]) -> Reply:
        return self.ask(loss, [Option(label, act)]) if loss else act()

    def _loss(self, given: Mapping[str, Any] | None, run: bool = True) -> str:
        lost = self.lost_with(given)
        if run and (unsaved := self.run.unsaved):
            lost.insert(0, f"{words.count(unsaved, self.run.unit)} that you have not downloaded")
        return f"This discards {' and '.join(lost)}." if lost else ""

    def _describe_test(self) -> str:
        changes = [
            f"{name} {self._form.text(name, getattr(self.test.settings, name)) or '(default)'}"
            for name in self.run.changes_in(self.test.given)
        ]
        return f"A new test of {self.run.subject}, with {', '.join(changes)}."

    # What a tab adds.

    def notes(self) -> str:
        """What there is to say of a new run."""
        return " ".join(self.run.notes)

    def lost_with(self, given: Mapping[str, Any] | None) -> list[str]:
        """What else these settings would discard. None stands for a change in the user's code."""
        return []

    def restarted(self) -> None:
        """Called when the run or the test has been replaced."""
        raise NotImplementedError

    def work_until(self, count: int, then: str) -> None:
        """Run at full speed until so many are done, and then show this mode."""
        raise NotImplementedError

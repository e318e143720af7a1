"""Turning a pure function into a list of its answers, and making sure that it stays pure."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from numbers import Real
from typing import Any, NamedTuple, Self, TypeVar

from .mistakes import mistake_in

Answer = TypeVar("Answer")
Questions = Sequence[tuple[Any, ...]]

_MOST_KEPT = 2048  # of one function's answers
_SPOT_CHECK_SHARE = 32  # a spot check asks one in this many

_ledger: ContextVar["Ledger | None"] = ContextVar("ledger", default=None)


class _Asked(NamedTuple):
    function: Callable[..., Any]
    questions: Questions
    answers: list[Any]

    def ask_again(self, cases: slice) -> None:
        questions, answers = self.questions[cases], self.answers[cases]
        if (again := list(itertools.starmap(self.function, questions))) == answers:
            return
        for question, first, second in zip(questions, answers, again, strict=True):
            if second != first:
                raise mistake_in(
                    self.function,
                    f"gave {first} and then {second} for {_describe(question)}. It is asked once and remembered, so "
                    "it must always answer the same; put chance or memory in an agent's methods",
                )


class Ledger:
    """Keeps what `ask` is told within `with ledger:`, so that it can be asked again while the model runs."""

    def __init__(self) -> None:
        self._asked: dict[Any, _Asked] = {}
        self._checks = 0

    def __enter__(self) -> Self:
        self._token = _ledger.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _ledger.reset(vars(self).pop("_token"))

    def keep(self, asked: _Asked) -> None:
        key = getattr(asked.function, "__func__", id(asked.function)), id(getattr(asked.function, "__self__", None))
        _, questions, answers = self._asked.get(key, (None, [], []))
        step = (len(questions) + len(asked.questions)) // _MOST_KEPT + 1
        kept = [*questions[::step], *asked.questions[::step]], answers[::step] + asked.answers[::step]
        self._asked[key] = _Asked(asked.function, *kept)

    def __getstate__(self) -> dict[str, Any]:
        return {"_asked": dict(enumerate(self._asked.values())), "_checks": self._checks}

    def ask_again(self, everything: bool) -> None:
        """All that was kept, or else some of it, and the next time some more."""
        self._checks += 1
        cases = slice(None) if everything else slice(self._checks % _SPOT_CHECK_SHARE, None, _SPOT_CHECK_SHARE)
        for asked in self._asked.values():
            asked.ask_again(cases)


def ask(function: Callable[..., Any], questions: Questions, kind: type[Answer]) -> list[Answer]:
    """Ask everything twice, and refuse an answer of the wrong kind or a change of mind."""
    answers = list(itertools.starmap(function, questions))
    if not all(_fits(answer, kind) for answer in _distinct(answers)):
        question, answer = next(pair for pair in zip(questions, answers, strict=True) if not _fits(pair[1], kind))
        wanted = "a finite number" if kind is float else f"a value of type {kind.__name__}"
        raise mistake_in(function, f"must return {wanted}, but gave {answer!r} for {_describe(question)}")
    asked = _Asked(function, questions, answers)
    asked.ask_again(slice(None, None, -1))  # backwards, so that an answer which depends on the one before is caught
    if ledger := _ledger.get():
        ledger.keep(asked)
    return answers


def _distinct(answers: list[Any]) -> Any:
    return {id(answer): answer for answer in answers}.values()


def _fits(answer: Any, kind: type) -> bool:
    if kind is float:
        return isinstance(answer, float | int | Real) and math.isfinite(answer)
    return isinstance(answer, kind)


def _describe(question: tuple[Any, ...]) -> str:
    return f"({', '.join(map(str, question))})"

"""Turning a pure function into a list of its answers."""

import inspect
import itertools
import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar

from ..engine.errors import SmartcabError

Answer = TypeVar("Answer")


def ask(function: Callable[..., Any], questions: Sequence[tuple[Any, ...]], kind: type[Answer]) -> list[Answer]:
    """Ask everything twice, and refuse an answer of the wrong kind or a change of mind."""
    answers = list(itertools.starmap(function, questions))
    if not all(_fits(answer, kind) for answer in _distinct(answers)):
        question, answer = next(pair for pair in zip(questions, answers, strict=True) if not _fits(pair[1], kind))
        wanted = "a finite number" if kind is float else f"a value of type {kind.__name__}"
        raise mistake_in(function, f"must return {wanted}, but gave {answer!r} for {_describe(question)}")
    # Backwards, so that an answer which depends on the question before is caught too.
    again = list(itertools.starmap(function, reversed(questions)))[::-1]
    if again != answers:
        question, first, second = next(t for t in zip(questions, answers, again, strict=True) if t[1] != t[2])
        raise mistake_in(
            function,
            f"gave {first} and then {second} for {_describe(question)}. It is asked once and remembered, so "
            "it must always answer the same; put chance or memory in an agent's methods",
        )
    return answers


def mistake_in(function: Callable[..., Any], complaint: str) -> SmartcabError:
    """An error that points at the place where `function` was written."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    place = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
    return SmartcabError(f"{place}{getattr(function, '__qualname__', function)} {complaint}.")


def _distinct(answers: list[Any]) -> Any:
    return {id(answer): answer for answer in answers}.values()


def _fits(answer: Any, kind: type) -> bool:
    if kind is float:
        return isinstance(answer, float | int | Real) and math.isfinite(answer)
    return isinstance(answer, kind)


def _describe(question: tuple[Any, ...]) -> str:
    return f"({', '.join(map(str, question))})"

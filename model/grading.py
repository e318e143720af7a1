"""The two letter grades."""

from collections.abc import Sequence

from ..agents import Outcome

_WORST_FIRST = {Outcome.MAJOR_ACCIDENT: "F", Outcome.MINOR_ACCIDENT: "D", Outcome.MAJOR_VIOLATION: "C"}
_PERCENT_ON_TIME = {"A+": 100, "A": 90, "B": 80, "C": 70, "D": 60, "F": 0}


def safety_grade(outcome_counts: Sequence[int], trials: int) -> str:
    for outcome, grade in _WORST_FIRST.items():
        if outcome_counts[outcome]:
            return grade
    minor_violations = outcome_counts[Outcome.MINOR_VIOLATION]
    if not minor_violations:
        return "A+"
    return "A" if minor_violations < trials // 2 else "B"


def reliability_grade(on_time: int, trials: int) -> str:
    return next(grade for grade, percent in _PERCENT_ON_TIME.items() if 100 * on_time >= percent * trials)

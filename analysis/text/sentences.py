"""A run's results in a few lines, for the terminal and the report alike."""

from typing import Any

from ...agents import STATES
from ..curves import BAD_OUTCOMES
from ..grades import on_time_interval
from .words import count, percent

FEW_TRIALS = 100


def describe_world(settings: dict[str, Any]) -> str:
    facts = [f"{settings['rules']} rules", f"{settings.get('planner')} planner"]
    if {"width", "height", "num_dummies"} <= settings.keys():
        facts.insert(0, f"{settings['width']}x{settings['height']} city, {count(settings['num_dummies'], 'other car')}")
    return ", ".join(facts)


def describe_results(
    summary: dict[str, Any], optimal: dict[str, Any] | None = None, complete: bool = True
) -> dict[str, str]:
    """By label."""
    lines = {}
    if "test_trials" in summary:
        tests = summary["test_trials"]
        lines["Trials"] = f"{summary['train_trials']:,} training, {tests:,} test"
        if summary["safety"] is None:
            lines["Grades"] = "none: " + ("there are no test trials" if complete else "the run was cut short")
        else:
            faults = [count(summary[kind], kind.replace("_", " ")) for kind in BAD_OUTCOMES[::-1] if summary[kind]]
            low, high = on_time_interval(summary["on_time_rate"], tests)
            beside = f"; the optimal driver: {percent(optimal['on_time_rate'])}" if optimal else ""
            lines["Safety"] = f"{summary['safety']}  ({', '.join(faults) or 'no violations'})"
            lines["Reliability"] = (
                f"{summary['reliability']}  ({percent(summary['on_time_rate'])} on time, "
                f"95% interval {percent(low)} to {percent(high)}{beside})"
            )
            lines["Trips"] = (
                f"{summary['ticks_per_trial'] or 0:.2f} ticks each, reward {summary['reward_per_tick'] or 0:.2f} a tick"
            )
            if tests < FEW_TRIALS and {summary["safety"], summary["reliability"]} & {"A+", "A"}:
                lines["Caution"] = f"{count(tests, 'test trial')} can earn a good grade by luck"
    if "safe_states" in summary:
        lines["Audit"] = (
            f"safe in {summary['safe_states']} of {len(STATES)} states, optimal in {summary['optimal_states']}"
        )
    if "seed" in summary:
        lines["Seed"] = str(summary["seed"])
    return lines

"""A run's results in a few lines, for the terminal and the report alike."""

from typing import Any

from ...agents import STATES
from ...model import Settings, SmartcabModel
from ...model.settings.checks import is_reference
from ..curves import BAD_OUTCOMES
from ..files.runs import Run
from ..grades import on_time_interval
from ..provenance import rules_name_of, settings_of
from ..rule_names import rules_phrase
from .words import count, percent

FEW_TRIALS = 100


def describe_world(settings: dict[str, Any], rules_name: str | None = None) -> str:
    """From plain settings. `rules_name` is from `name_rules`; without it, the rules go by their setting."""
    facts = [_describe_rules(settings["rules"], rules_name), f"{settings.get('planner')} planner"]
    if {"width", "height", "num_dummies"} <= settings.keys():
        facts.insert(0, f"{settings['width']}x{settings['height']} city, {count(settings['num_dummies'], 'other car')}")
    if settings.get("enforce_deadline") is False:
        facts.append("no deadline")
    for name in ("dummy_rules", "cab_class", "dummy_class", "light_class"):
        if settings.get(name) not in (None, getattr(Settings, name)):
            facts.append(f"{name} {settings[name]}")
    return ", ".join(facts)


def _describe_rules(setting: str, name: str | None) -> str:
    if name is None:
        return f"{setting} rules"
    return f"{rules_phrase(name)} from {setting}" if is_reference(setting) else rules_phrase(name)


def describe_model(model: SmartcabModel) -> str:
    """Its world, with the rules and the planner that its cab really has."""
    return describe_world(settings_of(model), rules_name_of(model))


def describe_run(run: Run) -> dict[str, str]:
    """Its world and its results, by label."""
    rules, audit_rules = run.judged_by["rules"], run.judged_by["audit_rules"]
    if run.policy:
        world = describe_world(run.settings, rules)
    else:
        world = "not recorded in a trial log"
        if run.optimal:
            world += "; the optimal driver's is the original's default city"
    lines = {"World": world} | describe_results(run.summary, run.optimal, run.complete)
    if rules != audit_rules:
        for label in lines.keys() & {"Safety", "Reliability"}:
            lines[label] += f", under {rules_phrase(rules)}"
        lines["Audit"] += f", under {rules_phrase(audit_rules)}"
    return lines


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
    if summary.get("safe_states") is not None:
        safe, states, optimal_states = (
            summary["safe_states"],
            summary.get("states", len(STATES)),
            summary["optimal_states"],
        )
        lines["Audit"] = f"safe in {safe} of {states} states, optimal in {optimal_states}"
    elif "safe_states" in summary:
        lines["Audit"] = "no count: what this cab does cannot be told from its state alone"
    if "seed" in summary:
        lines["Seed"] = str(summary["seed"])
    return lines

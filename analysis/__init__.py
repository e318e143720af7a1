"""Grades, the audit, figures, reports and files. Each takes a frame of trials or a Q-table."""

import importlib
from typing import TYPE_CHECKING, Any

from .audits import audit, audit_counts, findings, state_frequencies
from .curves import learning_curves
from .grades import grade_trials, on_time_interval, optimal_on_time, summarize
from .logs import read_trials
from .policies import Policy, load_policy
from .runs import Run, load_run, save_run

if TYPE_CHECKING:
    from .policy_figures import gallery, policy_map
    from .reports import write_report
    from .trial_figures import comparison_figure, report_figure

__all__ = [
    "Policy",
    "Run",
    "audit",
    "audit_counts",
    "comparison_figure",
    "findings",
    "gallery",
    "grade_trials",
    "learning_curves",
    "load_policy",
    "load_run",
    "on_time_interval",
    "optimal_on_time",
    "policy_map",
    "read_trials",
    "report_figure",
    "save_run",
    "state_frequencies",
    "summarize",
    "write_report",
]

# Imported on first use: matplotlib would add half a second to every sweep worker and command.
_DRAWING = {
    "gallery": ".policy_figures",
    "policy_map": ".policy_figures",
    "write_report": ".reports",
    "comparison_figure": ".trial_figures",
    "report_figure": ".trial_figures",
}


def __getattr__(name: str) -> Any:
    if name not in _DRAWING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_DRAWING[name], __name__), name)

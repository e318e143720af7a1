"""Grades, the audit, figures, reports and files. Each takes a frame of trials or a Q-table."""

import importlib
from typing import TYPE_CHECKING, Any

from .audits import audit, audit_counts, findings, state_frequencies
from .curves import learning_curves
from .files.errors import AmbiguousTableError
from .files.opening import open_run
from .files.policies import Policy, load_policy
from .files.runs import Run, load_run, save_run
from .files.trial_logs import read_trials
from .grades import grade_trials, on_time_interval, optimal_on_time, summarize

if TYPE_CHECKING:
    from .figures.policy_maps import gallery, policy_map
    from .figures.trial_charts import comparison_figure, report_figure
    from .files.taxi_runs import TaxiRun, load_taxi_run
    from .reports import write_report

__all__ = [
    "AmbiguousTableError",
    "Policy",
    "Run",
    "TaxiRun",
    "audit",
    "audit_counts",
    "comparison_figure",
    "findings",
    "gallery",
    "grade_trials",
    "learning_curves",
    "load_policy",
    "load_run",
    "load_taxi_run",
    "on_time_interval",
    "open_run",
    "optimal_on_time",
    "policy_map",
    "read_trials",
    "report_figure",
    "save_run",
    "state_frequencies",
    "summarize",
    "write_report",
]

# Imported on first use: matplotlib and Gymnasium would add half a second to every sweep worker and command.
_ON_FIRST_USE = {
    "TaxiRun": ".files.taxi_runs",
    "load_taxi_run": ".files.taxi_runs",
    "gallery": ".figures.policy_maps",
    "policy_map": ".figures.policy_maps",
    "write_report": ".reports",
    "comparison_figure": ".figures.trial_charts",
    "report_figure": ".figures.trial_charts",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_FIRST_USE[name], __name__), name)

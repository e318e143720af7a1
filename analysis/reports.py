"""The report: one PNG, and one HTML page that needs no other file."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from ..engine.errors import SmartcabError
from .audits import findings
from .figures.policy_maps import policy_map
from .figures.trial_charts import comparison_figure, report_figure
from .files.names import distinct_names
from .files.runs import Run
from .files.storage import PathLike, write_files
from .text.sentences import describe_run

if TYPE_CHECKING:
    from .files.taxi_runs import TaxiRun

PNG_FILE, HTML_FILE = "report.png", "report.html"


def report_files(runs: "Sequence[Run | TaxiRun]") -> dict[str, str | bytes]:
    """`report.png` and `report.html`, by name, of runs of the city or of the taxi."""
    cities, taxis = [run for run in runs if isinstance(run, Run)], [run for run in runs if not isinstance(run, Run)]
    if cities and taxis:
        raise SmartcabError(f"{cities[0].name} is the city's and {taxis[0].name} the taxi's: they cannot be compared.")
    if not runs:
        raise SmartcabError("A report needs at least one run.")
    with_trials = [run for run in cities if len(run.trials)]
    sections = [*map(_section, cities), *map(_taxi_section, taxis)]
    for section, name in zip(sections, distinct_names(runs), strict=True):
        section["name"] = name
    curves = None
    if with_trials:
        curves = (comparison_figure(with_trials) if len(with_trials) > 1 else report_figure(with_trials[0])).png()
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template.filters["embedded"] = lambda png: "data:image/png;base64," + base64.b64encode(png).decode()
    page = template.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    labels = list(dict.fromkeys(label for section in sections for label in section["results"]))
    return {PNG_FILE: curves or sections[0]["map"], HTML_FILE: page.render(runs=sections, labels=labels, curves=curves)}


def _section(run: Run) -> dict[str, Any]:
    section = {
        "results": describe_run(run),
        "settings": {name: value for name, value in run.settings.items() if value is not None},
        "policy": run.policy,
    }
    if run.policy:
        audited = run.policy.audit()
        section |= {"map": policy_map(audited).png(), "findings": findings(audited)}
    return section


def _taxi_section(run: "TaxiRun") -> dict[str, Any]:
    # Here, as they bring Gymnasium with them.
    from .figures.taxi_charts import taxi_figure
    from .text.taxi_words import describe_taxi

    return {
        "results": describe_taxi(run),
        "settings": {name: value for name, value in run.settings.items() if value is not None},
        "policy": {"notes": run.notes, "lessons": []},
        "map": taxi_figure(run).png(),
        "findings": [],
    }


def write_report(runs: "Run | TaxiRun | Sequence[Run | TaxiRun]", folder: PathLike) -> Path:
    """Write `report.png` and `report.html`, and return the page's path."""
    write_files(Path(folder), report_files(runs if isinstance(runs, Sequence) else [runs]))
    return Path(folder, HTML_FILE)

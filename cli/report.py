"""`smartcab report`."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis import Run, open_run
from ..analysis.files.kinds import kind_of
from ..analysis.files.storage import write_files
from ..analysis.reports import HTML_FILE, PNG_FILE, report_files
from ..analysis.text.sentences import describe_run
from .terminal import figure_folder, show, show_lessons

if TYPE_CHECKING:
    from ..analysis import TaxiRun


def run(arguments: Namespace) -> dict[str, Any]:
    """Grade and draw a run, or compare several."""
    runs = _open(arguments)
    files = report_files(runs)
    results = [_show(path, each) for path, each in zip(arguments.paths, runs, strict=True)]
    folder = figure_folder(arguments, arguments.paths)
    write_files(folder, files)
    show({"Report": folder / HTML_FILE, "Figure": folder / PNG_FILE})
    return (results[0] if len(runs) == 1 else {"runs": results}) | {"out": str(folder)}


def _open(arguments: Namespace) -> "list[Run | TaxiRun]":
    """--rules and --features go to the paths that can use them. If none can, they go to all, and are refused."""
    kinds = [kind_of(Path(path)) for path in arguments.paths]
    return [
        open_run(
            path,
            arguments.rules if kind != "trial log" or set(kinds) == {"trial log"} else None,
            arguments.order if kind == "original table" or "original table" not in kinds else None,
        )
        for path, kind in zip(arguments.paths, kinds, strict=True)
    ]


def _show(path: str, run: "Run | TaxiRun") -> dict[str, Any]:
    print(path, *run.notes, sep="\n")
    result = run.summary | {"notes": run.notes}
    if isinstance(run, Run):
        show(describe_run(run))
        show_lessons(run.policy.lessons if run.policy else [])
        result |= run.judged_by
    else:
        from ..analysis.text.taxi_words import describe_taxi  # here, as it brings Gymnasium with it

        show(describe_taxi(run))
    print()
    return result

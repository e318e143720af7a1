from argparse import Namespace
from typing import Any

from ..analysis import TaxiRun, open_run
from ..analysis.files.storage import write_files
from ..analysis.reports import HTML_FILE, PNG_FILE, report_files
from ..analysis.text.sentences import describe_results
from ..analysis.text.taxi_words import describe_taxi
from .terminal import figure_folder, show, show_lessons


def run(arguments: Namespace) -> dict[str, Any]:
    runs = [open_run(path, arguments.rules, arguments.order) for path in arguments.paths]
    files = report_files(runs)
    results = []
    for path, each in zip(arguments.paths, runs, strict=True):
        if isinstance(each, TaxiRun):
            notes, lessons, lines = each.notes, [], describe_taxi(each)
        else:
            notes, lessons = (each.policy.notes, each.policy.lessons) if each.policy else ([], [])
            lines = describe_results(each.summary, each.optimal, each.complete)
        print(path, *notes, sep="\n")
        show(lines)
        show_lessons(lessons)
        print()
        results.append(each.summary | {"notes": notes})
    folder = figure_folder(arguments, arguments.paths)
    write_files(folder, files)
    show({"Report": folder / HTML_FILE, "Figure": folder / PNG_FILE})
    return (results[0] if len(runs) == 1 else {"runs": results}) | {"out": str(folder)}

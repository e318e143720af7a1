"""`smartcab sweep`."""

import json
from argparse import Namespace
from typing import Any

import pandas as pd

from ..analysis.text import words
from ..batch import SweepResult, sweep
from ..batch.plan_files import read_plan
from ..batch.plans import canonical
from ..engine.errors import SmartcabError
from .parser import typed_settings
from .terminal import show

MOST_SHOWN = 20
SIZE = {"width", "height"}


def run(arguments: Namespace) -> dict[str, Any]:
    """Run or resume the sweep, print its ranking and save its tables."""
    plan = read_plan(arguments.file) if arguments.file is not None else {"settings": {}, "vary": {}}
    varied, typed = _varied(arguments.vary), typed_settings(arguments)
    if arguments.grid is not None:  # by the flag's own name, which is the one to blame
        typed = {name: value for name, value in typed.items() if name not in SIZE} | {"grid": arguments.grid}
    flagged = varied.keys() | typed.keys()
    if "grid" in flagged:
        flagged |= SIZE
    for table, flags in (("settings", typed), ("vary", varied)):
        plan[table] = {name: value for name, value in plan[table].items() if name not in flagged} | flags
    options = ("seeds", "problem", "rank_by", "out", "processes", "scheduler")
    plan |= {name: value for name in options if (value := getattr(arguments, name)) is not None}
    try:
        result = sweep(**plan)
    except KeyboardInterrupt:
        print("\nThe finished runs are saved: the same command resumes.")
        raise
    _print_ranking(result)
    for error, count in result.failures["error"].value_counts().head(5).items():
        show({"Failed": f"{words.count(count, 'run')}: {error}"})
    show({"Saved in": f"{result.folder}: {', '.join(result.save())}"})
    return {
        "runs": len(result.runs),
        "failed": len(result.failures),
        "rank_by": result.rank_by,
        "summary": json.loads(result.summary.to_json(orient="records", double_precision=15)),
        "out": str(result.folder),
    }


def _varied(flags: list[str]) -> dict[str, list[str]]:
    varied: dict[str, list[str]] = {}
    for flag in flags:
        name, _, values = flag.partition("=")
        if not (name and values):
            raise SmartcabError(f"--vary takes NAME=A,B, such as alpha=0.1,0.5, not {flag!r}.")
        (name,) = canonical({name: None})
        varied[name] = [*varied.get(name, []), *(value.strip() for value in values.split(","))]
    return varied


def _print_ranking(result: SweepResult) -> None:
    best, name = result.summary.head(MOST_SHOWN), result.rank_by
    share = result.experiment.goal[0]
    others = [other for other in result.experiment.results[:4] if other != name]
    table = pd.DataFrame(
        {
            **{column: best[column].map(str) for column in ("rank", *result.vary)},
            name: best[name].map("{:.5g}".format),
            "95% interval": [
                f"{low:.5g} to {high:.5g}".replace("nan to nan", "")
                for low, high in zip(best[f"{name}_low"], best[f"{name}_high"], strict=True)
            ],
            **{other: best[other].map("{:.6g}".format) for other in others},
            share: best[share].map("{:.0%}".format),
            "cannot be told from": best["tied_with"],
        }
    )
    settings, seeds = words.count(len(result.summary), "setting"), words.count(len(result.seeds), "seed")
    print(f"{settings}, {seeds} each, ranked by {name}:\n")
    print(table.replace(["nan", "nan%", "<NA>"], "-").reset_index().to_string(index=False))
    if hidden := len(result.summary) - len(best):
        print(f"...and {hidden} more, in summary.csv")
    print()

"""The commands and their flags. The settings' flags come from their declarations."""

import argparse
from collections.abc import Collection
from typing import Any

from ..model.settings.checks import Choice, Flag, Parts, Whole
from ..model.settings.declarations import RULES, Declared, Settings, parse_grid
from ..model.settings.taxi import TaxiSettings

_FLAG_NAMES = {"run_seed": "--seed", "num_dummies": "--dummies"}
_POLICY = "a run's folder or zip, its policy.json, or the original's sim_*.txt"
_ORDER = "the order of the keys in the original's Q-table, such as waypoint,light,oncoming,left"


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command."""
    parser = argparse.ArgumentParser(
        prog="smartcab",
        description="A cab that learns right of way. Start with `smartcab train` or `smartcab serve`.",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, out: str | None = None) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        if out:
            sub.add_argument("--out", metavar="DIR", help=out)
            sub.add_argument("--json", action="store_true", help="print one JSON object on standard output")
        return sub

    new_folder = "the run's own folder, new or empty (default: a new one under runs/)"
    figure_folder = "where the figures go (default: the run's folder, or a new one under runs/)"

    train = command("train", "train, test, grade and save a cab", new_folder)
    train.add_argument("--policy", help=f"go on from {_POLICY}")
    train.add_argument("--verbose", action="store_true", help="tell each tick in words")
    train.add_argument("--original-formats", action="store_true", help="also write sim_*.csv and sim_*.txt")
    train.add_argument("--no-report", action="store_true", help="do not draw report.png and report.html")
    add_settings(train, Settings)

    evaluate = command("evaluate", "test a saved policy, or a driver that does not learn", "save the test as a run")
    evaluate.add_argument("policy", metavar="POLICY", help=f"random, idle, optimal, file.py:Driver, or {_POLICY}")
    evaluate.add_argument("--verbose", action="store_true", help="tell each tick in words")
    evaluate.add_argument("--features", dest="order", metavar="NAMES", help=_ORDER)
    evaluate.add_argument("--learner", help="for a policy trained with your own: q, or file.py:Name again")
    add_settings(evaluate, Settings, groups=("run", "world"))

    report = command("report", "grade and draw a run or a log; several are compared", figure_folder)
    report.add_argument(
        "paths", metavar="PATH", nargs="+", help="a run's folder or zip, a trial log or a policy; or a taxi's"
    )

    audit = command("audit", "check a policy in every one of the 384 states", figure_folder)
    audit.add_argument("policy", metavar="POLICY", help=f"random, idle, optimal, file.py:Driver, or {_POLICY}")
    audit.add_argument("--gallery", choices=("wrong", "random"), help="which states to draw (default: wrong, if any)")

    for judge in (report, audit):
        judge.add_argument("--rules", help=f"audit by {RULES.describe()} (default: what it was trained under)")
        judge.add_argument("--features", dest="order", metavar="NAMES", help=_ORDER)

    sweep = command("sweep", "run many settings times many seeds", "its folder; the same command resumes it")
    sweep.add_argument("file", metavar="FILE.toml", nargs="?", help="a sweep to run; flags override it")
    sweep.add_argument("--vary", action="append", default=[], metavar="NAME=A,B", help="values to try; repeatable")
    sweep.add_argument("--seeds", metavar="N", help="runs of each setting, counted from --seed or 0 (default: 10)")
    sweep.add_argument("--processes", metavar="N", help="default: one for each core")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    sweep.add_argument("--problem", choices=("city", "taxi"), help="default: city")
    sweep.add_argument("--rank-by", metavar="RESULT", help="default: reward_per_tick, or the taxi's mean_length")
    add_settings(sweep, Settings)
    add_settings(sweep, TaxiSettings, without=Settings.declared(), prefix="the taxi's ")

    taxi = command("taxi", "train the classic taxi, and judge it from all 300 starts", new_folder)
    taxi.add_argument(
        "--policy", help="a saved taxi or a Q-table (.npy, .csv, .json) to judge, or with --episodes to train further"
    )
    taxi.add_argument("--replay", metavar="N", help="show this many trips, from random starts")
    taxi.add_argument("--start", metavar="STATE", help="show the trip from this state")
    taxi.add_argument("--explain", metavar="STATE", help="show a state: a number, or row,column,passenger,destination")
    taxi.add_argument("--no-report", action="store_true", help="do not draw report.png")
    add_settings(taxi, TaxiSettings)

    serve = command("serve", "watch, train and drive the cab in a browser")
    serve.add_argument("path", metavar="RUN", nargs="?", help=f"start from {_POLICY}; or a taxi's run")
    serve.add_argument("--port", default="8765", help="0 takes any free one (default: 8765)")
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: this machine only)")
    serve.add_argument("--open", action="store_true", help="open the page in the default browser")
    add_settings(serve, Settings)
    return parser


def flag_for(setting: str) -> str:
    """How a setting is spelled on the command line."""
    return _FLAG_NAMES.get(setting, "--" + setting.replace("_", "-"))


def add_settings(
    parser: argparse.ArgumentParser,
    declared: type[Declared],
    groups: Collection[str] = ("run", "world", "learning"),
    without: Collection[str] = (),
    prefix: str = "",
) -> None:
    """A flag for each declared setting in these groups."""
    fields = {name: field for name, field in declared.declared().items() if name not in without}
    for title in groups:
        group = parser.add_argument_group(f"{prefix}{title} settings")
        for name, field in fields.items():
            if field.metadata["group"] != title or name == "height":
                continue
            if name == "width":
                default = f"{field.default}x{fields['height'].default}"
                group.add_argument("--grid", metavar="WxH", help=f"intersections each way (default: {default})")
            else:
                group.add_argument(
                    flag_for(name), dest=name, **_options(field.metadata["kind"], field.metadata["help"], field.default)
                )


def _options(kind: Any, help: str, default: Any) -> dict[str, Any]:
    if isinstance(kind, Choice):
        help += f": {kind.describe()}"
    if default is not None:
        help += f" (default: {','.join(default) if isinstance(kind, Parts) else default})"
    if isinstance(kind, Flag):
        return {"action": argparse.BooleanOptionalAction, "help": help}
    metavar = "NAME" if isinstance(kind, Choice) else "N" if isinstance(kind, Whole) else "X"
    return {"metavar": metavar, "help": help}


def typed_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings that were typed, as text."""
    names = Settings.declared() | TaxiSettings.declared()
    typed = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    return typed if getattr(arguments, "grid", None) is None else typed | parse_grid(arguments.grid)


def given_settings(arguments: argparse.Namespace, declared: type[Declared] = Settings) -> dict[str, Any]:
    """The settings that were typed, checked one by one."""
    return {name: declared.parse(name, value) for name, value in typed_settings(arguments).items()}

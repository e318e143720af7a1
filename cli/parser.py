"""The commands and their flags. The settings' flags come from their declarations."""

import argparse
import re
from collections.abc import Collection
from typing import Any

from ..engine.errors import SmartcabError
from ..model.kinds import Choice, Flag, Parts, Whole
from ..model.settings import Declared, Settings

_FLAG_NAMES = {"run_seed": "--seed", "num_dummies": "--dummies"}
_POLICY = "a run's folder, its policy.json, or the original's sim_*.txt"
_ORDER = "the order of the keys in the original's Q-table, such as waypoint,light,oncoming,left"


def build_parser() -> argparse.ArgumentParser:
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
    add_settings(evaluate, Settings, groups=("run", "world"))

    report = command("report", "grade and draw a run or a log; several are compared", figure_folder)
    report.add_argument("paths", metavar="PATH", nargs="+", help="a run's folder, a trial log or a policy")

    audit = command("audit", "check a policy in every one of the 384 states", figure_folder)
    audit.add_argument("policy", metavar="POLICY", help=f"random, idle, optimal, file.py:Driver, or {_POLICY}")
    audit.add_argument("--gallery", choices=("wrong", "random"), help="which states to draw (default: wrong, if any)")

    for judge in (report, audit):
        judge.add_argument("--rules", help="judge by us, classic or file.py:Name (default: what it was trained under)")
        judge.add_argument("--features", dest="order", metavar="NAMES", help=_ORDER)

    serve = command("serve", "watch, train and drive the cab in a browser")
    serve.add_argument("path", metavar="RUN", nargs="?", help=f"start from {_POLICY}")
    serve.add_argument("--port", default="8765", help="0 takes any free one (default: 8765)")
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: this machine only)")
    serve.add_argument("--open", action="store_true", help="open the page in the default browser")
    add_settings(serve, Settings)
    return parser


def add_settings(
    parser: argparse.ArgumentParser,
    declared: type[Declared],
    groups: Collection[str] = ("run", "world", "learning"),
    without: Collection[str] = (),
) -> None:
    fields = {name: field for name, field in declared.declared().items() if name not in without}
    for title in groups:
        group = parser.add_argument_group(f"{title} settings")
        for name, field in fields.items():
            if field.metadata["group"] != title or name == "height":
                continue
            if name == "width":
                default = f"{field.default}x{fields['height'].default}"
                group.add_argument("--grid", metavar="WxH", help=f"intersections each way (default: {default})")
            else:
                flag = _FLAG_NAMES.get(name, "--" + name.replace("_", "-"))
                group.add_argument(
                    flag, dest=name, **_options(field.metadata["kind"], field.metadata["help"], field.default)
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


def parse_grid(text: str) -> dict[str, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not match:
        raise SmartcabError(f"--grid must be WIDTHxHEIGHT, such as 8x6, not {text!r}.")
    return {"width": int(match[1]), "height": int(match[2])}


def given_settings(arguments: argparse.Namespace, declared: type[Declared] = Settings) -> dict[str, Any]:
    """The settings that were typed, checked one by one."""
    given = {name: value for name in declared.declared() if (value := getattr(arguments, name, None)) is not None}
    if getattr(arguments, "grid", None) is not None:
        given |= parse_grid(arguments.grid)
    return {name: declared.parse(name, value) for name, value in given.items()}

"""A sweep's folder: `sweep.json` says which sweep it is, and `rows.jsonl` gains a line as each run ends."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..analysis.files.storage import contents, locked, read_text, stamped, unstamped, write_files
from ..engine.errors import SmartcabError
from ..model.settings.checks import Choice
from .code import differences
from .experiments import PROBLEMS
from .labels import without_folders

SWEEP_FILE, ROWS_FILE = "sweep.json", "rows.jsonl"


def read_identity(folder: Path) -> dict[str, Any]:
    """What the folder's sweep was to run."""
    with unstamped("sweep", read_text(folder / SWEEP_FILE), folder / SWEEP_FILE) as document:
        identity = document["sweep"]
        Choice(PROBLEMS).check("problem", identity["problem"])
        if not (all(values for _, values in identity["vary"]) and len(identity["seeds"])):
            raise ValueError("it has nothing to run")
        return identity | {"code": dict(identity["code"])}


def read_rows(folder: Path) -> Iterator[dict[str, Any]]:
    """A last line that a kill cut short is passed over."""
    if not (folder / ROWS_FILE).exists():
        return
    with (folder / ROWS_FILE).open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.endswith(b"\n") or line.isspace():
                continue
            try:
                row = json.loads(line)
                row["run"] = int(row["run"])
            except (ValueError, TypeError, KeyError, OverflowError):
                raise SmartcabError(f"{folder / ROWS_FILE}, line {number} is damaged: delete that line.") from None
            yield row


@contextlib.contextmanager
def journal(folder: Path, identity: dict[str, Any]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Start this sweep in the folder, or go on with it. Yields a function that saves a row."""
    with locked(folder):
        if (folder / SWEEP_FILE).exists():
            _check_same(folder, identity)
        elif contents(folder):
            raise SmartcabError(f"{folder} is not empty, and holds no sweep. Choose a new folder.")
        else:
            write_files(folder, {SWEEP_FILE: stamped("sweep", {"sweep": identity})})
        with (folder / ROWS_FILE).open("a+b") as rows:
            rows.seek(0)
            rows.truncate(sum(len(line) for line in rows if line.endswith(b"\n")))

            def save(row: dict[str, Any]) -> None:
                rows.write(json.dumps(row).encode() + b"\n")
                rows.flush()

            yield save


def _check_same(folder: Path, identity: dict[str, Any]) -> None:
    # A file may have moved, or be named from another folder. Its code says whether it is the same.
    stored, identity = without_folders([read_identity(folder), identity])
    differing = ", ".join(key for key in identity if key != "code" and identity[key] != stored.get(key))
    if differing := differing or differences(identity["code"], stored["code"]):
        raise SmartcabError(
            f"{folder} holds a different sweep (they differ in {differing}), so their rows cannot be mixed. "
            "Choose a new folder; load_sweep still opens that one."
        )

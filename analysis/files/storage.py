"""Reading a user's file, and writing ours so that a crash or a second run loses nothing."""

import contextlib
import itertools
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from numpy.typing import NDArray

from ...engine.errors import SmartcabError

PathLike = str | os.PathLike[str]

RUN_FILE, POLICY_FILE, TRIALS_FILE = "run.json", "policy.json", "trials.csv"
TAXI_POLICY_FILE, EPISODES_FILE = "taxi-policy.json", "episodes.csv"
RUN_FILES = (RUN_FILE, POLICY_FILE, TRIALS_FILE, TAXI_POLICY_FILE, EPISODES_FILE)

FORMAT_VERSION = 1
LARGEST_FILE = 2 * 1024**3
LOCK = ".lock"
_STAGING = ".saving-"
_PICKLE_MARKS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xls")


def first_bytes(path: Path) -> bytes:
    """Enough of a file to tell its kind."""
    with path.open("rb") as file:
        return file.read(8192)


def read_text(path: Path) -> str:
    """A file's text, or an error that says why there is none."""
    if not path.is_file():
        raise SmartcabError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    if path.stat().st_size > LARGEST_FILE:
        raise SmartcabError(f"{path} is larger than the limit of {LARGEST_FILE // 1024**3} GB.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not text or text.isspace():
        raise SmartcabError(f"{path} is empty.")
    if "\0" in text:
        if first_bytes(path).startswith(_PICKLE_MARKS):
            raise SmartcabError(f"{path} is a pickle, which is never loaded, as that could run code. Use CSV or JSON.")
        advice = " From a spreadsheet, save it as CSV UTF-8." if path.suffix.lower() in _SHEET_SUFFIXES else ""
        raise SmartcabError(f"{path} is not UTF-8 text.{advice}")
    return text


def stamped(kind: str, content: Mapping[str, Any]) -> str:
    """A JSON document that says what it is. Each item of a list gets one line, so that it reads as a table."""
    entries = []
    for key, value in {"format": f"smartcab-{kind}", "version": FORMAT_VERSION, **content}.items():
        if isinstance(value, list) and value:
            text = "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n]"
        else:
            text = json.dumps(value, indent=2)
        entries.append(f'"{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


@contextlib.contextmanager
def unstamped(kind: str, text: str, source: object) -> Iterator[dict[str, Any]]:
    """The content of a `stamped` document. Whatever goes wrong in the block is put down to damage."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SmartcabError(f"{source} is damaged or cut off: {error}.") from None
    found = document.get("format") if isinstance(document, dict) else None
    if found != f"smartcab-{kind}":
        other = f": it is a {found} file" if found else ""
        raise SmartcabError(f"{source} is not a smartcab-{kind} file{other}.")
    if document.get("version") != FORMAT_VERSION:
        raise SmartcabError(
            f"{source} has format version {document.get('version')!r}, and this Smartcab reads version "
            f"{FORMAT_VERSION}. If the file is sound, upgrade Smartcab."
        )
    try:
        yield document
    except KeyError as error:
        raise SmartcabError(f"{source} is damaged: {error} is missing or unknown.") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise SmartcabError(f"{source} is damaged: {str(error).rstrip('.')}.") from None


def check_actions(document: dict[str, Any], names: Sequence[str]) -> None:
    """The values of a state come in one order only. Another would be an edit that we could but ignore."""
    if document["actions"] != ",".join(names):
        raise ValueError(f"its actions must be {','.join(names)}, in that order, not {str(document['actions'])[:80]!r}")


def number_rows(entries: list[dict[str, Any]], key: str, width: int) -> NDArray[np.float64]:
    """The `width` finite numbers that each entry has under `key`."""
    rows = [entry[key] for entry in entries]
    if not all(len(row) == width and all(type(value) in (int, float) for value in row) for row in rows):
        raise ValueError(f"each {key} must be {width} numbers")
    numbers = np.array(rows, float).reshape(-1, width)
    if not np.isfinite(numbers).all():
        raise ValueError(f"a {key} is not a finite number")
    return numbers


def count_rows(entries: list[dict[str, Any]], key: str, width: int) -> NDArray[np.int64]:
    """As `number_rows`, for counts."""
    numbers = number_rows(entries, key, width)
    if ((numbers < 0) | (numbers % 1 != 0) | (numbers > 2**53)).any():
        raise ValueError(f"{key} must be counts")
    return numbers.astype(np.int64)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write them all aside, then move each into place, in order: a file is whole or it is not there."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder) as staging:
        for name, content in files.items():
            with Path(staging, name).open("wb") as file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for name in files:
            Path(staging, name).replace(folder / name)


def new_folder(label: str) -> Path:
    """A folder under `runs/` that did not exist before."""
    stem = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            return folder
    raise AssertionError


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out. The system drops the lock if this process is killed."""
    if folder.exists() and not folder.is_dir():
        raise SmartcabError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SmartcabError(f"Another run is writing to {folder}.") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows removes it itself, on release
            (folder / LOCK).unlink()
        lock.release()


def contents(folder: Path) -> list[Path]:
    """What a folder holds, but for the lock and what a killed save left."""
    return [path for path in folder.iterdir() if path.name != LOCK and not path.name.startswith(_STAGING)]


@contextlib.contextmanager
def claimed(folder: PathLike | None, label: str) -> Iterator[Path]:
    """A new or empty folder to save in, held from before the work starts, so that a refusal comes at once."""
    ours = folder is None or not Path(folder).exists()
    path = new_folder(label) if folder is None else Path(folder)
    try:
        with locked(path):
            if contents(path):
                raise SmartcabError(f"{path} is not empty, and a run never overwrites: choose a new folder.")
            for leftover in path.glob(f"{_STAGING}*"):
                shutil.rmtree(leftover)
            yield path
    finally:
        if ours:
            with contextlib.suppress(OSError):
                path.rmdir()  # only if nothing was saved

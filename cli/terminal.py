"""What the commands share: progress, Ctrl-C, printing and saving."""

import contextlib
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..analysis.files import new_folder, write_files
from ..engine.errors import SmartcabError


def show(lines: Mapping[str, Any]) -> None:
    for label, text in lines.items():
        print(f"{label:<12} {text}")


def show_list(title: str, items: Iterable[str]) -> None:
    items = list(items)
    if items:
        print(f"\n{title}", *(f"{number:>4}. {item}" for number, item in enumerate(items, 1)), "", sep="\n")


def progress_bar(total: int, unit: str, initial: int = 0) -> Any:
    """It appears once the work has taken a moment. In a log file, it writes a line now and then."""
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(total=total, initial=initial, unit=f" {unit}", leave=False, delay=interval, mininterval=interval)


@contextlib.contextmanager
def patient_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event, so that the work can be saved. A second one interrupts."""
    asked = threading.Event()

    def handle(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def save(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """If the folder fails us at the end, the work is not lost with it."""
    try:
        write_files(folder, files)
    except OSError as error:
        refuge = Path(tempfile.mkdtemp(prefix="smartcab-"))
        write_files(refuge, files)
        raise SmartcabError(f"Cannot save in {folder}: {error.strerror}. The run is in {refuge} instead.") from None


def figure_folder(out: str | None, sources: list[str], label: str) -> Path:
    if out is not None:
        return Path(out)
    return Path(sources[0]) if len(sources) == 1 and Path(sources[0]).is_dir() else new_folder(label)

"""What the commands share: Ctrl-C, printing and saving."""

import contextlib
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..analysis.files import new_folder, write_files
from ..engine.errors import SmartcabError


def show(lines: Mapping[str, Any]) -> None:
    for label, text in lines.items():
        print(f"{label:<12} {text}")


def show_list(title: str, items: Iterable[str]) -> None:
    items = list(items)
    if items:
        print(f"\n{title}", *(f"{number:>4}. {item}" for number, item in enumerate(items, 1)), "", sep="\n")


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

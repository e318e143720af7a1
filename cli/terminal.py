"""What the commands share: progress, printing and saving."""

import os
import shlex
import tempfile
import threading
from argparse import Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..analysis.files.storage import new_folder, write_files
from ..analysis.text.progress import progress_bar
from ..engine.errors import SmartcabError


def show(lines: Mapping[str, Any]) -> None:
    """Each text after its label."""
    for label, text in lines.items():
        print(f"{label:<12} {text}")


def quoted(path: Path) -> str:
    """As one word of a command that the user may paste."""
    word = f".{os.sep}{path}" if str(path).startswith("-") else str(path)
    return f'"{word}"' if os.name == "nt" else shlex.quote(word)


def show_list(title: str, items: Iterable[str]) -> None:
    """Numbered, and nothing if there are none."""
    items = list(items)
    if items:
        print(f"\n{title}", *(f"{number:>4}. {item}" for number, item in enumerate(items, 1)), "", sep="\n")


def show_lessons(lessons: Iterable[str]) -> None:
    """What the learner says that it learned."""
    show_list("What it learned (the first rule that fits):", lessons)


def run_with_progress(slices: Iterable[int], total: int, unit: str, stop: threading.Event) -> None:
    """Work through the slices under a progress bar, until they end or `stop` is set."""
    if stop.is_set():
        return
    with progress_bar(total, unit) as bar:
        for done in slices:
            bar.update(done - bar.n)
            if stop.is_set():
                break


def save(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """If the folder fails us at the end, the work is not lost with it."""
    try:
        write_files(folder, files)
    except OSError as error:
        refuge = Path(tempfile.mkdtemp(prefix="smartcab-"))
        write_files(refuge, files)
        raise SmartcabError(f"Cannot save in {folder}: {error.strerror}. The run is in {refuge} instead.") from None


def figure_folder(arguments: Namespace, sources: list[str]) -> Path:
    """A run's own folder holds only what was judged by its own rules."""
    if arguments.out is not None:
        return Path(arguments.out)
    own = len(sources) == 1 and Path(sources[0]).is_dir() and arguments.rules is None
    return Path(sources[0]) if own else new_folder(arguments.command)

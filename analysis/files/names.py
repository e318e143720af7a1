"""What a run is called in a report."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from .storage import RUN_FILE, PathLike


class Named(Protocol):
    """A run of the city or of the taxi."""

    name: str
    path: Path | None


def run_path(path: PathLike) -> Path:
    """Where a run is. Its `run.json` stands for its folder."""
    whole = Path(path).resolve()
    return whole.parent if whole.name == RUN_FILE else whole


def run_name(path: PathLike) -> str:
    """A folder's or a zip's name, or a file's with its folder's."""
    whole = run_path(path)
    return _ending(whole, 1 if whole.is_dir() or whole.suffix == ".zip" else 2)


def distinct_names(runs: Sequence[Named]) -> list[str]:
    """Runs of one name get as much of their paths as tells them apart, or else a number."""
    names = []
    for run in runs:
        others = {other.path for other in runs if other.name == run.name and other.path} - {run.path}
        if run.path and others:
            depths = range(2, len(run.path.parts))
            endings = ((_ending(run.path, depth), {_ending(other, depth) for other in others}) for depth in depths)
            names.append(next((own for own, theirs in endings if own not in theirs), readable(str(run.path))))
        else:
            names.append(run.name)
    tally = Counter(names)
    return [name if tally[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def readable(name: str) -> str:
    """Under a C locale, Python keeps the bytes of a name as escapes, which cannot be drawn or written."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _ending(path: Path, depth: int) -> str:
    return readable(Path(*path.parts[-depth:]).as_posix())

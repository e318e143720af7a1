"""Opening whatever a user hands us: a city's or a taxi's run, as a folder, a zip or a single file."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.errors import SmartcabError
from .archives import known_as, opened
from .kinds import is_taxi
from .names import run_name, run_path
from .runs import Run, load_run
from .storage import PathLike

if TYPE_CHECKING:
    from .taxi_runs import TaxiRun


def open_run(path: PathLike, rules: Any = None, features: Any = None) -> "Run | TaxiRun":
    """As `load_run` or `load_taxi_run`, whichever fits."""
    with opened(path) as source:
        if not is_taxi(source):
            run = load_run(source, rules, features)
        elif rules is None and features is None:
            from .taxi_runs import load_taxi_run  # here, as it brings Gymnasium with it

            run = load_taxi_run(source)
        else:
            raise SmartcabError(f"{path} is a taxi's, and the taxi has no {'features' if rules is None else 'rules'}.")
    run.name, run.path = run_name(path), run_path(path)
    return run


def open_upload(name: str, content: bytes, rules: Any = None, features: Any = None) -> "Run | TaxiRun":
    """As `open_run`, for a file that is held in memory. `name` is only shown."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content)
        with known_as(path, name):
            run = open_run(path, rules, features)
    run.name, run.path = name, None
    return run

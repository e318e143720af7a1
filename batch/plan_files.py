"""A sweep written as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from ..analysis.files.storage import PathLike, read_text
from ..engine.errors import SmartcabError
from ..model.settings.checks import did_you_mean, is_reference
from ..model.settings.declarations import FEATURES
from .plans import canonical

_KEYS = ("problem", "seeds", "rank_by", "settings", "vary")


def read_plan(path: PathLike) -> dict[str, Any]:
    """The keywords for `sweep`. A `file.py:Name` in the file is found from the file's own folder."""
    path = Path(path)
    try:
        document = canonical(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SmartcabError(f"{path} is not valid TOML: {error}.") from None
    for key, value in document.items():
        if key not in _KEYS:
            raise SmartcabError(f"{path}: unknown key {key!r}.{_hint(key)}")
        if key in ("settings", "vary") and not isinstance(value, dict):
            raise SmartcabError(f"{path}: {key} must be a table, [{key}].")
    settings, vary = (canonical(document.get(table, {})) for table in ("settings", "vary"))
    document["settings"] = {name: _located(name, value, path.parent) for name, value in settings.items()}
    document["vary"] = {
        name: [_located(name, value, path.parent) for value in values] if isinstance(values, list) else values
        for name, values in vary.items()
    }
    return document


def _hint(key: str) -> str:
    if key in ("out", "processes", "scheduler"):
        return f" Give it on the command line, as --{key}."
    return did_you_mean(key, _KEYS) or " Settings go under [settings] or [vary]."


def _located(name: str, value: Any, folder: Path) -> Any:
    def beside(item: Any) -> Any:
        return str(folder / item) if is_reference(item) and not item.startswith("~") else item

    return list(map(beside, FEATURES.check(name, value))) if name == "features" else beside(value)

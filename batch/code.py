"""The code that a sweep's results depend on, as digests by name."""

import hashlib
import importlib
import pkgutil
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .. import agents
from ..engine.fingerprint import fingerprint
from ..model.settings.checks import is_reference
from ..model.settings.user_files import load

AGENTS, PYTHON, SMARTCAB = "agents/", "Python", "Smartcab"

_PACKAGE = agents.__name__.rpartition(".")[0]
# These hold caches, which a fingerprint would take for changes. So those that a run uses count by their text.
_MACHINERY = tuple(f"{_PACKAGE}.{folder}" for folder in ("engine", "model", "analysis", "batch"))
_AGENT_MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(agents.__path__, f"{agents.__name__}.")
    if not module.ispkg
]


def _source_digest(*patterns: str) -> str:
    root = Path(__file__).parent.parent
    files = sorted((path for pattern in patterns for path in root.glob(pattern)), key=Path.as_posix)
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files)).hexdigest()[:16]


# Read now, while the files are what is loaded.
_VERSIONS = {
    SMARTCAB: _source_digest("engine/**/*.py", "model/**/*.py", "analysis/*.py"),
    PYTHON: ".".join(platform.python_version_tuple()[:2]),
}


def own_digests(own_parts: Mapping[str, Any]) -> dict[str, str]:
    """Of each of a user's own parts, as it now is."""
    return {
        name: fingerprint(load(part) if is_reference(part) else part, by_name=_MACHINERY)
        for name, part in own_parts.items()
    }


def stock_digests(references: Iterable[str]) -> dict[str, str]:
    """Of Smartcab, and of its agents as they are once these files have been loaded, since one may patch them."""
    for reference in references:
        load(reference)
    public = [getattr(agents, name) for name in agents.__all__]
    return _VERSIONS | {AGENTS: fingerprint(public, _AGENT_MODULES, by_name=_MACHINERY)}


def differences(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    """How the code of `theirs` differs, in words. Empty if it does not."""
    differing = [name for name in ours if ours[name] != theirs.get(name)]
    for name in (SMARTCAB, PYTHON):
        if name in differing:
            return f"the version of {name}"
    if AGENTS in differing:  # and so in every part that is built on them
        differing = [AGENTS]
    return f"the code of {', '.join(differing)}" if differing else ""

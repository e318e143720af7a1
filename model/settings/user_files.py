"""Loading `file.py:Name`."""

import hashlib
import linecache
import sys
import threading
from collections.abc import Mapping
from contextvars import ContextVar
from importlib.util import decode_source
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from ...engine.errors import SmartcabError
from ..mistakes import USER_MODULE
from .checks import did_you_mean

# By reference: the text to use in place of the file's. A sweep sets it, so that all its runs get one version.
pinned_sources: ContextVar[Mapping[str, bytes]] = ContextVar("pinned_sources", default=MappingProxyType({}))


class Loaded(NamedTuple):
    module: ModuleType
    neighbours: dict[Path, bytes]  # the files beside it that it imported


_loaded: dict[str, Loaded] = {}
_LOADING = threading.RLock()


def source_of(reference: str) -> bytes:
    if reference in pinned_sources.get():
        return pinned_sources.get()[reference]
    file = reference.rpartition(":")[0]
    try:
        return Path(file).expanduser().read_bytes()
    except OSError as error:
        raise SmartcabError(f"Cannot read {file}: {error.strerror}.") from None


def load(reference: str) -> Any:
    file, _, name = reference.rpartition(":")
    module = load_file(reference).module
    if not hasattr(module, name):
        raise SmartcabError(f"{file} defines nothing called {name!r}.{did_you_mean(name, vars(module))}")
    return getattr(module, name)


def load_file(reference: str) -> Loaded:
    """It is run once for each version of its text and of its neighbours'."""
    path, source = Path(reference.rpartition(":")[0]).expanduser().resolve(), source_of(reference)
    module_name = USER_MODULE + hashlib.sha256(bytes(path) + source).hexdigest()[:12]
    with _LOADING:
        known = _loaded.get(module_name)
        if known is None or not (pinned_sources.get() or _unchanged(known.neighbours)):
            _loaded[module_name] = _run(module_name, path, source)
        return _loaded[module_name]


def _unchanged(files: dict[Path, bytes]) -> bool:
    return all(path.is_file() and path.read_bytes() == content for path, content in files.items())


def _run(module_name: str, path: Path, source: bytes) -> Loaded:
    # Python's bytecode cache can miss an edit made within the same second, so none is written.
    module = sys.modules[module_name] = ModuleType(module_name)
    module.__file__ = str(path)
    # The compiler, and tracebacks, then see this text, whatever becomes of the file.
    linecache.cache[str(path)] = len(source), None, decode_source(source).splitlines(keepends=True), str(path)
    before, wrote_no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(path.parent))
    sys.dont_write_bytecode = True
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_no_bytecode
        # They are forgotten, so that another folder's helper of the same name is not taken for them.
        neighbours = [sys.modules.pop(name) for name in set(sys.modules) - before if _is_beside(name, path)]
    files = sorted(Path(neighbour.__file__) for neighbour in neighbours if neighbour.__file__)
    return Loaded(module, {file: file.read_bytes() for file in files})


def _is_beside(module_name: str, path: Path) -> bool:
    top, file = module_name.partition(".")[0], Path(getattr(sys.modules[module_name], "__file__", None) or "")
    ours = top == __name__.partition(".")[0]
    return not ours and (file == path.with_name(f"{top}.py") or file.is_relative_to(path.with_name(top)))

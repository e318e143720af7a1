"""The user's files: the version that a run was built from, later edits, and mistakes in them."""

import contextlib
import ctypes
import logging
import sys
import threading
import time
import traceback
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from solara.server.kernel_context import without_context

from ..model import SmartcabError
from ..model.mistakes import USER_MODULE, explain_error
from ..model.settings import user_files
from ..model.settings.checks import is_reference

PATIENCE_SECONDS = 30

_texts: dict[str, bytes] = {}  # by module, since its file may have been edited again


def references_in(settings: Mapping[str, Any]) -> list[str]:
    """Each `file.py:Name` among these settings."""
    values = [value if isinstance(value, tuple) else (value,) for value in settings.values()]
    return [part for parts in values for part in parts if is_reference(part)]


@contextlib.contextmanager
def _pinned(sources: Mapping[str, bytes]) -> Iterator[None]:
    token = user_files.pinned_sources.set(sources)
    try:
        yield
    finally:
        user_files.pinned_sources.reset(token)


class Version(NamedTuple):
    """What one `file.py:Name` was loaded from."""

    source: bytes
    files: dict[Path, bytes]  # its own, and those beside it that it imports


def _load(reference: str) -> Version:
    with _pinned({}):
        source, loaded = user_files.source_of(reference), user_files.load_file(reference)
    _texts[loaded.module.__name__] = source
    return Version(source, {Path(str(loaded.module.__file__)): source} | loaded.neighbours)


class UserCode:
    """The files that these settings name: as the first of `known` has them, or else as they are now."""

    def __init__(self, *settings: Mapping[str, Any], known: Sequence["UserCode"] = ()) -> None:
        versions = ChainMap(*(code._versions for code in known))
        references = [reference for each in settings for reference in references_in(each)]
        self._versions: dict[str, Version] = {name: versions.get(name) or _load(name) for name in references}
        self.files = {path: text for version in self._versions.values() for path, text in version.files.items()}

    def pinned(self) -> contextlib.AbstractContextManager[None]:
        """Build models from this version, so that a test drive cannot have other rules than the training had."""
        return _pinned({reference: version.source for reference, version in self._versions.items()})

    def edits(self) -> dict[Path, bytes]:
        """The files that have been saved with another text since."""
        edits = {}
        for path, known in self.files.items():
            with contextlib.suppress(OSError):  # an editor may take the file away for a moment as it saves
                if (text := path.read_bytes()) != known:
                    edits[path] = text
        return edits


def syntax_mistake(files: Mapping[Path, bytes]) -> dict[str, Any] | None:
    """The first that can be found without running anything."""
    for path, text in files.items():
        try:
            compile(text, path, "exec")
        except (SyntaxError, ValueError) as error:
            return describe_error(error)
    return None


def describe_error(error: BaseException) -> dict[str, Any]:
    """Its cause in words, and the line of the user's code that it came from, if it did."""
    message = explain_error(error)
    if message is None:
        logging.getLogger(__name__).error("The page's request failed", exc_info=error)
    return {"text": message or f"{type(error).__name__}: {error}", "line": _line_at_fault(error)}


def _line_at_fault(error: BaseException) -> str | None:
    if isinstance(error, SyntaxError):
        return error.text and f"{error.lineno}  {error.text.strip()}"
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if _is_the_user_s(frame):
            with contextlib.suppress(OSError, IndexError):
                text = _texts.get(frame.f_globals["__name__"]) or Path(frame.f_code.co_filename).read_bytes()
                return f"{number}  {text.splitlines()[number - 1].decode(errors='replace').strip()}"
    return None


def _is_the_user_s(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").startswith(USER_MODULE)


class EndlessLoopError(SmartcabError):
    """Raised in the user's code, from outside."""

    def __str__(self) -> str:
        return f"This was still running after {PATIENCE_SECONDS} s, and was stopped. Is there a loop that never ends?"


@contextlib.contextmanager
def time_limit(settings: Mapping[str, Any]) -> Iterator[None]:
    """Stop the code that these settings name if it runs for too long: it would hold the tab's models for good."""
    if not references_in(settings):
        yield
        return
    worker, finished = threading.get_ident(), threading.Event()

    def watch() -> None:
        # One call that lasts, and not many short ones: those are only slow.
        call, since = None, 0.0
        while not finished.wait(PATIENCE_SECONDS / 30):
            stack = traceback.walk_stack(sys._current_frames()[worker])
            calls = [frame for frame, _ in stack if _is_the_user_s(frame)]
            if call not in calls:
                call, since = calls[-1] if calls else None, time.monotonic()
            elif time.monotonic() - since > PATIENCE_SECONDS:
                # Python's only way to interrupt another thread.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker), ctypes.py_object(EndlessLoopError))
                call = None

    with without_context():
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()

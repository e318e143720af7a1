"""Telling a user's mistake from one of ours."""

import traceback
from pathlib import Path

from ..engine.errors import SmartcabError

USER_MODULE = "smartcab_user_"  # how the modules loaded from `file.py:Name` begin

_AGENTS = Path(__file__).resolve().parent.parent / "agents"


def explain_error(error: BaseException) -> str | None:
    """One line that names the cause, with the place in the user's code if it lies there. None for our bugs."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    place = _place_in_user_code(error)
    if isinstance(error, SmartcabError):
        return str(error) if getattr(error, "names_its_place", False) else f"{place}{error}"
    if place:
        return f"{place}{type(error).__name__}: {error}"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    if place := _place_in_agents(error):
        return f"{place}{type(error).__name__}: {error}"
    return None


def _place_in_user_code(error: BaseException) -> str:
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").startswith(USER_MODULE):
            return f"{frame.f_code.co_filename}, line {line}: "
    return ""


def _place_in_agents(error: BaseException) -> str:
    """People edit the files in `agents/` too."""
    if place := getattr(error, "compiled_at", None):
        return "{}, line {}: ".format(*place)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).resolve().parent in (_AGENTS, _AGENTS / "learning"):
            return f"{frame.filename}, line {frame.lineno}: "
    return ""

"""Telling what a file or folder holds, from its content."""

import re
from pathlib import Path
from typing import Literal

from .original_tables import is_original_table
from .storage import POLICY_FILE, RUN_FILE, TAXI_POLICY_FILE, first_bytes, read_text

NPY_MARK = b"\x93NUMPY"

_STAMP = re.compile(r'"format"\s*:\s*"smartcab-(\w+)')
_LOG_HEADER = re.compile(r"\btrial\b.*\btesting\b|\btesting\b.*\btrial\b", re.I)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_WORD = re.compile(r"[a-z]{2,}")

Kind = Literal["city", "original table", "trial log", "taxi", "taxi table", "unknown"]


def kind_of(path: Path) -> Kind:
    """`city` and `taxi` are our own runs and policies. A `taxi table` is bare numbers."""
    if path.is_dir():
        kinds = {kind_of(path / name) for name in (RUN_FILE, POLICY_FILE, TAXI_POLICY_FILE)}
        return "city" if "city" in kinds else "taxi" if "taxi" in kinds else "unknown"
    start = first_bytes(path) if path.is_file() else b""
    if start.startswith(NPY_MARK):
        return "taxi table"
    text = start.decode(errors="replace")
    if "\0" in text:
        return "unknown"
    stamp = _STAMP.search(text)
    if not stamp and text.lstrip("\ufeff \t\r\n").startswith("{"):  # its keys may have been put in another order
        stamp = _STAMP.search(read_text(path))
    if stamp:
        return "taxi" if stamp[1] == "taxi" else "city" if stamp[1] in ("run", "policy") else "unknown"
    if is_original_table(text):
        return "original table"
    if _LOG_HEADER.search(text):
        return "trial log"
    words = set(_WORD.findall(text[len(text) // 2 :].lower()))  # past any title
    is_bare = len(words) <= 12 and not words & {"true", "false", "red", "green"}
    return "taxi table" if is_bare and len(_NUMBER.findall(text)) >= 100 else "unknown"


def is_taxi(path: Path) -> bool:
    """Whether it holds a taxi's run, policy or bare Q-table."""
    return kind_of(path) in ("taxi", "taxi table")

"""Telling whose a file is, the city's or the taxi's, from its content."""

import re
from pathlib import Path

from .storage import RUN_FILE, TAXI_POLICY_FILE, first_bytes

NPY_MARK = b"\x93NUMPY"

_STAMP = re.compile(r'"format"\s*:\s*"smartcab-(\w+)')
_CITY_WORDS = re.compile(r"state-action rewards|^\s*--\s*\w+\s*:|\btesting\b|\bwaypoint\b", re.I | re.M)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def is_taxi(path: Path) -> bool:
    """Whether this folder or file holds a taxi's run, policy or bare Q-table."""
    if path.is_dir():
        return (path / TAXI_POLICY_FILE).exists() or is_taxi(path / RUN_FILE)
    if not path.is_file():
        return False
    start = first_bytes(path)
    if start.startswith(NPY_MARK):
        return True
    text = start.decode(errors="replace")
    if stamp := _STAMP.search(text):
        return stamp[1] == "taxi"
    bare_numbers = len(_NUMBER.findall(text)) >= 100 and not _CITY_WORDS.search(text)
    return bare_numbers and "\0" not in text

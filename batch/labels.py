"""How the values of a varied setting are named in a sweep's tables."""

import re
from collections.abc import Sequence
from numbers import Number
from typing import Any

from ..engine.errors import SmartcabError
from ..engine.fingerprint import fingerprint
from ..model.settings.components import IN_PYTHON, label


def labels_for(name: str, kind: Any, values: Sequence[Any]) -> list[Any]:
    """A different one for each value. Objects of one name are told apart by their attributes, or else numbered."""
    plain = [label(kind, value) for value in values]
    labels = list(plain)
    for shared in {text for text in plain if plain.count(text) > 1}:
        places = [place for place, text in enumerate(plain) if text == shared]
        alike = [values[place] for place in places]
        if any(isinstance(value, str) for value in alike) or len(set(map(fingerprint, alike))) < len(alike):
            raise SmartcabError(f"To vary {name}, give its values each once: {shared} is there twice.")
        for place, mark in zip(places, _marks(alike), strict=True):
            before, note, after = shared.partition(IN_PYTHON)
            labels[place] = before + mark + note + after
    return labels


def without_folders(labels: Any) -> Any:
    """A label, or lists and dicts of them, as they would be from the folder of each `file.py:Name`."""
    if isinstance(labels, list):
        return list(map(without_folders, labels))
    if isinstance(labels, dict):
        return {name: without_folders(value) for name, value in labels.items()}
    return re.sub(r"[^,]*[/\\](?=[^,/\\]*\.py:)", "", labels) if isinstance(labels, str) else labels


def _marks(objects: list[Any]) -> list[str]:
    attributes = list(map(_simple_attributes, objects))
    common = set.intersection(*map(set, attributes))
    marks = [f"({', '.join(item for item in items if item not in common)})" for items in attributes]
    return marks if len(set(marks)) == len(marks) else [f" #{number}" for number in range(1, len(marks) + 1)]


def _simple_attributes(thing: Any) -> list[str]:
    attributes = getattr(thing, "__dict__", {}).items()
    return [
        f"{name}={value}"
        for name, value in attributes
        if isinstance(value, Number | str | None) and not name.startswith("_")
    ]

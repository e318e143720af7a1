"""The original's Q-tables, `sim_*.txt`. They do not name their features."""

import re
from typing import Any

from ...agents import Action, Light, QTable
from ...agents.state import FEATURE_VALUES
from ...engine.errors import SmartcabError
from .q_rows import LONGEST_DEADLINE, stored_rows

_BANNER = "/" + "-" * 41 + "\n| State-action rewards from Q-Learning\n\\" + "-" * 41 + "\n\n"
_ACTION_LINE = re.compile(r"--\s*(\w+)\s*:\s*(\S*)")
_KEY_PART = re.compile(r"(?<![a-z\d])-?\d{1,9}(?!\d)|\d+|[a-z]+")
_WORDS: dict[str, Any] = {str(word): word for word in (*Action, *Light)}

Key = tuple[Any, ...]
Entries = dict[Key, list[float]]


def original_table_text(q_table: QTable) -> str:
    """The table as the original writes it."""
    blocks = []
    for key, values, _ in stored_rows(q_table)[1]:
        named = tuple(part if type(part) is int else None if part is Action.NONE else str(part) for part in key)
        # Two decimals, as the original has; more where rounding would tie the best action with another.
        best = values.count(max(values))
        decimals = next(
            (n for n in range(2, 17) if [round(v, n) for v in values].count(round(max(values), n)) == best), 17
        )
        lines = [f" -- {str(action) if action else None} : {values[action]:.{decimals}f}\n" for action in Action]
        blocks.append(f"{named}\n{''.join(lines)}\n")
    return _BANNER + "".join(blocks)


def is_original_table(text: str) -> bool:
    """Whether it starts with the original's banner, or with its lines of actions."""
    return "state-action rewards" in text[:2000].lower() or bool(re.search(r"^\s*--\s*\w+\s*:", text[:2000], re.M))


def read_original_table(text: str, source: object) -> Entries:
    """Each key, with its four Q-values."""
    blocks: list[tuple[int, str, dict[Any, float]]] = []
    for number, line in enumerate(text.lower().splitlines(), 1):
        line = line.strip()
        if match := _ACTION_LINE.fullmatch(line):
            name, value = match.groups()
            cut_off = not text[-1].isspace() and number == text.count("\n") + 1 and not re.search(r"\.\d\d", value)
            if not blocks or name.upper() not in Action.__members__ or _WORDS[name] in blocks[-1][2]:
                raise SmartcabError(f"{source}, line {number}: {line[:60]!r} is not a further action of a state.")
            if cut_off or not re.fullmatch(r"[-+]?\d{1,15}(\.\d+)?(e-\d+)?", value):
                raise SmartcabError(f"{source}, line {number}: {value[:30]!r} is cut off, or is not a number.")
            blocks[-1][2][_WORDS[name]] = float(value)
        elif line and line[0] not in "/|\\":
            if len(blocks) == 1 and not blocks[0][2]:
                blocks.clear()  # that was a title
            blocks.append((number, line, {}))
    if not blocks:
        raise SmartcabError(f"{source} has a header and no states.")

    entries: Entries = {}
    for number, line, values in blocks:
        place = f"{source}, line {number}"
        if len(values) < len(Action):
            raise SmartcabError(f"{place}: this state has {len(values)} of its 4 actions. The file may be cut off.")
        key = _parse_key(line, place)
        if key in entries or len(key) != len(next(iter(entries), key)):
            raise SmartcabError(
                f"{place}: this state is there twice, or has another number of features than the first."
            )
        entries[key] = [values[action] for action in Action]
    return entries


def _parse_key(line: str, place: str) -> Key:
    key = []
    for part in _KEY_PART.findall(line.replace("u'", "'")):
        if part in _WORDS:
            key.append(_WORDS[part])
        elif part[-1].isdigit() and len(part) < 10 and int(part) <= LONGEST_DEADLINE:
            key.append(int(part))
        else:
            raise SmartcabError(f"{place}: {part[:30]!r} is not a move, None, red, green or a deadline.")
    if not 0 < len(key) <= len(FEATURE_VALUES) + 1:
        raise SmartcabError(f"{place}: a state has 1 to 6 features, not {len(key)}.")
    return tuple(key)

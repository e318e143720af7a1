"""A rule set is named by its table, and not by what it was called: anyone can edit `agents/rules.py`."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from ..agents import RuleSet
from ..agents.rulebook import Rulebook
from .text.words import count


@cache
def stock_rulebooks() -> dict[str, Rulebook]:
    """The stock rule sets as they are published, by name."""
    tables = json.loads(Path(__file__).with_name("stock_rules.json").read_text(encoding="utf-8"))
    return {name: Rulebook(**table) for name, table in tables.items()}


def name_rules(rulebook: Rulebook, own_time_penalty: bool = False) -> str:
    """The nearest stock rule set and how this one differs, such as "us, changed in 48 cases"."""
    changes = {name: _changed_cases(rulebook, stock) for name, stock in stock_rulebooks().items()}
    nearest = min(changes, key=changes.__getitem__)
    phrases = [nearest]
    if changes[nearest]:
        phrases.append(f"changed in {count(changes[nearest], 'case')}")
    if rulebook.noise != stock_rulebooks()[nearest].noise:
        phrases.append(f"with noise {rulebook.noise:g}")
    if own_time_penalty:
        phrases.append("with another time penalty")
    return ", ".join(phrases)


def rules_phrase(name: str) -> str:
    """A name from `name_rules`, fit for the middle of a sentence."""
    return f"{name} rules" if "," not in name else f"own rules ({name})"


def has_own_time_penalty(rules: RuleSet) -> bool:
    """The time penalty is the one part of a rule set that its table does not hold."""
    if getattr(rules.time_penalty, "__func__", None) is not RuleSet.time_penalty:
        return True
    shares = [tenths / 10 for tenths in range(10)]
    return not all(math.isclose(rules.time_penalty(share), (10**share - 1) / 9) for share in shares)


def _changed_cases(rulebook: Rulebook, stock: Rulebook) -> int:
    """A case is an action in a state. It has changed if its verdict or its base reward has."""
    return int(np.count_nonzero((rulebook.outcomes != stock.outcomes) | (rulebook.rewards != stock.rewards)))

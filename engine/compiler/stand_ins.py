"""Built-in functions, written out in the Python that compiles."""

import ast
import functools
import math
import textwrap
from typing import Any

import numpy as np

from .markers import falls_back


@falls_back
def fall_back() -> Any:
    raise AssertionError("only compiled code calls the stand-ins")


def contains(wanted: Any, items: Any) -> bool:
    if wanted != wanted:  # Python finds a NaN by its identity
        fall_back()
    return any(item == wanted for item in items)


def argmax(values: Any) -> np.int64:
    best = 0
    for place in range(len(values)):
        if math.isnan(values[place]):
            fall_back()
        if values[place] > values[best]:
            best = place
    return np.int64(best)


def largest(values: Any) -> Any:
    return values[argmax(values)]


# A text is a method of an array.
FUNCTIONS: dict[Any, Any] = {np.argmax: argmax, "argmax": argmax, np.max: largest, "max": largest}

_EXTREME = (
    "_found_ = False",
    "if not _found_ or _score_ {} _top_:\n _best_, _top_, _found_ = _item_, _score_, True",
    "if not _found_:\n raise ValueError('there is nothing to choose from')\nreturn _best_",
)
# What each does before its loop, with each `_item_`, and after its loop.
_REDUCTIONS = {
    "any": ("", "if _item_: return True", "return False"),
    "all": ("", "if not _item_: return False", "return True"),
    "sum": ("_total_ = 0", "_total_ += _item_", "return _total_"),
    "min": tuple(part.format("<") for part in _EXTREME),
    "max": tuple(part.format(">") for part in _EXTREME),
    # From 3.12 on, Python makes up for rounding as it adds plain floats.
    "compensated sum": (
        "_total_, _lost_ = 0, 0.0",
        "_next_ = _total_ + _item_\n"
        "_lost_ += (_total_ - _next_) + _item_ if abs(_total_) >= abs(_item_) else (_item_ - _next_) + _total_\n"
        "_total_ = _next_",
        "return _total_ + _lost_ if _lost_ and _lost_ - _lost_ == 0 else _total_",
    ),
}


def reduction(name: str, generator: Any, key: ast.expr | None, line: int) -> ast.FunctionDef:
    """`name(generator, key=key)`, as a function of the generator's first sequence."""
    before, each, afterwards = _REDUCTIONS[name]
    if isinstance(key, ast.Lambda):
        score = f"{ast.unparse(key.args)} = _item_\n_score_ = {ast.unparse(key.body)}"
    else:
        score = f"_score_ = {ast.unparse(key) if key else ''}(_item_)"
    body = f"_item_ = {ast.unparse(generator.elt)}\n{score if name in ('min', 'max') else ''}\n{each}"
    for loop in reversed(generator.generators):
        sequence = "_argument_" if loop is generator.generators[0] else ast.unparse(loop.iter)
        headers = [f"for {ast.unparse(loop.target)} in {sequence}", *(f"if {ast.unparse(test)}" for test in loop.ifs)]
        for header in reversed(headers):
            body = f"{header}:\n{textwrap.indent(body, ' ')}"
    return _function(f"{before}\n{body}\n{afterwards}", line)


def comprehension_item(target: ast.expr, item: ast.expr, line: int) -> ast.FunctionDef:
    return _function(f"{ast.unparse(target)} = _argument_\nreturn {ast.unparse(item)}", line)


@functools.lru_cache(256)
def _function(body: str, line: int) -> ast.FunctionDef:
    tree: Any = ast.parse(f"def stand_in(_argument_):\n{textwrap.indent(body, ' ')}").body[0]
    for node in ast.walk(tree):
        node.lineno = line  # pyright: ignore[reportAttributeAccessIssue]
    return tree

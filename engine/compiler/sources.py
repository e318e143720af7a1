"""A function's syntax tree, if that is sure to be the code that Python would run."""

import ast
import functools
import linecache
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

PACKAGE = __name__.partition(".")[0]

AGENTS_LINE, USERS_LINE = 1, 2

_LIBRARIES = sys.stdlib_module_names | {PACKAGE, "mesa"}
_FUTURE_ANNOTATIONS = 0x1000000


class Obstacle(NamedTuple):
    """A line of some method, and what keeps it from being compiled."""

    file: str
    line: int
    function: str
    owner: type  # the class of the object whose method it is, or that called it
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.function} {self.cause} ({self.file}, line {self.line})"


class Uncompilable(Exception):
    """Its text follows a function's name."""

    obstacle: Obstacle | None = None
    _rank = 0

    def passes_through(self, place: Obstacle, rank: int) -> None:
        """The line to show is the innermost of the user's, or else the innermost of an agent's."""
        if self.obstacle is None:
            self.obstacle, self._rank = place._replace(cause=str(self)), rank
        elif rank > self._rank:
            which = "is not compiled" if rank == USERS_LINE else self.obstacle.cause
            self.obstacle, self._rank = place._replace(cause=f"uses {self.obstacle.function}, which {which}"), rank


def is_ours(function: FunctionType) -> bool:
    return function.__globals__.get("__name__", "").partition(".")[0] == PACKAGE


def is_library(function: FunctionType) -> bool:
    """Ours, Mesa's or Python's own."""
    return function.__globals__.get("__name__", "").partition(".")[0] in _LIBRARIES


def tree_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    file = function.__code__.co_filename
    for _ in range(2):
        if tree := _find(function.__code__, "".join(linecache.getlines(file, function.__globals__))):
            return tree
        linecache.checkcache(file)  # it may have been edited and reloaded
    raise Uncompilable("has no source file, or one that was edited after it was imported")


@functools.lru_cache(1024)
def _find(code: CodeType, text: str) -> ast.FunctionDef | ast.Lambda | None:
    module, definitions = _parse(text)
    trees = definitions.get((code.co_name, code.co_firstlineno), [])
    if len(trees) != 1:
        return None
    # A notebook compiles each statement by itself, which gives other bytecode.
    statement = next(each for each in module.body if trees[0].lineno <= (each.end_lineno or 0))
    flags = code.co_flags & _FUTURE_ANNOTATIONS
    return trees[0] if any(code in _compiled(unit, flags) for unit in (module, statement)) else None


@functools.lru_cache(64)
def _parse(text: str) -> tuple[ast.Module, dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError):
        module = ast.Module([], [])
    definitions = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Lambda):
            definitions.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            definitions.setdefault((node.name, [*node.decorator_list, node][0].lineno), []).append(node)
    return module, definitions


@functools.lru_cache(64)
def _compiled(unit: ast.Module | ast.stmt, flags: int) -> list[CodeType]:
    module = unit if isinstance(unit, ast.Module) else ast.Module([unit], [])
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(code_within(compile(module, "", "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return []


def excerpt(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= 50 else text[:47] + "..."


def code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)

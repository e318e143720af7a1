"""A digest of some code and of every value that it reads.

It follows what is in memory, not what is on disk, so it sees a patch as it sees an edit. File names, module names,
comments, docstrings and line numbers do not count. Python's minor version does, since its bytecode differs.
"""

import bisect
import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import inspect
import io
import logging
import random
import site
import sys
import sysconfig
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_OWN_PACKAGE = __name__.partition(".")[0]
_LIBRARY_FOLDERS = (
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *(folder for folder in site.getsitepackages() if folder != sys.prefix),  # Windows lists the prefix too
    Path(sys.base_prefix, "DLLs"),
)
_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes, range}
_GLOBAL_GENERATORS = tuple(vars(module)["random"].__self__ for module in (random, np.random))

# What Python notes about a class or a module for its own use, some of it only when first asked.
_BOOKKEEPING = {
    *("__name__", "__module__", "__package__", "__doc__", "__file__", "__path__", "__cached__", "__firstlineno__"),
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__", "__dict__", "__weakref__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__static_attributes__", "__slots__"),
    *("__dataclass_fields__", "__orig_bases__", "__parameters__", "_abc_impl", "_value2member_map_"),
}
# These depend on the layout of the lines, or on whether an import is in the same file or notebook cell.
_FILLER = ("NOP", "EXTENDED_ARG", "PUSH_NULL")

Description = tuple[Any, Any]  # a label of plain values, and the things within


def fingerprint(*things: object, by_name: tuple[str, ...] = ()) -> str:
    """The same in every process for the same classes, functions and values, and all that they reach.

    Installed libraries count by name only, as do the packages in `by_name`.
    """
    digest, reader = hashlib.sha256(), _Reader(by_name)
    seen: dict[int, tuple[int, object]] = {}  # holds each thing, so that its id is not used again
    pending: list[Any] = [things]
    while pending:
        thing = pending.pop()
        if id(thing) in seen:
            digest.update(b"again %d;" % seen[id(thing)][0])
            continue
        label, within = reader.describe(thing)
        digest.update(f"{label!r} {len(within)};".encode())
        if within and not isinstance(thing, tuple | frozenset | CodeType):  # Python shares equal constants at will
            seen[id(thing)] = len(seen), thing
        pending += sorted(within, key=reader.outline) if isinstance(within, set) else within
    return digest.hexdigest()[:16]


class _Reader:
    def __init__(self, by_name: tuple[str, ...]) -> None:
        self.by_name = tuple(f"{package}." for package in by_name)

    def describe(self, thing: Any) -> Description:
        kind = type(thing)
        if kind in _PLAIN:
            return thing, ()
        if kind in (tuple, list):
            return kind.__name__, thing
        if kind in (dict, MappingProxyType):
            return "dict", [*thing, *thing.values()]
        if kind in (set, frozenset):
            return "set", set(thing)
        if kind is CodeType:
            return _read_code(thing).digest, _read_code(thing).constants
        if kind is FunctionType:
            return self.function(thing)
        if isinstance(thing, type):
            return self.cls(thing)
        if isinstance(thing, ModuleType):
            return (thing.__name__, ()) if self.is_library(thing.__name__) else _attributes("module", vars(thing))
        return _instance(thing)

    def outline(self, thing: Any, depth: int = 4) -> str:
        """Enough of a thing to give it its place in a set."""
        label, within = self.describe(thing)
        deeper = [self.outline(item, depth - 1) for item in within] if depth and not isinstance(thing, type) else []
        return repr((label, sorted(deeper) if isinstance(within, set) else deeper))

    def is_library(self, module: str | None) -> bool:
        return f"{module}.".startswith(self.by_name) or _is_installed(str(module).partition(".")[0])

    def cls(self, cls: type) -> Description:
        if self.is_library(cls.__module__):
            return (cls.__module__, cls.__qualname__), ()
        ancestors = [ancestor for ancestor in reversed(cls.__mro__) if not self.is_library(ancestor.__module__)]
        members = {name: value for ancestor in ancestors for name, value in vars(ancestor).items()}
        return _attributes(cls.__name__, members, type(cls), cls.__bases__)

    def function(self, function: FunctionType) -> Description:
        module = function.__globals__.get("__name__")
        values = dict(vars(function))
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet assigned
                values[f"nonlocal {name}"] = cell.cell_contents
        if self.is_library(module):  # a library's decorator or factory holds what it was given, among its caches
            kinds = (
                {FunctionType} if f"{module}.".startswith(self.by_name) else {FunctionType, MappingProxyType, *_PLAIN}
            )
            given = {name: value for name, value in values.items() if type(value) in kinds}
            return _attributes(f"{module}.{function.__code__.co_qualname}", given)
        values |= self.named_by(function.__code__, function.__globals__)
        return _attributes("function", values, function.__code__, function.__defaults__, function.__kwdefaults__)

    def named_by(self, code: CodeType, scope: dict[str, Any]) -> dict[str, Any]:
        """The globals that the code names, and the modules that it imports as it runs."""
        found, read = {}, _read_code(code)
        for name, *attributes in read.names:
            if name in scope:
                value = scope[name]
                while attributes and isinstance(value, ModuleType) and not self.is_library(value.__name__):
                    name, value = f"{name}.{attributes[0]}", getattr(value, attributes.pop(0), None)
                found[name] = value
        for name in read.imports:
            with contextlib.suppress(Exception):  # the code itself will meet the error, if it gets that far
                module = importlib.util.resolve_name(name, scope.get("__package__"))
                if not self.is_library(module):
                    found[f"import {name}"] = importlib.import_module(module)
        for constant in read.constants:
            if isinstance(constant, CodeType):
                found |= self.named_by(constant, scope)
        return found


def _attributes(label: str, values: dict[str, Any], *more: object) -> Description:
    names = sorted(values.keys() - _BOOKKEEPING)
    return (label, names), [*more, *map(values.get, names)]


def _instance(thing: Any) -> Description:
    kind = type(thing)
    if isinstance(thing, Enum):
        return _attributes("member", {name: value for name, value in vars(thing).items() if name != "_inverted_"}, kind)
    if (kind is np.ndarray or isinstance(thing, np.generic)) and not thing.dtype.hasobject:
        return (kind.__name__, str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()), ()
    if isinstance(thing, np.dtype):
        return repr(thing), ()
    if isinstance(thing, logging.Logger | io.IOBase) or any(thing is shared for shared in _GLOBAL_GENERATORS):
        return kind.__name__, ()
    if isinstance(thing, property):
        return "property", [kind, thing.fget, thing.fset, thing.fdel, getattr(thing, "__dict__", None)]
    if isinstance(thing, functools.cached_property):
        return "cached property", [kind, thing.func]
    if _is_installed(kind.__module__.partition(".")[0]) and (wrapped := getattr(thing, "__wrapped__", None)):
        return "wrapper", [kind, wrapped]  # such as a classmethod, a cache or a Numba function
    try:  # what pickle would keep of it
        reduced = copyreg.dispatch_table[kind](thing) if kind in copyreg.dispatch_table else thing.__reduce_ex__(4)
    except Exception:  # a lock, say
        return "object", [kind, getattr(thing, "__dict__", None)]
    if isinstance(reduced, str):
        return reduced, [kind, getattr(thing, "__dict__", None)]
    items = [list(part or ()) for part in reduced[3:5]]  # a container's come as iterators
    return "object", [kind, getattr(thing, "__func__", None), *reduced[:3], *items]  # a method is kept by name alone


@functools.cache
def _is_installed(package: str) -> bool:
    if package in ("__main__", _OWN_PACKAGE):
        return False
    spec = getattr(sys.modules.get(package), "__spec__", None)
    with contextlib.suppress(ImportError, ValueError):
        spec = spec or importlib.util.find_spec(package)
    if spec is None:
        return False
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
    in_library = any(Path(place).is_relative_to(folder) for place in places for folder in _LIBRARY_FOLDERS)
    return in_library or spec.origin in ("built-in", "frozen")


class _Code(NamedTuple):
    digest: str  # of its steps
    constants: list[Any]
    names: list[list[str]]  # of the globals that it reads, each with the attributes that follow it
    imports: list[str]


@functools.lru_cache(4096)
def _read_code(code: CodeType) -> _Code:
    bytecode: Any = dis.Bytecode(code)
    instructions = [instruction for instruction in bytecode if instruction.opname not in _FILLER]
    place = functools.partial(bisect.bisect_left, [instruction.offset for instruction in instructions])
    constants: list[Any] = []
    steps, names, imports, dotted = [], [], [], []
    for instruction in instructions:
        operation, argument = instruction.opname.replace("LOAD_METHOD", "LOAD_ATTR"), instruction.argval
        if operation == "LOAD_ATTR":
            dotted.append(argument)
        else:
            dotted = [argument]
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            names.append(dotted)
        elif operation == "IMPORT_NAME":
            module = "." * steps[-2][1] + argument
            members: Any = constants[-1] or ()
            imports += [module, *(f"{module}.{member}" if argument else module + member for member in members)]
        elif instruction.opcode in dis.hasjrel:
            argument = place(argument)
        elif instruction.opcode in dis.hasconst:
            constants.append(constant := code.co_consts[instruction.arg])
            argument = constant if type(constant) is int else None  # an import's level is one
        steps.append((operation, argument))
    handlers = [(place(entry.start), place(entry.end), place(entry.target)) for entry in bytecode.exception_entries]
    starred = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    shape = code.co_varnames, code.co_argcount, code.co_kwonlyargcount, starred, steps, handlers
    return _Code(hashlib.sha256(repr(shape).encode()).hexdigest(), constants, names, imports)

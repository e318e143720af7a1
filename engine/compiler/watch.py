"""Noticing, in a microsecond or so, that code or a value that it reads has been replaced."""

import contextlib
import inspect
import time
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .sources import code_within, is_library

_LARGEST_COMPARED = 64  # items of a dict, list or set
_RELOAD_SECONDS = 0.001  # reloading a module takes longer


class _Test(NamedTuple):
    expression: str  # of the holder, {0}, and the value, {1}
    holder: Any
    value: Any
    by_reload: bool  # it is of a library's own code, which changes only when that is reloaded


class Watch:
    """`holds()` says whether all is as it was. The methods that add to it return a key for what they added."""

    def __init__(self) -> None:
        self._tests: dict[Hashable, _Test] = {}
        self._trusted_until = [0.0]
        self.has_users_code = False

    def entry(self, namespace: dict[str, Any], name: str, by_reload: bool = False) -> Hashable:
        return self._add(name, _Test(f"{{0}}[{name!r}] is {{1}}", namespace, namespace[name], by_reload))

    def attribute(self, owner: Any, name: str, by_reload: bool = False) -> Hashable:
        value = getattr(owner, name)
        test = f"{{0}}.{name} {'==' if inspect.ismethod(value) else 'is'} {{1}}"
        return self._add(name, _Test(test, owner, value, by_reload))

    def cell(self, cell: CellType) -> Hashable:
        return self.attribute(cell, "cell_contents")

    def code(self, function: FunctionType) -> None:
        self.attribute(function, "__code__", is_library(function))
        if function.__defaults__:
            self.attribute(function, "__defaults__", is_library(function))
        if keywords := function.__kwdefaults__:
            self._add("keywords", _Test("{0}.__kwdefaults__ == {1}", function, dict(keywords), is_library(function)))
        self.has_users_code |= not is_library(function)

    def name_in(self, function: FunctionType, name: str) -> Hashable:
        """One of its globals."""
        fixture = isinstance(function.__globals__[name], ModuleType | type | FunctionType | tuple)
        return self.entry(function.__globals__, name, fixture and is_library(function))

    def no_name_in(self, function: FunctionType, name: str) -> None:
        """No global hides this built-in."""
        self._add(f"no {name}", _Test("{1} not in {0}", function.__globals__, name, is_library(function)))

    def instance(self, instance: Any, *methods: str, values: bool = True) -> None:
        """An object's attributes, these methods, and all that they name: members, globals and helper functions."""
        own = vars(instance)
        self._add("len", _Test("len({0}) == {1}", own, len(own), False))
        self.attribute(instance, "__class__")
        for name in own if values else own.keys() & methods:
            self.entry(own, name)
            self._follow(own[name], instance)
        self._members(instance, methods)

    def _members(self, instance: Any, names: Iterable[str]) -> None:
        for name in names:
            if hasattr(type(instance), name) and (id(type(instance)), name) not in self._tests:
                self.attribute(type(instance), name)
                for cls in type(instance).__mro__:
                    if name in vars(cls):
                        self.attribute(cls, name)
                        self._follow(vars(cls)[name], instance)

    def _follow(self, member: Any, instance: Any) -> None:
        if type(member) in (dict, list, set) and len(member) <= _LARGEST_COMPARED:
            self._add("", _Test("{0} == {1}", member, member.copy(), False))
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if not isinstance(function, FunctionType) or (id(function), "__code__") in self._tests:
            return
        self.code(function)
        names = sorted({name for code in code_within(function.__code__) for name in code.co_names if name[:2] != "__"})
        for name in names:
            if name in function.__globals__:
                self.name_in(function, name)
                self._follow(function.__globals__[name], instance)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet assigned
                if name != "__class__":
                    self.cell(cell)
                    self._follow(cell.cell_contents, instance)
        self._members(instance, names)

    @cached_property
    def holds(self) -> Callable[[], bool]:
        return _all_of(list(self._tests.values()), [0.0], trust=False)

    @cached_property
    def still_holds(self) -> Callable[[], bool]:
        """For each tick. It looks for a reload only if there has been time for one, or after `distrust`."""
        return _all_of(list(self._tests.values()), self._trusted_until, trust=True)

    @cached_property
    def hardly_checked(self) -> Callable[[], bool]:
        """For code that runs in Python, where a change that is noticed late costs only speed."""
        return _all_of(
            [test._replace(by_reload=True) for test in self._tests.values()], self._trusted_until, trust=True
        )

    def distrust(self) -> None:
        self._trusted_until[0] = 0.0

    def replaced_values(self) -> list[Hashable]:
        """The keys of the plain values, as against code, that are not as they were."""
        if self.holds():
            return []
        plain = {key: test for key, test in self._tests.items() if not (callable(test.value) or test.by_reload)}
        return [key for key, test in plain.items() if not _all_of([test], [0.0], trust=False)()]

    def _add(self, name: str, test: _Test) -> Hashable:
        key = id(test.holder), name
        if key not in self._tests or (self._tests[key].by_reload and not test.by_reload):
            self._tests[key] = test
            for check in ("holds", "still_holds", "hardly_checked"):
                vars(self).pop(check, None)
        return key


_HOLDS = """
def holds():
    try:
        if not ({always}):
            return False
        if now() > trusted_until[0]:
            if not ({by_reload}):
                return False
            trusted_until[0] = now() + trust
        return True
    except Exception:
        return False
"""


def _all_of(tests: list[_Test], trusted_until: list[float], trust: bool) -> Callable[[], bool]:
    """As one expression, which is several times as fast as a loop."""
    scope: dict[str, Any] = {"now": time.perf_counter, "trusted_until": trusted_until}
    scope["trust"] = _RELOAD_SECONDS if trust else -1
    terms: dict[bool, list[str]] = {False: ["True"], True: ["True"]}
    for number, test in enumerate(tests):
        scope[f"holder{number}"], scope[f"value{number}"] = test.holder, test.value
        terms[test.by_reload].append(test.expression.format(f"holder{number}", f"value{number}"))
    exec(_compiled(_HOLDS.format(always=" and ".join(terms[False]), by_reload=" and ".join(terms[True]))), scope)
    return scope["holds"]


@lru_cache(256)
def _compiled(source: str) -> CodeType:
    return compile(source, "<watch>", "exec")

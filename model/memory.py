"""What may change during a test, and what a cab's decision reads, found from all the code that runs in one.

Calls are followed by name, so it may find too much. That costs a count, which is better than a wrong one.
"""

import contextlib
import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import mesa

from ..agents.mistakes import is_users
from ..engine.compiler.sources import PACKAGE
from .contents import attributes_of, contents, is_behaviour, parts_at
from .uses import Kind, Use, uses_in

_NOT_CALLED_IN_TESTS = {"__init__", "prepare", "learn", "review", "explain"}
_DECIDING = {"step", "sense", "choose_action", "choose", "act"}
_TABULATED = {"waypoint", "judge"}  # these depend on their arguments alone, and `state.waypoint` is no call of one
_MODELS_HOOKS = ("start_trip", "move_traffic")


class _Function(NamedTuple):
    function: Any  # a FunctionType, which a type checker would take for a method here
    role: str  # of its `self`: "cab" for the cab and its learner, "world" for the model and other agents, or "helper"


class _Site(NamedTuple):
    within: _Function
    use: Use

    @property
    def is_worlds_own(self) -> bool:
        return self.use.on_self and self.within.role == "world"


class Memory:
    def __init__(self, cab: Any) -> None:
        self._cab = cab
        self._methods: dict[str, set[_Function]] = defaultdict(set)
        self._values: dict[str, list[tuple[Any, str]]] = defaultdict(list)  # of attributes, with their holders' roles
        self._shared: dict[int, Any] = {}  # classes, modules and helper objects: all may be read without the cab
        self._met: dict[int, Any] = {}
        self._acting: frozenset[str] = frozenset()
        everywhere, self._decision, elsewhere = self._find_sites()

        self.read = {site.use.name for site in self._decision if site.use.reads}
        self.has_users_code = any(is_users(site.within.function) for site in self._decision)
        acts = {site for site in everywhere if site.use.name == "act" and not site.is_worlds_own}
        self.acts_outside_step = any(site.within.function.__name__ != "act" for site in acts - set(self._decision))
        self._stores = [site for site in everywhere if site.use.kind is Kind.ASSIGNS]
        self._writes = [site for site in everywhere if site.use.kind is Kind.WRITES]
        # What the decision itself fills in or lends is seen by asking it twice.
        self._writes += [site for site in self._decision if site.use.kind is Kind.FILLS and not self._is_cache(site)]
        self._writes += [site for site in elsewhere if site.use.kind in (Kind.FILLS, Kind.LENDS)]
        self._changed = contents(
            part for site in self._writes for value in self._named(site) for part in parts_at(value, site.use.path)
        )
        self.written = {site.use.name for site in self._decision if not site.use.reads}
        self.changing = frozenset(self._changing_attributes())  # of the cab and its learner

    def shared_and_read(self) -> str | None:
        """Something that changes and that the decision reads, where no stand-in on a copy of the cab can hide it."""
        tables = (site for site in self._writes if site.use.name == "q_table" and site.use.kind is not Kind.LENDS)
        if "q_table" in self.read and any(tables):
            return ".q_table"
        for site in self._decision:
            use = site.use
            if use.reads and not (use.on_self and site.within.role == "cab") and self._changes(site):
                return f".{use.name}" if use.is_attribute else use.name
        return None

    def variables(self) -> list[Any]:
        """The values of the globals and closures that the decision names."""
        return [value for site in self._decision if not site.use.is_attribute for value in self._named(site)]

    def outer_values(self, only_read: bool) -> list[Any]:
        """What the decision names outside the cab and its learner: in variables, classes, modules and defaults."""
        values = []
        for site in self._decision:
            if site.use.reads or not only_read:
                values += self._in_shared(site.use.name) if site.use.is_attribute else self._named(site)
        functions = dict.fromkeys(site.within.function for site in self._decision)
        return values + [each.__defaults__ for each in functions]

    def outer_slots(self) -> Iterator[tuple[Any, str]]:
        """The places outside the cab that the decision may assign."""
        for (function, role), use in self._decision:
            if use.kind is Kind.ASSIGNS and not use.is_attribute:
                cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
                yield cells.get(use.name, function.__globals__), use.name
            elif use.kind is Kind.ASSIGNS and not (use.on_self and role == "cab"):
                for holder in self._shared.values():
                    yield holder if isinstance(holder, type) else vars(holder), use.name

    def _changing_attributes(self) -> Iterator[str]:
        yield from (site.use.name for site in self._stores if site.use.is_attribute and self._may_be_cabs(site))
        for name, held in self._values.items():
            if name not in self._cab.PARTS and self._hold_a_change(value for value, role in held if role == "cab"):
                yield name

    def _may_be_cabs(self, site: _Site) -> bool:
        """A plain function, such as a decorator's wrapper, may call the cab `self` too."""
        function = site.within.function
        is_a_helpers_method = site.within.role == "helper" and any(
            vars(holder).get(function.__name__) is function
            for holder in self._shared.values()
            if isinstance(holder, type)
        )
        return not (site.is_worlds_own or (site.use.on_self and is_a_helpers_method))

    def _hold_a_change(self, values: Iterable[Any]) -> bool:
        return bool(self._changed) and not self._changed.keys().isdisjoint(contents(values))

    def _changes(self, site: _Site) -> bool:
        name = site.use.name
        values = self._in_shared(name) if site.use.is_attribute else self._named(site)
        stores = [each for each in self._stores if each.use.name == name and not each.is_worlds_own]
        stores = [
            each for each in stores if not each.use.on_self or (site.use.is_attribute and each.within.role != "cab")
        ]
        return bool(values and stores) or self._hold_a_change(values)

    def _is_cache(self, site: _Site) -> bool:
        return all(isinstance(value, dict) for value in self._named(site))

    def _in_shared(self, name: str) -> list[Any]:
        return [vars(holder)[name] for holder in self._shared.values() if name in vars(holder)]

    def _named(self, site: _Site) -> list[Any]:
        """Every value that it may stand for."""
        function, name = site.within.function, site.use.name
        if site.use.is_attribute:
            return [value for value, role in self._values.get(name, ()) if role == "world" or not site.is_worlds_own]
        if name in function.__code__.co_freevars:
            return _closure_of(function, name)
        return [scope[name] for scope in (function.__globals__, sys.modules) if name in scope][:1]

    # Finding the code

    def _find_sites(self) -> tuple[list[_Site], list[_Site], list[_Site]]:
        """The uses in a test; those that lead up to the cab's action; and those that may run at another time."""
        cab, model = self._cab, self._cab.model
        hooks = self._meet_agents([cab, cab.learner], "cab")
        hooks |= self._meet_agents([model, *model._dummies, *model._lights], "world")
        for name in _MODELS_HOOKS:
            self._methods[name] |= {
                _Function(each, "world") for each in _functions_in(getattr(type(model), name), True)
            }
        methods = [(name, each) for name, found in self._methods.items() for each in found if each.role != "helper"]
        all_sites = self._follow([each for _, each in methods], lambda _: True)
        named, self._acting = {site.use.name for site in all_sites}, self._names_that_act(all_sites)
        # The package calls the hooks. A method that no code here names is called from somewhere else.
        roots = [
            each for name, each in methods if name not in _NOT_CALLED_IN_TESTS and (name in hooks or name not in named)
        ]
        everywhere = self._follow(roots, lambda use: use.in_tests)
        steps = [each for each in self._methods["step"] if each.role == "cab"]
        decision = self._follow(steps, lambda use: use.before_acting, skip=lambda _, each: each.role == "world")

        deciding = set(decision)
        elsewhere = [site for site in everywhere if site.use.after_acting or site not in deciding]

        def decides(name: str, each: _Function) -> bool:
            return each.role == "cab" and name in _DECIDING

        called = [each for site in elsewhere for each in self._callees(site) if not decides(site.use.name, each)]
        return everywhere, decision, elsewhere + self._follow(called, lambda use: use.in_tests, skip=decides)

    def _names_that_act(self, sites: list[_Site]) -> frozenset[str]:
        names, count = {"act"}, 0
        while count < len(names):
            count = len(names)
            acting = {site.within.function for site in sites if site.use.name in names}
            names |= {site.use.name for site in sites if any(each.function in acting for each in self._callees(site))}
        return frozenset(names)

    def _follow(
        self,
        roots: list[_Function],
        wanted: Callable[[Use], bool],
        skip: Callable[[str, _Function], bool] = lambda name, function: False,
    ) -> list[_Site]:
        sites, seen, pending = [], set(), list(roots)
        while pending:
            if (within := pending.pop()) not in seen:
                seen.add(within)
                for use in filter(wanted, uses_in(within.function.__code__, self._acting)):
                    sites.append(site := _Site(within, use))
                    pending += [each for each in self._callees(site) if not skip(use.name, each)]
        return sites

    def _callees(self, site: _Site) -> Iterator[_Function]:
        if site.use.is_attribute:
            role = site.within.role
            for each in self._methods.get(site.use.name, ()):
                if not site.use.on_self or role == "helper" or each.role in (role, "helper"):
                    yield each
            return
        for value in self._named(site):
            self._meet(value)
            known = {each.function: each for each in self._methods.get(site.within.function.__name__, ())}
            yield from (known.get(each, _Function(each, "helper")) for each in _functions_in(value))

    def _meet_agents(self, agents: list[Any], role: str) -> set[str]:
        """Returns the names of the methods that the package, Mesa or Python may call."""
        hooks: set[str] = set()
        examples = dict(zip(map(type, agents), agents, strict=True))
        for cls in dict.fromkeys(ancestor for kind in examples for ancestor in kind.__mro__):
            if is_behaviour(cls.__module__):
                self._met[id(cls)] = self._shared[id(cls)] = cls
                self._note(vars(cls), role)
            if not is_behaviour(cls.__module__) or issubclass(cls, mesa.Model):  # a model's may be scheduled events
                hooks |= vars(cls).keys()
        for cls, agent in examples.items():
            if role == "world" and cls.__module__.startswith(f"{PACKAGE}."):  # one stands for many thousands
                self._note({name: value for name, value in vars(agent).items() if not name.startswith("_")}, role)
            else:
                for each in (each for each in agents if type(each) is cls):
                    self._note(vars(each), role)
        return hooks

    def _meet(self, value: Any) -> None:
        """Take in the attributes and methods of the user's classes, modules and objects in it."""
        if id(value) in self._met:
            return
        self._met[id(value)] = value
        if isinstance(value, type | ModuleType):
            if is_behaviour(value.__module__ if isinstance(value, type) else value.__name__):
                self._shared[id(value)] = value
                self._note(vars(value), "helper")
                for base in getattr(value, "__bases__", ()):
                    self._meet(base)
            return
        for part in contents([value]).values():
            self._meet(type(part))
            if id(part) not in self._shared and attributes_of(part):
                self._shared[id(part)] = part
                self._note(vars(part), "helper")

    def _note(self, namespace: Any, role: str) -> None:
        for name, value in list(namespace.items()):
            if name not in _TABULATED and (functions := _functions_in(value)):
                self._methods[name] |= {_Function(each, role) for each in functions}
            if not name.startswith("__") and not isinstance(value, FunctionType | property):
                self._values[name].append((value, role))
                self._meet(value)


def _module_of(function: FunctionType) -> str:
    return function.__globals__.get("__name__", "")


def _closure_of(function: FunctionType, name: str) -> list[Any]:
    with contextlib.suppress(ValueError):  # not yet assigned
        return [(function.__closure__ or ())[function.__code__.co_freevars.index(name)].cell_contents]
    return []


def _functions_in(value: Any, of_any_module: bool = False) -> list[FunctionType]:
    """Those that it is, wraps or holds."""
    found, seen, pending = [], {}, [value]
    while pending:
        each = pending.pop()
        if isinstance(each, type | ModuleType) or id(each) in seen:
            continue
        seen[id(each)] = each
        if isinstance(each, FunctionType):
            found.append(each)
            held = (held for name in each.__code__.co_freevars for held in _closure_of(each, name))
            pending += filter(inspect.isfunction, held)
        elif isinstance(each, property):
            pending += [each.fget, each.fset]
        elif isinstance(each, functools.partial | functools.partialmethod | functools.cached_property):
            pending.append(each.func)
        elif inspect.ismethod(each) or isinstance(each, staticmethod | classmethod):
            pending.append(each.__func__)
        elif isinstance(each, list | tuple | dict):
            pending += filter(callable, each.values() if isinstance(each, dict) else each)
        elif callable(each):
            pending.append(vars(type(each)).get("__call__"))
        if callable(each):
            pending.append(getattr(each, "__dict__", {}).get("__wrapped__"))
    return [each for each in found if of_any_module or is_behaviour(_module_of(each))]

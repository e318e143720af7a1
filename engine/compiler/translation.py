"""A method and all that it calls, restated for Numba, with the list of all that this took for granted."""

import hashlib
import itertools
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from types import FunctionType
from typing import Any

import numba
from numba.core.errors import NumbaError

from .. import jit
from ..struct_types import numba_type
from ..structs import ArrayField, Struct
from . import datatypes, runtime, stand_ins
from .datatypes import Instance, Scalar, describe
from .markers import assignments
from .objects import CLASSES_SET, MEMBER, Graph, Numbers, Unusable, field_for
from .sources import AGENTS_LINE, USERS_LINE, Obstacle, Uncompilable, is_library, is_ours
from .statements import Function
from .watch import Watch
from .writer import Site

_ONE = "def {key}(world{names}):\n    stand_alone(world)\n    return {root}(world, 0{names})"
_EACH = """def {key}_each(world, addresses, arguments, results):
    for number in range(len(addresses)):
        if not addresses[number]:
            continue
        result = {root}(struct_at(addresses[number], world), 0, arguments[number])
"""


class Translation:
    """Of `function(root, *whole numbers)`. It serves any root whose objects look the same.

    Either it has an `obstacle`, or it has `source`.
    """

    def __init__(self, function: FunctionType, root: Any, owners: tuple[type, ...]) -> None:
        self.watch = Watch()
        self.risks: dict[Hashable, Obstacle] = {}  # each value taken as a constant, and each site
        self.found: dict[tuple[int, str], Any] = {}  # by group and attribute, in the order of asking
        self.written: dict[tuple[int, str], list[type]] = {}  # with the classes of the values stored
        self.changes_arrays = False
        self.obstacle: Obstacle | None = None
        self.python_seconds = 0.0  # spent on its work, for want of compiling it
        self._owners = owners
        self._primitives: dict[Callable[..., Any], str] = {}
        self._machine_code: dict[bool, Any] = {}
        try:
            self.graph = Graph(root)
            self._translate(function)
        except Uncompilable as error:
            code = function.__code__
            self.obstacle = error.obstacle or Obstacle(
                code.co_filename, code.co_firstlineno, code.co_qualname, type(root), str(error)
            )
        else:
            assignments.names.update(self._held_names())
        vars(self).update(graph=None, _functions=None)  # so that it keeps no model alive

    def _translate(self, function: FunctionType) -> None:
        first, *self._parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
        types = {first: self.graph.root} | dict.fromkeys(self._parameters, datatypes.INT)
        root: Any = None
        self._widened = True
        while self._widened:  # an attribute that holds 0 may turn out to hold floats too
            self._widened, self.predicated = False, False
            self._functions: dict[Hashable, Function | None] = {}
            self._numbers = itertools.count()
            self._site_numbers: dict[Site, int] = {}
            root = self.function(function, types, self.graph.root.cls)
        functions = list({id(each): each for each in _with_callees(root)}.values())
        self._place = root.place
        self.source = "\n\n".join(each.source() for each in functions)
        self._root, self.result, self._names = root.name, root.result, [each.name for each in functions]
        self.sites = {self._site_numbers[site]: site for site in root.sites}
        self.risks |= {site.obstacle: site.obstacle for site in self.sites.values()}
        # Without replaying, an error would lack the user's line, or would not be Python's own.
        users_code = any(each and not is_ours(each.function) for each in self._functions.values())
        self.replays = users_code or not all(site.error for site in self.sites.values())

    def _held_names(self) -> Iterator[str]:
        """Of the attributes that are not read anew at each call."""
        for (group, name), found in self.found.items():
            is_property = isinstance(getattr(type(self.graph.groups[group][0]), name, None), property)
            if not (isinstance(found, Numbers) or is_property):
                yield name

    def function(self, function: FunctionType, types: dict[str, Any], owner: type, tree: Any = None) -> Function:
        key = function, tree, tuple(types.items()), owner, self.predicated
        if key not in self._functions:
            self.watch.code(function)
            translated, self._functions[key] = Function(self, function, owner, next(self._numbers)), None
            try:
                translated.translate(types, tree)
            except Uncompilable as error:
                del self._functions[key]
                if function.__module__ != stand_ins.__name__:  # its line would tell the user nothing
                    error.passes_through(translated.place, _rank(function, types, owner))
                raise
            self._functions[key] = translated
        if (translated := self._functions[key]) is None:
            raise Uncompilable(f"calls {function.__qualname__} within itself")
        return translated

    def is_owner(self, instance: Instance) -> bool:
        return issubclass(instance.cls, self._owners)

    def number_for(self, site: Site) -> int:
        return self._site_numbers.setdefault(site, len(self._site_numbers))

    def name_for(self, primitive: Callable[..., Any]) -> str:
        return self._primitives.setdefault(primitive, f"{primitive.__module__.rpartition('.')[2]}_{primitive.__name__}")

    def look_up(self, instance: Instance, name: str) -> tuple[str, Any]:
        """The world's field for this attribute, and what it is."""
        key: Any = instance.group, name
        if key not in self.found:
            found = self.found[key] = self.graph.look_up(*key)
            if not (found is MEMBER or isinstance(found, Numbers)) and hasattr(instance.cls, name):
                self.watch.attribute(instance.cls, name)
        if isinstance(self.found[key], Unusable):
            raise Uncompilable(self.found[key])
        return f"world.{field_name(key)}", self.found[key]

    def store(self, instance: Instance, name: str, datatype: Any) -> tuple[str, Scalar, str, int]:
        """The same, for an attribute that is given a value of this type; and the field and number for its class."""
        key: Any = instance.group, name
        field, found = self.look_up(instance, name)
        if not (isinstance(found, Numbers) and isinstance(datatype, Scalar)):
            raise Uncompilable(f"sets .{name} to {describe(datatype)}")
        wider = datatypes.join(found.type, Scalar.of(*datatype.classes))
        self._widened |= wider != found.type
        self.found[key] = found._replace(type=wider)
        classes, cls = self.written.setdefault(key, []), datatypes.decoded_class(datatype)
        if cls not in classes:
            classes.append(cls)
        return field, wider, f"world.{class_field_name(key)}", classes.index(cls) + 1

    def graph_for(self, root: Any) -> Graph | None:
        """The root's objects, if this translation is true of them."""
        if not self.watch.holds():
            return None
        try:
            graph = Graph(root)
        except Uncompilable:
            return None
        for key, found in self.found.items():
            now = graph.look_up(*key)
            if not (found.covers(now) if isinstance(found, Numbers) else type(now) is type(found) and now == found):
                return None
        return graph

    @cached_property
    def world_class(self) -> type[Struct]:
        fields = {field_name(key): field for key, found in self.found.items() if (field := field_for(found))}
        fields |= dict.fromkeys(map(class_field_name, self.written), CLASSES_SET)
        arrays = {name: field for name, field in fields.items() if isinstance(field, ArrayField)}
        annotations = {"site": int, "one": float} | fields
        struct_class: Any = type(Struct)
        return struct_class("World", (Struct,), {"__annotations__": annotations, **arrays})

    def machine_code(self, cached_only: bool = False, for_each: bool = False) -> Any:
        """A function of a world and the arguments; or `for_each`, of arrays of worlds, arguments and results."""
        if for_each not in self._machine_code or (self._machine_code[for_each] is None and not cached_only):
            self._machine_code[for_each] = self._compile(cached_only, for_each)
        return self._machine_code[for_each]

    def _compile(self, cached_only: bool, for_each: bool) -> Any:
        world = numba_type(self.world_class)
        # The source spells out every constant, so it and the world's layout are all that the machine code depends on.
        key = f"agents_{hashlib.sha256(f'{self.source}{world}'.encode()).hexdigest()[:20]}"
        if for_each:
            stores = (f"        results[{place}, number] = result[{place}]" for place in range(len(self.result.items)))
            entry, name = _EACH.format(key=key, root=self._root) + "\n".join(stores), f"{key}_each"
            signature = world, numba.int64[::1], numba.int64[::1], numba.float64[:, ::1]
        else:
            entry = _ONE.format(key=key, root=self._root, names="".join(f", {name}" for name in self._parameters))
            name, signature = key, (world, *(numba.int64 for _ in self._parameters))
        scope = vars(runtime) | {name: primitive for primitive, name in self._primitives.items()}
        exec(compile(f"{self.source}\n\n{entry}", runtime.__file__, "exec"), scope)  # Numba caches beside that file
        if not cached_only:
            scope |= {name: jit.inlined(scope[name]) for name in self._names}
        try:
            return jit.compile_function(scope[name], signature, cached_only)
        except NumbaError as error:  # a gap in the checks here: Python can still run it
            self.obstacle = self._place._replace(cause=f"was turned down by Numba ({type(error).__name__})")
            return None


def field_name(key: tuple[int, str]) -> str:
    return f"group{key[0]}_{key[1]}"


def class_field_name(key: tuple[int, str]) -> str:
    return f"class_of_{field_name(key)}"


def _rank(function: FunctionType, types: dict[str, Any], owner: type) -> int:
    if not is_library(function):
        return USERS_LINE
    return AGENTS_LINE if getattr(next(iter(types.values()), None), "cls", None) is owner else 0


def _with_callees(function: Function) -> list[Function]:
    return [*(each for callee in dict.fromkeys(function.callees) for each in _with_callees(callee)), function]

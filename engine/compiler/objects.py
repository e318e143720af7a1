"""The live objects that a translation reads: what their attributes are, and how compiled code gets at them."""

import functools
import inspect
import typing
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..structs import ArrayField, Struct
from . import datatypes
from .datatypes import LARGEST_INT, LONGEST_TUPLE, UNSET_CODE, Array, Instance, Scalar, Several, Value
from .markers import Compilable
from .sources import PACKAGE, Uncompilable, is_ours

UNSET = object()
_SMALL_TABLE = 2048
CLASSES_SET = ArrayField(np.dtype(np.int16), (None,), rolled_back=False)  # by object: 0 if it was not assigned
MEMBER, PLACE = "a member of the class", "each object's place in its group"


class Transparent:
    """An instance attribute that stands for the class's method of the same name."""


class Numbers(NamedTuple):
    """An attribute that is a number or the like. It is copied in before each compiled call, and out after it."""

    type: Scalar
    unset: bool  # some objects do not have it yet

    def covers(self, other: Any) -> bool:
        return isinstance(other, Numbers) and other.type.options <= self.type.options and other.unset <= self.unset


class Unusable(str):
    """Why compiled code cannot use an attribute."""


class Outdated(Exception):
    """The objects are not what the translation was made for."""


class Graph:
    """The objects reached from a root, in groups. An object's number is its place in its group."""

    def __init__(self, root: Compilable) -> None:
        self.groups: list[Sequence[Any]] = []
        self._attributes: list[list[dict[str, Any]]] = []  # of each object of each group
        self._group_of: dict[int, int] = {}
        self.root = self._instance([root])

    def look_up(self, group: int, name: str) -> Any:
        """MEMBER, PLACE, Numbers, a constant Value, a datatype, or Unusable."""
        try:
            return self._classify(group, name)
        except Uncompilable as error:
            return Unusable(f"{error}, .{name}")

    def value(self, group: int, name: str) -> Any:
        return getattr(self.groups[group][0], name)

    def _classify(self, group: int, name: str) -> Any:
        cls = type(self.groups[group][0])
        member = class_member(cls.__mro__, name)
        if inspect.isdatadescriptor(member):
            return MEMBER
        values = [own.get(name, member) for own in self._attributes[group]]
        first, distinct = values[0], dict(zip(map(id, values), values, strict=True)).values()
        if hasattr(type(member), "__get__"):
            if all(value is member or isinstance(value, Transparent) for value in distinct):
                return MEMBER
            raise Uncompilable("uses a method that was set on one object")
        classes = {type(value) for value in distinct if value is not UNSET}
        if all(map(datatypes.is_scalar, classes)):
            return _numbers(values, classes, name in _final_names(cls))
        shared = len(distinct) == 1
        if all(isinstance(value, Compilable) or _is_our_frozen_dataclass(value) for value in distinct):
            return self._instance([first] if shared else values)
        if not shared:
            raise Uncompilable(f"uses {datatypes.with_article(type(first))} that each object has for itself")
        if isinstance(first, Struct):
            return Instance(type(first))
        if type(first) is np.ndarray:
            return _array(first)
        if type(first) is tuple and first and all(isinstance(item, Compilable) for item in first):
            return Several(self._instance(first))
        return datatypes.constant(first)

    def _instance(self, objects: Sequence[Any]) -> Instance:
        cls, *others = classes = list(dict.fromkeys(map(type, objects)))
        if others:
            raise Uncompilable(f"meets mixed classes ({', '.join(each.__name__ for each in classes)})")
        if inspect.isfunction(cls.__getattribute__):
            raise Uncompilable(f"uses {datatypes.with_article(cls)} with its own __getattribute__")
        if hasattr(cls, "__getattr__") or not is_ours(cls.__setattr__):  # pyright: ignore[reportArgumentType]
            raise Uncompilable(f"uses {datatypes.with_article(cls)} with its own __getattr__ or __setattr__")
        identities = list(map(id, objects))
        group = self._group_of.get(identities[0], len(self.groups))
        if group == len(self.groups) and self._group_of.keys().isdisjoint(identities):
            self.groups.append(objects)
            self._attributes.append(list(map(vars, objects)))
            self._group_of |= dict.fromkeys(identities, group)
        known = self.groups[group] if group < len(self.groups) else ()
        if list(map(id, known)) != identities or len(set(identities)) < len(identities):
            raise Uncompilable(f"refers to one {cls.__name__} among several")
        return Instance(cls, group)


def _is_our_frozen_dataclass(value: Any) -> bool:
    """Such as a model's settings: it has no assignment to report."""
    frozen = getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)
    return frozen and type(value).__module__.partition(".")[0] == PACKAGE


def _numbers(values: list[Any], classes: set[type], final: bool) -> Any:
    if final and values == list(range(len(values))) and len(values) > 1:
        return PLACE
    if final and len(set(values)) == 1:
        return datatypes.constant(values[0])
    if classes & {int, np.int64} and any(type(v) in (int, np.int64) and abs(v) > LARGEST_INT for v in values):
        raise Uncompilable("uses a whole number above 2**53")
    datatype = functools.reduce(datatypes.join, map(Scalar.of, classes), Scalar.of())
    return Numbers(datatype, any(value is UNSET for value in values))


def class_member(classes: Sequence[type], name: str) -> Any:
    return next((vars(cls)[name] for cls in classes if name in vars(cls)), UNSET)


@functools.lru_cache(256)
def _final_names(cls: type) -> set[str]:
    """Attributes annotated `Final` are constants in compiled code."""
    annotations = (each for ancestor in cls.__mro__ for each in inspect.get_annotations(ancestor).items())
    return {name for name, annotation in annotations if typing.get_origin(annotation) is typing.Final}


def _array(array: np.ndarray) -> Array:
    if array.dtype not in (float, np.int64, bool, np.uint8) or not (
        array.flags.c_contiguous and array.size and array.ndim
    ):
        raise Uncompilable("uses an array that is not a plain one of floats, ints or flags")
    # A length that is known when compiling saves a check, but each other length is then compiled anew.
    first = array.shape[0] if array.ndim > 1 and not array.flags.writeable and array.size <= _SMALL_TABLE else None
    trailing = (length if length <= LONGEST_TUPLE or first else None for length in array.shape[1:])
    return Array(array.dtype, (first, *trailing), array.flags.writeable)


def field_for(found: Any) -> Any:
    """The field of the world that holds such an attribute, if one does."""
    if isinstance(found, Numbers):
        return ArrayField(np.dtype(float if found.type.is_float else np.int64), (None,), rolled_back=False)
    if isinstance(found, Array):
        return ArrayField(found.dtype, found.shape, found.writable, alias=found.dtype.char)
    if isinstance(found, Several):
        return int
    return found.cls if isinstance(found, Instance) and found.group is None and not isinstance(found, Value) else None


class Column:
    """The array in which compiled code finds one attribute of a group's objects."""

    def __init__(self, objects: Sequence[Any], name: str, numbers: Numbers, written: list[type] | None) -> None:
        self._objects, self._name = objects, name
        self._classes = numbers.type.classes | ({object} if numbers.unset else set())
        self._plain = all(map(datatypes.is_number, self._classes))
        self._whole = not self._classes.isdisjoint((int, np.int64))
        self._decoders = list(map(datatypes.decoder, written or ()))
        self.array = np.zeros(len(objects), field_for(numbers).dtype)
        self.classes_set = np.zeros(len(objects), CLASSES_SET.dtype)

    def copy_in(self) -> None:
        values: list[Any] = [getattr(each, self._name, UNSET) for each in self._objects]
        if not set(map(type, values)) <= self._classes:
            raise Outdated
        if self._whole and any(type(v) in (int, np.int64) and abs(v) > LARGEST_INT for v in values):
            raise Outdated
        codes = values if self._plain else [UNSET_CODE if v is UNSET else datatypes.encode(v) for v in values]
        self.array[:], self.classes_set[:] = codes, 0

    def copy_out(self) -> None:
        if self._decoders:
            for each, code, cls in zip(self._objects, self.array.tolist(), self.classes_set.tolist(), strict=True):
                if cls:
                    setattr(each, self._name, self._decoders[cls - 1](code))

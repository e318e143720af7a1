"""What an expression can be in Python, and how compiled code holds that: always as plain numbers."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, Flag
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .sources import Uncompilable, is_library

LARGEST_INT = 2**53  # up to here, ints and floats agree
NONE_CODE, UNSET_CODE = -(2**62) - 2**30, -(2**62) - 2**31  # exact as floats too
LONGEST_TUPLE = 16

ANY = ...
_NUMBERS = (np.float64, float, int, np.int64, bool, np.bool_)  # each can hold those after it
_ONLY_FOR_SHOW = {"__new__", "__init__", "__repr__", "__str__", "__format__"}


@dataclass(frozen=True)
class Codec:
    """For a class whose instances compiled code holds as whole numbers."""

    registered: ClassVar[dict[type, "Codec"]] = {}

    encode: Callable[[Any], int]
    decode: Callable[[int], Any]
    construct: Callable[..., int]  # the code, from the constructor's arguments
    attributes: Mapping[str, Callable[[int], Any]]  # each from the code

    def register(self, cls: type) -> None:
        self.registered[cls] = self


@dataclass(frozen=True)
class Scalar:
    """One of these options: each a class, with its value or ANY."""

    options: frozenset[tuple[type, Any]]

    @staticmethod
    def of(*classes: type) -> "Scalar":
        listed = {bool: (False, True), NoneType: (None,)}
        return Scalar(
            frozenset(
                (cls, value) for cls in classes for value in (cls if issubclass(cls, Enum) else listed.get(cls, [ANY]))
            )
        )

    @functools.cached_property
    def classes(self) -> set[type]:
        return {cls for cls, _ in self.options}

    @property
    def values(self) -> list[Any] | None:
        """All that it can be, if they are few."""
        return None if any(value is ANY for _, value in self.options) else [value for _, value in self.options]

    @property
    def is_float(self) -> bool:
        return any(issubclass(cls, float) for cls in self.classes)

    @property
    def family(self) -> set[type]:
        """Within a family, equal codes are equal values."""
        return {int if is_number(cls) else cls for cls in self.classes - {NoneType}}

    def without_none(self) -> "Scalar":
        return Scalar(self.options - NONE.options)


@dataclass(frozen=True)
class Tuple:
    items: tuple[Any, ...]
    cls: type = tuple  # or a list, which is then never changed

    @property
    def shape(self) -> tuple[type, int]:
        return self.cls, len(self.items)


@dataclass(frozen=True)
class Subset:
    """A list of some of these constants, in order. It is held as a bit for each."""

    items: tuple[Scalar, ...]
    cls = list


@dataclass(frozen=True)
class Array:
    dtype: np.dtype
    shape: tuple[int | None, ...]
    writable: bool
    cls = np.ndarray


@dataclass(frozen=True)
class Instance:
    """A struct, or an object, which is held as its number in a group."""

    cls: type
    group: int | None = None


@dataclass(frozen=True)
class Several:
    """A tuple of all the objects of a group, held as its length."""

    item: Instance
    cls = tuple


@dataclass(frozen=True)
class Method:
    """Held as its receiver."""

    function: Any
    receiver: Any


@dataclass(frozen=True)
class Known:
    """Known when compiling, so not held at all: a module, a class, a function, a text or a long tuple."""

    value: Any


RANGE = Instance(range)
NONE, BOOL, INT, FLOAT = (Scalar.of(cls) for cls in (NoneType, bool, int, float))


class Value(NamedTuple):
    """A translated expression. Its code has no effects."""

    code: str
    type: Any

    @property
    def constant(self) -> Any:
        """Its value if it has only one, else ANY."""
        values = self.type.values if isinstance(self.type, Scalar) else None
        return values[0] if values and len(values) == 1 else ANY


@functools.lru_cache(256)
def is_number(cls: type) -> bool:
    return cls in _NUMBERS or (_is_plain_enum(cls) and issubclass(cls, int))


def is_scalar(cls: type) -> bool:
    return cls in _NUMBERS or _is_plain_enum(cls) or cls is NoneType or cls in Codec.registered


@functools.lru_cache(256)
def _is_plain_enum(cls: type) -> bool:
    """With no operators of its own."""
    members = (member for ancestor in cls.__mro__ for member in vars(ancestor).items())
    special = (each for name, each in members if name.startswith("__") and name not in _ONLY_FOR_SHOW)
    own = any(isinstance(each, FunctionType) and not is_library(each) for each in special)
    return issubclass(cls, Enum) and not issubclass(cls, Flag | str | float) and not own


def encode(value: Any) -> int | float:
    if value is None:
        return NONE_CODE
    if is_number(type(value)):
        return float(value) if isinstance(value, float) else int(value)
    return list(type(value)).index(value) if isinstance(value, Enum) else Codec.registered[type(value)].encode(value)


def decoded_class(scalar: Scalar) -> type:
    """Of what compiled code leaves in an attribute. What may be an int or a float comes back as a float."""
    classes = scalar.classes - {NoneType} or {NoneType}
    if len(classes) > 1 and not classes <= set(_NUMBERS):
        raise Uncompilable(f"keeps {describe(scalar)} in one attribute")
    return classes.pop() if len(classes) == 1 else min(classes, key=_NUMBERS.index)


def decoder(cls: Any) -> Callable[[Any], Any]:
    if cls is NoneType:
        return lambda code: None
    plain = cls if is_number(cls) else list(cls).__getitem__ if issubclass(cls, Enum) else Codec.registered[cls].decode
    return lambda code: None if code == NONE_CODE else plain(code)


def constant(value: Any) -> Value:
    cls = type(value)
    if is_scalar(cls):
        code = encode(value)
        if value is not None and isinstance(code, int) and abs(code) > LARGEST_INT:
            raise Uncompilable("uses a whole number above 2**53")
        if not math.isfinite(code):
            return Value(f"({'-' if code < 0 else ''}math.{abs(code)})", Scalar.of(cls))
        return Value(repr(code) if code >= 0 else f"({code!r})", Scalar(frozenset([(cls, value)])))
    if cls is tuple and len(value) <= LONGEST_TUPLE:
        return packed([constant(item) for item in value])
    if cls is tuple and all(is_scalar(type(item)) for item in value):
        return Value("0", Known(value))
    if (
        isinstance(value, ModuleType | type | FunctionType | BuiltinFunctionType | str)
        or value is np.max
        or value is np.argmax
    ):
        return Value("0", Known(value))
    raise Uncompilable(f"uses {with_article(cls)}")


def packed(items: list[Value], cls: type = tuple) -> Value:
    return Value(f"({''.join(f'{item.code}, ' for item in items)})", Tuple(tuple(item.type for item in items), cls))


def unpacked(value: Value) -> list[Value]:
    items = [Value(f"{value.code}[{place}]", item) for place, item in enumerate(value.type.items)]
    return [item if item.constant is ANY else constant(item.constant) for item in items]


def join(first: Any, second: Any) -> Any:
    """The type of what may be either. None stands for no type yet."""
    if first is None or first == second:
        return second
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        options = first.options | second.options
        either = Scalar(frozenset(option for option in options if option[1] is ANY or (option[0], ANY) not in options))
        if len(either.family) <= 1:
            return either
    if isinstance(first, Tuple) and isinstance(second, Tuple) and first.shape == second.shape:
        return Tuple(tuple(map(join, first.items, second.items)), first.cls)
    raise Uncompilable(f"has a value that is sometimes {describe(first)} and sometimes {describe(second)}")


def join_all(types: Iterable[Any]) -> Any:
    return functools.reduce(join, types, None) or NONE


def describe(datatype: Any) -> str:
    if isinstance(datatype, Scalar):
        names = sorted("None" if cls is NoneType else with_article(cls) for cls in datatype.classes)
        return " or ".join(names)
    if isinstance(datatype, Known):
        return getattr(datatype.value, "__name__", with_article(type(datatype.value)))
    return with_article(datatype.cls) if hasattr(datatype, "cls") else "a method"


def with_article(cls: type) -> str:
    name = "array" if cls is np.ndarray else cls.__name__
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"

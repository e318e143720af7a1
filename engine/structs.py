"""Numbers and arrays that Python and compiled code share, in one C struct.

Python reads a field at the speed of an attribute, and compiled code gets the whole struct as one pointer.
"""

import ctypes
from typing import Any, ClassVar, NamedTuple

import numpy as np

_C_TYPES = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}


class ArrayField(NamedTuple):
    """Declares an array. Python finds it in the instance; compiled code finds its address and shape in the struct."""

    dtype: np.dtype
    shape: tuple[int | None, ...]  # None where the length varies
    rolled_back: bool  # False for a table, which is only read, and for a log, which can be written twice
    alias: str = ""  # arrays with the same alias may overlap


def array(dtype: Any, *shape: int | None, rolled_back: bool = True) -> Any:
    """A field for a C-ordered array, of one dimension unless a shape is given."""
    return ArrayField(np.dtype(dtype), shape or (None,), rolled_back)


class _Reference:
    """With no `__get__`, reading it costs no more than any attribute."""

    def __init__(self, name: str, field: Any) -> None:
        self._name, self._c_name, self._field = name, f"_{name}", field

    def __set__(self, struct: "Struct", value: Any) -> None:
        field = self._field
        if isinstance(field, ArrayField):
            lengths = zip(field.shape, value.shape, strict=True)
            assert value.dtype == field.dtype and value.flags.c_contiguous and all(a in (None, b) for a, b in lengths)
            words = (value.__array_interface__["data"][0], *value.shape)
        else:
            assert type(value) is field
            words = (ctypes.addressof(value),)
        setattr(struct, self._c_name, words)
        vars(struct)[self._name] = value


class _StructClass(type(ctypes.Structure)):
    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> type:
        declared = members.get("__annotations__", {}) if bases != (ctypes.Structure,) else {}
        layout = {field: members.pop(field, annotation) for field, annotation in declared.items()}
        c_fields = []
        for field, kind in layout.items():
            if kind in _C_TYPES:
                c_fields.append((field, _C_TYPES[kind]))
            else:
                c_fields.append((f"_{field}", ctypes.c_int64 * (1 + len(getattr(kind, "shape", ())))))
                members[field] = _Reference(field, kind)
        members.update(layout=layout, _fields_=c_fields)
        return super().__new__(cls, name, bases, members)


class Struct(ctypes.Structure, metaclass=_StructClass):
    """Annotate each field as `int`, `float`, `bool`, another struct, or with `array()`. Numbers start at 0."""

    layout: ClassVar[dict[str, Any]]

    def __init__(self, **values: Any) -> None:
        self.__setstate__(values)

    def __reduce__(self) -> Any:
        return type(self), (), {name: getattr(self, name) for name in self.layout}

    def __setstate__(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            assert name in self.layout
            setattr(self, name, value)

    def changeable_memory(self) -> list[Any]:
        """All that compiled code may write through this struct, but for the logs."""
        memory: list[Any] = [self]
        for name, field in self.layout.items():
            value = getattr(self, name)
            if isinstance(value, Struct):
                memory += value.changeable_memory()
            elif isinstance(field, ArrayField) and field.rolled_back and value.size:
                memory.append(value)
        return memory

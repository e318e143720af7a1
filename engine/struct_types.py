"""Numba's view of a `Struct` and of the arrays in it.

Each load and store says which field it touches, so that LLVM can keep the other fields in registers.
Integers are read as 64 bits, whatever their width in memory. Indices are checked only under NUMBA_BOUNDSCHECK.
"""

import ctypes
import functools
import hashlib
import operator
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.typing.templates import AttributeTemplate

from .structs import ArrayField, Struct

SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


class StructType(types.Type):
    def __init__(self, label: str, size: int, fields: dict[str, tuple[int, Any]]) -> None:
        self.label, self.size, self.fields = label, size, fields
        super().__init__(f"{label}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:8]}")


class BufferType(types.Type):
    def __init__(self, element: Any, shape: tuple[int | None, ...], alias: str) -> None:
        self.element, self.shape, self.alias = element, shape, alias
        super().__init__(f"Buffer({element}, {shape}, {alias})")

    def indexed(self, index: Any) -> Any:
        rest = self.shape[len(index) if isinstance(index, types.BaseTuple) else 1 :]
        if rest:
            return BufferType(self.element, rest, self.alias)
        return numba.int64 if isinstance(self.element, types.Integer) else self.element


@functools.cache
def numba_type(kind: Any, alias: str = "") -> Any:
    """Of what a field or an argument is declared to be."""
    if isinstance(kind, ArrayField):
        return BufferType(numba.from_dtype(kind.dtype), kind.shape, kind.alias or alias)
    if kind in SCALARS:
        return SCALARS[kind]
    fields = {
        name: (
            getattr(kind, name if field in SCALARS else f"_{name}").offset,
            numba_type(field, f"{kind.__name__}.{name}"),
        )
        for name, field in kind.layout.items()
    }
    return StructType(kind.__name__, ctypes.sizeof(kind), fields)


@extending.typeof_impl.register(Struct)
def _type_of_struct(struct: Struct, _: Any) -> StructType:
    return numba_type(type(struct))


extending.register_model(StructType)(extending.models.OpaqueModel)


@extending.register_model(BufferType)
class _BufferModel(extending.models.UniTupleModel):
    """Its address, then its shape."""

    def __init__(self, manager: Any, buffer: BufferType) -> None:
        super().__init__(manager, types.UniTuple(numba.int64, 1 + len(buffer.shape)))


@extending.unbox(StructType)
def _unbox(_: StructType, struct: Any, context: Any) -> Any:
    view = context.pyapi.alloca_buffer()
    with context.builder.if_then(cgutils.is_not_null(context.builder, context.pyapi.get_buffer(struct, view))):
        context.builder.ret(context.pyapi.get_null_object())
    address = context.builder.load(context.builder.bitcast(view, cgutils.voidptr_t.as_pointer()))
    context.pyapi.release_buffer(view)
    return extending.NativeValue(address)


@extending.intrinsic
def struct_at(_: Any, address: Any, like: Any) -> Any:
    """The struct at this address, of the same class as `like`."""
    return like(address, like), lambda context, builder, _, values: builder.inttoptr(values[0], cgutils.voidptr_t)


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields.get(name, (None, None))[1]


def _field_pointer(builder: Any, struct: Any, offset: int, memory_type: Any) -> Any:
    return builder.bitcast(builder.gep(struct, [_WORD(offset)], inbounds=True), memory_type.as_pointer())


def _tagged(builder: Any, access: Any, alias: str) -> Any:
    node = builder.module.add_metadata
    tag = node([alias, node(["fields"]), _WORD(0)])
    access.set_metadata("tbaa", node([tag, tag, _WORD(0)]))
    return access


def _load(context: Any, builder: Any, pointer: Any, element: Any, alias: str) -> Any:
    return context.data_model_manager[element].from_data(builder, _tagged(builder, builder.load(pointer), alias))


def _store(context: Any, builder: Any, pointer: Any, element: Any, alias: str, value: Any, given: Any) -> None:
    value = context.data_model_manager[element].as_data(builder, context.cast(builder, value, given, element))
    _tagged(builder, builder.store(value, pointer), alias)


@extending.lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, struct: Any, name: str) -> Any:
    offset, field = owner.fields[name]

    def fixed(place: int, memory_type: Any) -> Any:
        load = builder.load(_field_pointer(builder, struct, offset + 8 * place, memory_type))
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
        return load

    if isinstance(field, StructType):
        # Knowing that it can be read, LLVM moves its fields' loads out of loops, even past a check.
        inner = fixed(0, cgutils.voidptr_t)
        for fact, number in (("dereferenceable", field.size), ("align", 8)):
            inner.set_metadata(fact, builder.module.add_metadata([_WORD(number)]))
        return inner
    if isinstance(field, BufferType):
        shape = [fixed(place, _WORD) if n is None else _WORD(n) for place, n in enumerate(field.shape, 1)]
        return cgutils.pack_array(builder, [builder.ptrtoint(fixed(0, cgutils.voidptr_t), _WORD), *shape])
    pointer = _field_pointer(builder, struct, offset, context.get_data_type(field))
    return _load(context, builder, pointer, field, f"{owner.label}.{name}")


@extending.lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    owner, given = signature.args
    offset, field = owner.fields[name]
    pointer = _field_pointer(builder, values[0], offset, context.get_data_type(field))
    _store(context, builder, pointer, field, f"{owner.label}.{name}", values[1], given)


def _element_pointer(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, list[Any]]:
    buffer: Any = signature.args[0]
    index: Any = signature.args[1]
    address, *shape = cgutils.unpack_tuple(builder, values[0])
    several = hasattr(index, "types")
    indices = list(
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if several else [(values[1], index)]
    )
    place = _WORD(0)
    for axis, length in enumerate(shape):
        place = builder.mul(place, length)
        if axis < len(indices):
            step = context.cast(builder, *indices[axis], numba.int64)
            if vars(config)["BOUNDSCHECK"]:
                cgutils.do_boundscheck(context, builder, step, length)
            place = builder.add(place, step)
    first = builder.inttoptr(address, context.get_data_type(buffer.element).as_pointer())
    return builder.gep(first, [place], inbounds=True), shape[len(indices) :]


@extending.type_callable(operator.getitem)
def _type_getitem(_: Any) -> Any:
    return lambda buffer, index: buffer.indexed(index) if isinstance(buffer, BufferType) else None


@extending.lower_builtin(operator.getitem, BufferType, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    buffer, (pointer, rest) = signature.args[0], _element_pointer(context, builder, signature, values)
    if rest:
        return cgutils.pack_array(builder, [builder.ptrtoint(pointer, _WORD), *rest])
    if isinstance(buffer.element, types.Record):
        return pointer
    value = _load(context, builder, pointer, buffer.element, buffer.alias)
    return context.cast(builder, value, buffer.element, signature.return_type)


@extending.type_callable(operator.setitem)
def _type_setitem(_: Any) -> Any:
    return lambda buffer, index, value: types.none if isinstance(buffer, BufferType) else None


@extending.lower_builtin(operator.setitem, BufferType, types.Any, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    buffer, (pointer, _) = signature.args[0], _element_pointer(context, builder, signature, values)
    _store(context, builder, pointer, buffer.element, buffer.alias, values[2], signature.args[2])
    return context.get_dummy_value()


@extending.type_callable(len)
def _type_len(_: Any) -> Any:
    return lambda buffer: numba.int64 if isinstance(buffer, BufferType) else None


@extending.lower_builtin(len, BufferType)
def _len(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)

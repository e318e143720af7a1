"""Tuples, subsets, arrays and groups of objects: their lengths and their items."""

import functools
from enum import Enum
from typing import Any

import numpy as np

from . import datatypes
from .datatypes import ANY, INT, LONGEST_TUPLE, Array, Known, Scalar, Several, Subset, Tuple, Value, constant, describe
from .operators import Operators
from .sources import Uncompilable


class Sequences(Operators):
    def length(self, sequence: Value) -> Value:
        datatype = sequence.type
        if isinstance(datatype, Array):
            return self.let(f"len({sequence.code})", INT) if datatype.shape[0] is None else constant(datatype.shape[0])
        if isinstance(datatype, Several):
            return sequence._replace(type=INT)
        if isinstance(datatype, Subset):
            return self.let(f"count_members({sequence.code})", INT)
        if isinstance(datatype, Tuple) or constants_in(datatype):
            return constant(len(datatype.items if isinstance(datatype, Tuple) else datatype.value))
        raise Uncompilable(f"uses {describe(datatype)} as a sequence")

    def items_of(self, sequence: Value) -> list[Value]:
        if (length := self.length(sequence).constant) is ANY or length > LONGEST_TUPLE:
            raise Uncompilable("makes a list that is long, or whose length varies")
        return [self.item(sequence, constant(place)) for place in range(length)]

    def item(self, sequence: Value, index: Value) -> Value:
        datatype = sequence.type
        if isinstance(datatype, Array) and isinstance(index.type, Tuple):
            for each in indices_in(index):
                if not isinstance(sequence.type, Array):
                    raise Uncompilable("gives an array too many indices")
                sequence = self.element(sequence, self.position(sequence, each))
            return sequence
        if isinstance(datatype, Tuple) and type(index.constant) is int and index.constant in range(len(datatype.items)):
            return datatypes.unpacked(sequence)[index.constant]
        if isinstance(datatype, Subset) and index.constant == 0 and not self.translation.predicated:
            self.give_up_if(f"{sequence.code} == 0", "used an index out of range", IndexError("the list is empty"))
            return self.element(sequence, f"first_member({sequence.code})")  # quicker than looking it up
        if isinstance(datatype, Subset):
            return self.element(sequence, self._checked("member", self.number(index, whole=True), sequence))
        return self.element(sequence, self.position(sequence, index))

    def position(self, sequence: Value, index: Value) -> str:
        index, length = self.number(index, whole=True), self.length(sequence)
        if np.bool_ in index.type.classes or (bool in index.type.classes and isinstance(sequence.type, Array)):
            raise Uncompilable("uses a flag as an index")
        if length.constant is not ANY and all(each in range(length.constant) for each in index.type.values or [-1]):
            return self.held_as(index)
        return self._checked("position", index, length)

    def _checked(self, function: str, index: Value, bound: Value) -> str:
        site = self.site("used an index out of range", IndexError("index out of range"))
        return self.let(f"{function}(int({index.code}), {bound.code}, world, {site}, {self.when})", INT).code

    def element(self, sequence: Value, position: str) -> Value:
        """At a position that is in range. For a subset, that is among all of its items."""
        datatype = sequence.type
        if isinstance(datatype, Several):
            return Value(position, datatype.item)
        if isinstance(datatype, Array):
            rest = datatype.shape[1:]
            item = Array(datatype.dtype, rest, datatype.writable) if rest else Scalar.of(datatype.dtype.type)
            return self.let(f"{sequence.code}[{position}]", item)
        if isinstance(datatype, Known):
            return Value(position, _numbered_in_order(datatype))
        either = datatypes.join_all(datatype.items)
        if constants := constants_in(Tuple(datatype.items)):
            codes = list(map(datatypes.encode, constants))
            if not either.is_float and codes == [codes[0] + place for place in range(len(codes))]:
                return self.let(f"{position} + {codes[0]}", either)
            sequence = constant(tuple(constants))
        return self.let(f"{self.held_as(sequence, Tuple((either,) * len(datatype.items)))}[{position}]", either)


def as_sequence(value: Value) -> Value:
    """An enum's class counts as the tuple of its members."""
    cls = value.type.value if isinstance(value.type, Known) else None
    return constant(tuple(cls)) if isinstance(cls, type) and issubclass(cls, Enum) else value


def indices_in(index: Value) -> list[Value]:
    if isinstance(index.type, Tuple) and index.type.cls is not tuple:
        raise Uncompilable(f"indexes an array with {describe(index.type)}")
    return datatypes.unpacked(index) if isinstance(index.type, Tuple) else [index]


def constants_in(datatype: Any) -> list[Any] | None:
    """The items of a tuple, if they are all known."""
    if isinstance(datatype, Known) and isinstance(datatype.value, tuple):
        return list(datatype.value)
    items = [Value("", item).constant for item in datatype.items] if isinstance(datatype, Tuple) else [ANY]
    return None if any(item is ANY for item in items) else items


@functools.lru_cache(16)
def _numbered_in_order(items: Known) -> Scalar:
    """The type of the items of a long tuple, in which each item's code must be its place."""
    if list(map(datatypes.encode, items.value)) != list(range(len(items.value))):
        raise Uncompilable(f"looks in a tuple of more than {LONGEST_TUPLE} items")
    return datatypes.join_all(map(Scalar.of, set(map(type, items.value))))

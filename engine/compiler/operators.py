"""Arithmetic and comparisons, with Python's meaning."""

import ast
import contextlib
import itertools
import operator
from types import NoneType
from typing import Any

import numpy as np

from .datatypes import ANY, BOOL, FLOAT, NONE, NONE_CODE, Scalar, Subset, Tuple, Value, constant, describe, unpacked
from .sources import Uncompilable
from .writer import Writer

ARITHMETIC = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", operator.pow),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.BitXor: ("^", operator.xor),
}
ORDERINGS = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
_SMALL = 2**20  # adding this, however often, cannot reach 64 bits
_TOO_LARGE = "made a whole number above 2**53"


class Operators(Writer):
    def present(self, value: Value) -> Value:
        if isinstance(value.type, Scalar) and NoneType in value.type.classes and value.type != NONE:
            self.give_up_if(f"{value.code} == {NONE_CODE}", "used None")
            return value._replace(type=value.type.without_none())
        return value

    def number(self, value: Value, whole: bool = False) -> Value:
        value = self.present(value)
        if not (isinstance(value.type, Scalar) and value.type.family == {int}) or (whole and value.type.is_float):
            raise Uncompilable(f"uses {describe(value.type)} as a {'whole ' if whole else ''}number")
        return value

    def truth(self, value: Value) -> Value:
        datatype = value.type
        if isinstance(datatype, Tuple):
            return constant(bool(datatype.items))
        if not isinstance(datatype, Scalar | Subset):
            raise Uncompilable(f"tests the truth of {describe(datatype)}")
        if datatype == BOOL:
            return value
        tests = [f"({value.code} != 0)"] if isinstance(datatype, Subset) or datatype.family == {int} else []
        if isinstance(datatype, Scalar):
            if datatype.values and len(truths := set(map(bool, datatype.values))) == 1:
                return constant(truths.pop())
            if NoneType in datatype.classes:
                tests.append(f"({value.code} != {NONE_CODE})")
        return self.let(" & ".join(tests), BOOL) if tests else constant(True)

    def negation(self, value: Value) -> Value:
        test = self.truth(value)
        return self.let(f"not {test.code}", BOOL) if test.constant is ANY else constant(not test.constant)

    def arithmetic(self, op: type, left: Value, right: Value) -> Value:
        if op not in ARITHMETIC:
            raise Uncompilable("uses an operator that is not compiled")
        symbol, function = ARITHMETIC[op]
        left, right = self.number(left), self.number(right)
        result = result_type(function, left, right)
        if np.bool_ in result.classes and symbol not in "&|^":
            raise Uncompilable("does arithmetic on two NumPy flags")
        if ANY not in (left.constant, right.constant) and symbol != "**":
            with contextlib.suppress(ArithmeticError):
                return constant(function(left.constant, right.constant))
        a, b = self.held_as(left), self.held_as(right)
        whole = any(not issubclass(cls, float) for cls in result.classes)
        if symbol == "**":
            return self._power(left, right, result, whole)
        if symbol in ("/", "//", "%") and not all(right.type.values or [0]):
            self.give_up_if(f"{b} == 0", "divided by zero")
        elif symbol == "*" and whole and not (_is_small(left) and _is_small(right)):
            self.check_size(f"2.0 * {a} * {b}")
        elif symbol in "+-" and whole and not (_is_small(left) or _is_small(right)):
            self.check_size(f"{a} {symbol} {b}")
        return self.let(f"{a} {symbol} {b}", result)

    def _power(self, base: Value, exponent: Value, result: Scalar, whole: bool) -> Value:
        power = self.math("pow", base, exponent)
        if whole:
            self.check_size(power.code)
        if result.is_float:
            return power._replace(type=result)
        self.give_up_if(f"{exponent.code} < 0", "took a negative power of a whole number")
        return self.let(f"int({power.code})", result)

    def check_size(self, code: str) -> None:
        self.give_up_if(f"not abs({code}) <= LARGEST_INT", _TOO_LARGE)

    def math(self, name: str, *arguments: Value) -> Value:
        # Times a 1 that LLVM cannot see, or it would swap in functions that round differently.
        codes = ", ".join(f"{self.number(argument).code} * world.one" for argument in arguments)
        result = self.let(f"math.{name}({codes})", FLOAT)
        self.give_up_if(f"not math.isfinite({result.code})", f"left the range of math.{name}")
        return result

    def ordering(self, op: type, left: Value, right: Value) -> Value:
        symbol, function = ORDERINGS[op]
        left, right = self.number(left), self.number(right)
        return _decided(function, left, right) or self.let(f"{left.code} {symbol} {right.code}", _flag(left, right))

    def equality(self, left: Value, right: Value, identity: bool = False) -> Value:
        with_none = NONE in (left.type, right.type)
        other = right.type if left.type == NONE else left.type
        if with_none and (NoneType not in other.classes if isinstance(other, Scalar) else identity):
            return constant(False)
        if isinstance(left.type, Tuple) and isinstance(right.type, Tuple) and not identity:
            return self._equal_tuples(left, right)
        if not (isinstance(left.type, Scalar) and isinstance(right.type, Scalar)):
            raise Uncompilable(f"compares {describe(left.type)} with {describe(right.type)}")
        classes = (left.type.classes | right.type.classes) - {NoneType}
        singletons = with_none or (len(classes) == 1 and Scalar.of(*classes).values)
        if len(left.type.family | right.type.family) > 1 or (identity and not singletons):
            raise Uncompilable(f"asks whether {describe(left.type)} is {describe(right.type)}")
        flag = BOOL if identity else _flag(left, right)
        return _decided(operator.eq, left, right) or self.let(f"{left.code} == {right.code}", flag)

    def _equal_tuples(self, left: Value, right: Value) -> Value:
        if left.type.shape != right.type.shape and range not in (left.type.cls, right.type.cls):
            return constant(False)
        pairs = list(zip(unpacked(left), unpacked(right), strict=False))
        # In a tuple, Python finds a NaN equal to itself.
        if left.type.shape != right.type.shape or any(getattr(item.type, "is_float", False) for item, _ in pairs):
            raise Uncompilable("compares sequences of floats, or of different kinds")
        return self.let(f"bool({' & '.join(['1', *(self.equality(*pair).code for pair in pairs)])})", BOOL)

    def among(self, value: Value, constants: list[Any]) -> Value:
        values = value.type.values if isinstance(value.type, Scalar) else None
        if values and len(answers := {each in constants for each in values}) == 1:
            return constant(answers.pop())
        tests = [self.equality(value, constant(each)).code for each in constants]
        return self.let(" | ".join(["0", *tests]), BOOL)


def result_type(function: Any, *operands: Value) -> Scalar:
    """Python itself says, from an example of each class."""
    examples = [[1 if hasattr(cls, "__members__") else cls(1) for cls in each.type.classes] for each in operands]
    try:
        return Scalar.of(*(type(function(*example)) for example in itertools.product(*examples)))
    except TypeError as error:
        raise Uncompilable(f"would fail: {error}") from None


def _decided(function: Any, left: Value, right: Value) -> Value | None:
    if not (left.type.values and right.type.values) or _flag(left, right) != BOOL:
        return None
    answers = set(itertools.starmap(function, itertools.product(left.type.values, right.type.values)))
    return constant(answers.pop()) if len(answers) == 1 else None


def _flag(*operands: Value) -> Scalar:
    from_numpy = [[issubclass(cls, np.generic) for cls in operand.type.classes] for operand in operands]
    if any(map(all, from_numpy)):
        return Scalar.of(np.bool_)
    return Scalar.of(bool, np.bool_) if any(map(any, from_numpy)) else BOOL


def _is_small(value: Value) -> bool:
    return all(cls is np.bool_ or (each is not ANY and abs(each) <= _SMALL) for cls, each in value.type.options)

"""Calls: of methods and helper functions, of the engine's primitives, and of the built-in functions that compile."""

import ast
import inspect
import math
import sys
from enum import Enum
from types import FunctionType, NoneType
from typing import Any

import numpy as np

from .. import jit
from ..errors import SmartcabError
from ..structs import Struct
from . import datatypes, markers, stand_ins
from .datatypes import ANY, BOOL, INT, RANGE, Array, Codec, Instance, Known, Method, Scalar, Subset, Value, constant
from .expressions import Expressions
from .operators import result_type
from .runtime import LARGEST_SUBSET, MOST_TURNS
from .sequences import as_sequence, constants_in
from .sources import Uncompilable, excerpt
from .writer import NeverReturns

_MATH = (math.sqrt, math.exp, math.log, math.log10, math.sin, math.cos, math.tan, math.atan, math.tanh, math.fabs)
LEFT_TO_PYTHON = "met a case that only Python handles"
_TESTS = (math.isfinite, math.isnan, math.isinf)
_ROUNDINGS = {int: "int", round: "round", math.floor: "math.floor", math.ceil: "math.ceil"}


class Calls(Expressions):
    def call(self, function: FunctionType, arguments: dict[str, Value], tree: ast.FunctionDef | None = None) -> Value:
        """A `tree` is a stand-in made here, which sees the function's globals."""
        raise NotImplementedError

    def _Call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        function = callee.type.value if isinstance(callee.type, Known) else getattr(callee.type, "function", None)
        if function in markers.dropped:
            return constant(None)
        if function in (sum, min, max, any, all):
            return self._reduce(function.__name__, node)  # pyright: ignore[reportOptionalMemberAccess]
        if function is None or any(keyword.arg is None for keyword in node.keywords):
            raise Uncompilable(f"calls `{excerpt(node)}`")
        receiver = [Value(callee.code, callee.type.receiver)] if isinstance(callee.type, Method) else []
        arguments = [*receiver, *map(self.evaluate, node.args)]
        keywords = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        if function in stand_ins.FUNCTIONS:
            if keywords or len(arguments) != 1 or not _is_flat(arguments[0]):
                raise Uncompilable(f"calls `{excerpt(node)}`, and not on one row of numbers alone")
            function = stand_ins.FUNCTIONS[function]
        if isinstance(function, FunctionType) or function in Codec.registered:
            return self.invoke(function, arguments, keywords)
        if keywords or not (result := self._built_in(function, *arguments)):
            raise Uncompilable(f"calls {excerpt(node.func)}")
        return result

    def invoke(self, function: Any, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        for cls, codec in Codec.registered.items():
            if function in (cls, codec.decode):
                code = self.invoke(codec.construct, arguments, keywords) if function is cls else arguments[0]
                return self.number(code, whole=True)._replace(type=Scalar.of(cls))
        if function in markers.left_to_python:
            self.give_up_if("True", LEFT_TO_PYTHON)
            raise NeverReturns
        if not isinstance(function, FunctionType):
            raise Uncompilable(f"calls {function!r}")
        signature = inspect.signature(function, follow_wrapped=function in jit.primitives)
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in signature.parameters.values()):
            return self.call(function, dict(zip("_", arguments, strict=False)))  # which refuses, at its own line
        try:
            given = signature.bind(*arguments, **keywords or {}).arguments
        except TypeError as error:
            raise Uncompilable(f"calls {function.__qualname__} wrongly: {error}") from None
        if function in jit.primitives:
            return self._primitive(function, signature, given)
        parameters = signature.parameters.items()
        return self.call(function, {name: given.get(name) or constant(each.default) for name, each in parameters})

    def _primitive(self, function: FunctionType, signature: inspect.Signature, given: dict[str, Value]) -> Value:
        codes, takes_when = [], "when" in signature.parameters
        for name, argument in given.items():
            if issubclass(wanted := signature.parameters[name].annotation, Struct):
                self.effect(takes_when)
                codes.append(argument.code)
            else:
                codes.append(f"{wanted.__name__}({self.number(argument, whole=wanted is int).code})")
        code = f"{self.translation.name_for(function)}({', '.join([*codes, self.when] if takes_when else codes)})"
        if signature.return_annotation is not None:
            return self.let(code, Scalar.of(signature.return_annotation))
        self.lines.append(code)
        return constant(None)

    def _built_in(self, function: Any, *arguments: Value) -> Value | None:
        if function in (math.pow, math.atan2) and len(arguments) == 2:
            return self.math(function.__name__, *arguments)
        if function is range and 1 <= len(arguments) <= 3:
            return self._range([self.number(argument, whole=True) for argument in arguments])
        if function is isinstance and len(arguments) == 2:
            return self._is_instance(*arguments)
        if function == "item":
            return _plain(self.item(arguments[0], datatypes.packed(list(arguments[1:]))))
        return self._of_one(function, arguments[0]) if len(arguments) == 1 else None

    def _of_one(self, function: Any, value: Value) -> Value | None:
        if function is bool:
            return self.truth(value)
        if function is len:
            is_object = isinstance(value.type, Instance)
            return self.call_method(value, "__len__") if is_object else self.length(as_sequence(value))
        if function in (tuple, list):
            return self.pack(self.items_of(as_sequence(value)), function)
        if function == "view":
            return value
        if function is float and (text := getattr(value.type, "value", None)) in ("inf", "-inf"):
            return constant(float(str(text)))
        if function == "tolist":
            return self.pack(list(map(_plain, self.items_of(value))), list)
        if function in (*_MATH, *_TESTS, *_ROUNDINGS, abs, float, np.int64):
            return self._of_a_number(function, self.number(value, whole=function is np.int64))
        if isinstance(function, type) and issubclass(function, Enum) and datatypes.is_number(function):
            if (value := self.number(value, whole=True)).type.classes != {function}:
                self.give_up_if(self.negation(self.among(value, list(function))).code, "made no enum member")
            return value._replace(type=Scalar.of(function))
        return None

    def _of_a_number(self, function: Any, value: Value) -> Value:
        if function in _MATH:
            return self.math(function.__name__, value)
        if function in _TESTS:
            return self.let(f"math.{function.__name__}(float({value.code}))", BOOL)
        if function is abs:
            return self.let(f"abs({self.held_as(value)})", result_type(abs, value))
        if function in _ROUNDINGS and value.type.is_float:
            self.check_size(value.code)
            return self.let(f"{_ROUNDINGS[function]}({value.code})", INT)
        result = Scalar.of(int if function in _ROUNDINGS else function)
        return self.let(self.held_as(value, result), result)

    def give_up_if_endless(self, test: str) -> None:
        self.give_up_if(test, "ran a very long loop", SmartcabError(f"A loop has not ended in {MOST_TURNS:,} turns."))

    def _range(self, bounds: list[Value]) -> Value:
        known = [bound.constant for bound in bounds]
        if ANY not in known and known[2:] != [0] and len(range(*known)) <= datatypes.LONGEST_TUPLE:
            return self.pack([constant(number) for number in range(*known)], range)
        codes = list(map(self.held_as, bounds))
        start, stop, step = ["0", *codes, "1"] if len(codes) == 1 else [*codes, "1"][:3]
        self.give_up_if_endless(f"({step} == 0) | (abs({stop} - {start}) > MOST_TURNS)")
        return self.let(f"range({start}, {stop}, {step})", RANGE)

    def _is_instance(self, value: Value, wanted: Value) -> Value | None:
        if not (isinstance(wanted.type, Known) and isinstance(wanted.type.value, type)):
            return None
        classes = value.type.classes if isinstance(value.type, Scalar) else {getattr(value.type, "cls", None)}
        matching = {cls for cls in classes if cls and issubclass(cls, wanted.type.value)}
        if None not in classes and matching in (classes, set()):
            return constant(bool(matching))
        return self.negation(self.equality(value, constant(None), True)) if classes - matching == {NoneType} else None

    def contains(self, item: Value, sequence: Value) -> Value:
        constants = constants_in(sequence.type)
        return self.invoke(stand_ins.contains, [item, sequence]) if constants is None else self.among(item, constants)

    def _ListComp(self, node: ast.ListComp) -> Value:
        loop, *others = node.generators
        sequence = as_sequence(self.evaluate(loop.iter))
        if not (others or loop.ifs):
            tree = stand_ins.comprehension_item(loop.target, node.elt, self.line)
            return self.pack([self._call_within(tree, item) for item in self.items_of(sequence)], list)
        few_constants = 0 < len(constants_in(sequence.type) or ()) <= LARGEST_SUBSET
        if others or not few_constants or ast.unparse(node.elt) != ast.unparse(loop.target):
            raise Uncompilable(f"makes the list `{excerpt(node)}`")
        test = ast.IfExp(ast.BoolOp(ast.And(), loop.ifs), ast.Constant(1), ast.Constant(0))
        tree, items = stand_ins.comprehension_item(loop.target, test, self.line), self.items_of(sequence)
        either = datatypes.join_all(item.type for item in items)  # so that the test is translated once
        tests = [self._call_within(tree, item._replace(type=either)) for item in items]
        bits = " | ".join(f"{test.code} << {place}" for place, test in enumerate(tests))
        return self.let(bits, Subset(tuple(item.type for item in items)))

    def _reduce(self, name: str, node: ast.Call) -> Value:
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        source: Any = node.args[0] if len(node.args) == 1 else ast.Tuple(node.args)
        # A list is built whole, where `any` and `all` would stop at the first answer.
        lazy = ast.GeneratorExp if name in ("any", "all") or keywords else ast.GeneratorExp | ast.ListComp
        if not isinstance(source, lazy):
            each = ast.Name("_each_")
            source = ast.GeneratorExp(each, [ast.comprehension(each, source, [], 0)])
        keyed = name in ("min", "max") and len(source.generators) == 1
        if not (len(node.args) == 1 or (keyed and node.args)) or not keywords.keys() <= ({"key"} if keyed else set()):
            raise Uncompilable(f"calls `{excerpt(node)}`")
        sequence = self.evaluate(source.generators[0].iter)
        start = len(self.lines)
        result = self._call_within(stand_ins.reduction(name, source, keywords.get("key"), self.line), sequence)
        if name != "sum" or sys.version_info < (3, 12) or float not in result.type.classes:
            return result
        del self.lines[start:]
        if not result.type.options <= {(int, 0), (float, ANY)}:
            raise Uncompilable("sums floats together with other numbers")
        return self._call_within(stand_ins.reduction("compensated sum", source, None, self.line), sequence)

    def _call_within(self, tree: ast.FunctionDef, argument: Value) -> Value:
        """Pass it the local variables that it reads, as a closure would see them."""
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        read = {name.id for name in names} - {name.id for name in names if isinstance(name.ctx, ast.Store)}
        captured = {name: value for name in sorted(read - {"_argument_"}) if (value := self.local(name))}
        return self.call(self.function, {"_argument_": argument} | captured, tree)


def _is_flat(sequence: Value) -> bool:
    return not isinstance(sequence.type, Array) or len(sequence.type.shape) == 1


def _plain(item: Value) -> Value:
    """An array's item as a Python number."""
    if not isinstance(item.type, Scalar):
        raise Uncompilable("takes a row of an array for a number")
    return item._replace(type=Scalar.of(*(type(cls(0).item()) for cls in item.type.classes)))

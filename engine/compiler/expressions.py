"""Names, attributes and tests."""

import ast
import builtins
import inspect
import itertools
import operator
from enum import Enum
from types import CellType, FunctionType, ModuleType
from typing import Any

from ..structs import ArrayField
from . import datatypes
from .datatypes import (
    ANY,
    BOOL,
    INT,
    UNSET_CODE,
    Array,
    Codec,
    Instance,
    Known,
    Method,
    Scalar,
    Value,
    constant,
    describe,
)
from .objects import MEMBER, PLACE, UNSET, Numbers, class_member
from .operators import ORDERINGS, result_type
from .sequences import Sequences
from .sources import Uncompilable, excerpt, is_library


class Expressions(Sequences):
    """A method named after a class of `ast` translates it. Whatever has none stays in Python."""

    def local(self, name: str) -> Value | None:
        raise NotImplementedError

    def invoke(self, function: Any, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        raise NotImplementedError

    def contains(self, item: Value, sequence: Value) -> Value:
        raise NotImplementedError

    def evaluate(self, node: ast.AST) -> Any:
        if not (translate := getattr(self, f"_{type(node).__name__}", None)):
            raise Uncompilable(f"uses `{excerpt(node)}`")
        return translate(node)

    def test(self, node: ast.expr) -> Value:
        """As `evaluate`, where only the truth matters."""
        return self._BoolOp(node, self.test) if isinstance(node, ast.BoolOp) else self.truth(self.evaluate(node))

    def _Constant(self, node: ast.Constant) -> Value:
        return constant(node.value)

    def _Tuple(self, node: ast.Tuple | ast.List) -> Value:
        return self.pack(list(map(self.evaluate, node.elts)), tuple if isinstance(node, ast.Tuple) else list)

    _List = _Tuple

    def pack(self, items: list[Value], cls: type) -> Value:
        return self.let(*datatypes.packed(items, cls))

    def _Name(self, node: ast.Name) -> Value:
        name, function, watch = node.id, self.function, self.translation.watch
        if local := self.local(name):
            return local
        cell = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)).get(name)
        if cell and cell != CellType():
            return self._frozen(cell.cell_contents, watch.cell(cell), name)
        if not cell and name in function.__globals__:
            return self._frozen(function.__globals__[name], watch.name_in(function, name), name)
        if cell or not hasattr(builtins, name):
            raise Uncompilable(f"reads {name}, which is not defined")
        watch.no_name_in(function, name)
        return Value("0", Known(getattr(builtins, name)))

    def _frozen(self, value: Any, key: Any, name: str) -> Value:
        self.translation.risks.setdefault(key, self.place._replace(cause=f"reads {name}, which has changed"))
        try:
            return constant(value)
        except Uncompilable as error:
            raise Uncompilable(f"calls {name}" if callable(value) else f"{error}, {name}") from None

    def _Attribute(self, node: ast.Attribute) -> Value:
        name = self.mangled(node.attr)
        if not (isinstance(node.value, ast.Call) and ast.unparse(node.value) == "super()"):
            return self.attribute(self.evaluate(node.value), name)
        code = self.function.__code__
        receiver = self._Name(ast.Name(code.co_varnames[0] if code.co_argcount else "self"))
        own_class = self.function.__closure__[code.co_freevars.index("__class__")].cell_contents  # pyright: ignore
        classes = getattr(receiver.type, "cls", object).__mro__
        if own_class not in classes:
            raise Uncompilable("calls super() on an object of another class")
        return self.member(receiver, classes[classes.index(own_class) + 1 :], name)

    def mangled(self, name: str) -> str:
        """As Python spells `__name` within a class."""
        scopes = self.function.__code__.co_qualname.split(".")
        private = name.startswith("__") and not name.endswith("__") and len(scopes) > 1
        return f"_{scopes[-2].lstrip('_')}{name}" if private else name

    def attribute(self, owner: Value, name: str) -> Value:
        owner = self.present(owner)
        datatype = owner.type
        if isinstance(datatype, Known) and isinstance(datatype.value, ModuleType | type):
            return self._attribute_of_known(datatype.value, name)
        if isinstance(datatype, Instance) and datatype.group is not None:
            return self._attribute_of_object(owner, name)
        field = getattr(datatype.cls, "layout", {}).get(name) if isinstance(datatype, Instance) else None
        if field and not isinstance(field, ArrayField):
            return self.let(f"{owner.code}.{name}", Scalar.of(field) if datatypes.is_scalar(field) else Instance(field))
        if isinstance(datatype, Scalar) and len(datatype.classes) == 1:
            (cls,) = datatype.classes
            if cls in Codec.registered and name in Codec.registered[cls].attributes:
                return self.invoke(Codec.registered[cls].attributes[name], [owner._replace(type=INT)])
            if name == "value" and issubclass(cls, Enum) and issubclass(cls, int):
                return owner._replace(type=INT)
            if name == "value" and issubclass(cls, Enum) and "value" not in vars(cls):
                return self.item(constant(tuple(each.value for each in cls)), owner._replace(type=INT))
            return self.member(owner, cls.__mro__, name)
        if isinstance(datatype, Array) and name == "shape":
            rows = itertools.accumulate(datatype.shape[1:], lambda row, _: self.element(row, "0"), initial=owner)
            return self.pack(list(map(self.length, rows)), tuple)
        if isinstance(datatype, Array):
            return Value(owner.code, Method(name, datatype))
        raise Uncompilable(f"uses .{name} of {describe(datatype)}")

    def _attribute_of_known(self, owner: Any, name: str) -> Value:
        label, value = f"{owner.__name__}.{name}", getattr(owner, name, UNSET)
        if value is UNSET:
            raise Uncompilable(f"reads {label}, which is not defined")
        if isinstance(value, Enum) and type(value) is owner:
            return constant(value)
        if inspect.ismethod(value):
            raise Uncompilable(f"calls {label}")
        by_reload = callable(value) and is_library(self.function)
        return self._frozen(value, self.translation.watch.attribute(owner, name, by_reload), label)

    def _attribute_of_object(self, owner: Value, name: str) -> Value:
        field, found = self.translation.look_up(owner.type, name)
        if found is MEMBER:
            return self.member(owner, owner.type.cls.__mro__, name)
        if found is PLACE:
            return owner._replace(type=INT)
        if isinstance(found, Numbers):
            if not found.type.options:
                raise Uncompilable(f"reads .{name}, which has no value yet")
            value = self.let(f"{field}[{owner.code}]", found.type)
            if found.unset:
                self.give_up_if(f"{value.code} == {UNSET_CODE}", f"read .{name} before it had a value")
            return value
        if isinstance(found, Array | Value):
            self.translation.risks.setdefault(
                name, self.place._replace(cause=f"reads .{name}, which is often replaced")
            )
        if isinstance(found, Instance) and found.group is not None:
            one_each = len(self.translation.graph.groups[found.group]) > 1
            return Value(owner.code if one_each else "0", found)
        return found if isinstance(found, Value) else Value(field, found)

    def member(self, receiver: Value, classes: tuple[type, ...], name: str) -> Value:
        member = class_member(classes, name)
        if member is UNSET:
            raise Uncompilable(f"uses .{name}, which {describe(receiver.type)} does not have")
        if not (type(member) is property or isinstance(member, FunctionType | staticmethod)):
            raise Uncompilable(f"uses .{name}, which is {datatypes.with_article(type(member))}")
        self.translation.watch.attribute(
            next(cls for cls in classes if hasattr(cls, name)),
            name,
            name[0] == "_" and name[-1] != "_" and is_library(self.function),
        )
        if type(member) is property:
            return self.invoke(member.fget, [receiver])
        return (
            constant(member.__func__)
            if isinstance(member, staticmethod)
            else Value(receiver.code, Method(member, receiver.type))
        )

    def call_method(self, receiver: Value, name: str, *arguments: Value) -> Value:
        return self.invoke(getattr(self.attribute(receiver, name).type, "function", None), [receiver, *arguments])

    def _Subscript(self, node: ast.Subscript) -> Value:
        return self.subscript(self.evaluate(node.value), self.evaluate(node.slice))

    def subscript(self, owner: Value, index: Value) -> Value:
        is_object = isinstance(owner.type, Instance)
        return self.call_method(owner, "__getitem__", index) if is_object else self.item(owner, index)

    def _BinOp(self, node: ast.BinOp) -> Value:
        return self.arithmetic(type(node.op), self.evaluate(node.left), self.evaluate(node.right))

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.negation(self.test(node.operand))
        if isinstance(node.op, ast.Invert):
            raise Uncompilable(f"uses `{excerpt(node)}`")
        sign, function = ("-", operator.neg) if isinstance(node.op, ast.USub) else ("+", operator.pos)
        value = self.number(self.evaluate(node.operand))
        result = self.let(f"{sign}{self.held_as(value)}", result_type(function, value))
        return result if value.constant is ANY else constant(function(value.constant))

    def _BoolOp(self, node: ast.BoolOp, evaluate: Any = None) -> Value:
        first, *others = node.values
        value = (evaluate or self.evaluate)(first)
        if not others:
            return value
        stops = self.truth(value) if isinstance(node.op, ast.Or) else self.negation(value)
        if isinstance(node.op, ast.Or) and isinstance(value.type, Scalar):
            value = value._replace(type=value.type.without_none())
        return self.choice(stops, lambda: value, lambda: self._BoolOp(ast.BoolOp(node.op, others), evaluate))

    def _IfExp(self, node: ast.IfExp) -> Value:
        return self.choice(self.test(node.test), lambda: self.evaluate(node.body), lambda: self.evaluate(node.orelse))

    def _Compare(self, node: ast.Compare, left: Value | None = None) -> Value:
        left, op, operand = left or self.evaluate(node.left), type(node.ops[0]), node.comparators[0]
        assert left is not None
        if op in (ast.In, ast.NotIn):
            right = self.evaluate(ast.Tuple(operand.elts) if isinstance(operand, ast.Set) else operand)
            result = self.contains(left, right)
        elif op in ORDERINGS:
            result = self.ordering(op, left, right := self.evaluate(operand))
        else:
            result = self.equality(left, right := self.evaluate(operand), identity=op in (ast.Is, ast.IsNot))
        if op in (ast.NotIn, ast.NotEq, ast.IsNot):
            negated = self.negation(result)
            result = negated._replace(type=result.type) if negated.type == BOOL else negated
        if len(node.ops) == 1:
            return result
        rest = ast.Compare(operand, node.ops[1:], node.comparators[1:])
        return self.choice(self.truth(result), lambda: self._Compare(rest, right), lambda: result)

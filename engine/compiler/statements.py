"""One function, for arguments of given types, as the source of a function of plain numbers."""

import ast
import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from . import datatypes, sources
from .calls import LEFT_TO_PYTHON, Calls
from .datatypes import ANY, INT, RANGE, Array, Instance, Scalar, Several, Subset, Tuple, Value, constant, describe
from .sequences import as_sequence, indices_in
from .sources import Uncompilable, excerpt
from .writer import NeverReturns

_MOST_LINES_INLINED = 40  # Numba takes as long over a function as over dozens of lines
_APART = "stand_alone(world)"


class Function(Calls):
    def translate(self, parameters: dict[str, Any], stand_in: ast.FunctionDef | None) -> None:
        """Each variable gets one type: the function is read again and again, until no type widens."""
        tree, code = stand_in or sources.tree_of(self.function), self.function.__code__
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise Uncompilable("takes * or ** arguments")
        stored = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        self._locals = {*stored, *parameters} if stand_in else {*code.co_varnames, *code.co_cellvars}
        self._sure = {name for name in stored if stand_in and name.endswith("_")}  # a stand-in knows its own
        self._parameters = [self.variable(name) for name in parameters]
        self._assigned_within_expressions = {
            node.target.id for node in ast.walk(tree) if isinstance(node, ast.NamedExpr)
        }
        self._in_stand_in = stand_in is not None
        self._predicated = self.translation.predicated
        body = [ast.copy_location(ast.Return(tree.body), tree)] if isinstance(tree, ast.Lambda) else tree.body
        self.result: Any = None
        self._types, before = dict(parameters), None
        while before != (self._types, self.result):
            before = dict(self._types), self.result
            self.start()
            self.callees: list[Function] = []
            self._bound, self._reachable = set(parameters), True
            for name, datatype in self._types.items():
                if datatype != parameters.get(name) and isinstance(
                    datatype, Scalar | Tuple if name in parameters else Scalar
                ):
                    first = Value(self.variable(name), parameters[name]) if name in parameters else constant(0)
                    self.lines.append(f"{self.variable(name)} = {self.held_as(first, datatype)}")
            self._statements([*body, ast.copy_location(ast.Return(None), body[-1])])

    def source(self) -> str:
        parameters = ["world", *(["when"] if self._predicated else []), *self._parameters]
        return "\n    ".join([f"def {self.name}({', '.join(parameters)}):", *self.lines])

    def local(self, name: str) -> Value | None:
        if name not in self._locals:
            return None
        if name not in self._bound and not (name in self._sure and name in self._types):
            raise Uncompilable(f"may read {name} before it has a value")
        value = Value(self.variable(name), self._types[name])
        return self.let(*value) if name in self._assigned_within_expressions else value

    def call(self, function: FunctionType, arguments: dict[str, Value], tree: ast.FunctionDef | None = None) -> Value:
        types = {name: argument.type for name, argument in arguments.items()}
        receiver = next(iter(types.values()), None)
        owner = receiver.cls if isinstance(receiver, Instance) and self.translation.is_owner(receiver) else self.owner
        callee = self.translation.function(function, types, self.owner if tree else owner, tree)
        always_left = callee.result is None and any(site.obstacle.cause == LEFT_TO_PYTHON for site in callee.sites)
        if always_left and sources.is_ours(function) and not sources.is_library(self.function):
            raise Uncompilable(f"uses {function.__qualname__} in a way that is not compiled")
        self.takes_when |= callee.takes_when
        self.sites += callee.sites
        codes = [self.held_as(argument) for argument in arguments.values()]
        *lines, last = callee.lines
        one_exit = last.startswith("return ") and not any(line.lstrip().startswith("return ") for line in lines)
        if one_exit and len(lines) < _MOST_LINES_INLINED and _APART not in lines:
            self.lines += [*map("{} = {}".format, callee._parameters, codes), *lines]
            self.callees += callee.callees
            return self.let(last.removeprefix("return "), callee.result)
        self.callees.append(callee)
        flag = ["when"] if callee._predicated else []
        result = self.let(f"{callee.name}({', '.join(['world', *flag, *codes])})", callee.result)
        if callee.result is None:
            raise NeverReturns
        return result

    def _statements(self, statements: list[ast.stmt], first: Callable[[], Any] = bool) -> None:
        try:
            first()
            for node in statements:
                if self._reachable:
                    self.line = node.lineno
                    self.evaluate(node)
        except NeverReturns:
            self._leave("raise GaveUp")

    def choice(self, test: Value, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
        bound = set(self._bound)  # a := in one branch may not have run

        def afresh(branch: Callable[[], Value]) -> Value:
            value, self._bound = branch(), set(bound)
            return value

        return super().choice(test, lambda: afresh(if_true), lambda: afresh(if_false))

    def _suite(self, header: str, statements: list[ast.stmt], first: Callable[[], Any] = bool) -> set[str] | None:
        """Returns the variables that are bound at its end, or None if that is never reached."""
        outer, self._bound = self._bound, set(self._bound)
        with self.aside() as lines:
            self._statements(statements, first)
        self.block(header, lines)
        bound, self._bound, self._reachable = self._bound if self._reachable else None, outer, True
        return bound

    def _leave(self, line: str) -> None:
        self.lines.append(line)
        self._reachable = False

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _Return(self, node: ast.Return) -> None:
        value = self.evaluate(node.value) if node.value else constant(None)
        self.result = datatypes.join(self.result, value.type)
        self._leave(f"return {self.held_as(value, self.result)}")

    def _Break(self, node: ast.Break | ast.Continue) -> None:
        self._leave(ast.unparse(node))

    _Continue = _Break

    def _Raise(self, node: ast.Raise) -> None:
        error, call = None, node.exc
        if isinstance(call, ast.Call) and [type(each) for each in call.args] == [ast.Constant] and not call.keywords:
            cls = getattr(self.evaluate(call.func).type, "value", None)
            if isinstance(cls, type) and issubclass(cls, Exception) and sources.is_ours(self.function):
                error = cls(call.args[0].value)  # pyright: ignore[reportAttributeAccessIssue]
        self.give_up_if("True", "raised an exception", error)
        raise NeverReturns

    def _Assert(self, node: ast.Assert) -> None:
        self._If(ast.If(node.test, [], [ast.copy_location(ast.Raise(), node)]))

    def _If(self, node: ast.If) -> None:
        test = self.test(node.test)
        if test.constant is not ANY:
            self._statements(node.body if test.constant else node.orelse)
        elif not self._without_a_branch(node, test):
            ends = [self._suite(f"if {test.code}", node.body), self._suite("else", node.orelse)]
            reached = [bound for bound in ends if bound is not None]
            self._bound, self._reachable = set.intersection(*reached or [self._bound]), bool(reached)

    def _without_a_branch(self, node: ast.If, test: Value) -> bool:
        """A branch that is taken at random costs more than the whole of a move.

        So if the body's only effects are of primitives that take `when`, it always runs, and they get the test.
        """
        one_call = [type(statement) for statement in node.body] == [ast.Expr] and not self._assigned_within_expressions
        if node.orelse or not one_call or self.translation.predicated:
            return False
        callees, sites = list(self.callees), list(self.sites)
        self.takes_when, self.translation.predicated = False, True
        with self.aside() as lines:
            try:
                self._statements(node.body)
            except Uncompilable:
                self.takes_when = False
        succeeded, self.takes_when, self.translation.predicated = self.takes_when, False, False
        if succeeded:
            self.lines += [f"when = bool({test.code})", *lines]
        else:
            self.callees, self.sites = callees, sites
        return succeeded

    def _While(self, node: ast.While) -> None:
        if node.orelse:
            raise Uncompilable("uses `while ... else`")
        bound_by_test = set(self._bound)

        def test() -> None:
            self.lines.append(f"if not {self.test(node.test).code}: break")
            bound_by_test.update(self._bound)

        self._suite(f"for {self.variable()} in range(MOST_TURNS)", node.body, test)
        self._bound = bound_by_test
        self.line = node.lineno
        with self.aside() as lines:
            self.give_up_if_endless("True")
        self.block("else", lines)
        if ast.unparse(node.test) == "True" and not any(isinstance(each, ast.Break) for each in ast.walk(node)):
            self._leave("raise GaveUp")

    def _For(self, node: ast.For) -> None:
        if node.orelse:
            raise Uncompilable("uses `for ... else`")
        sequence, place = as_sequence(self.evaluate(node.iter)), self.variable()
        sequence, datatype = self.let(*sequence), sequence.type

        if isinstance(datatype, Several):
            self.lines.append(_APART)
        if self._in_stand_in and isinstance(datatype, Tuple):
            for item in datatypes.unpacked(sequence):  # written out, as Numba indexes a tuple by a jump
                if self._reachable:
                    self._statements(node.body, functools.partial(self._assign, node.target, item))
            return

        def take_item() -> None:
            if isinstance(datatype, Subset):
                self.lines.append(f"if not {sequence.code} >> {place} & 1: continue")
            self._assign(node.target, Value(place, INT) if datatype == RANGE else self.element(sequence, place))

        if datatype == RANGE:
            self._suite(f"for {place} in {sequence.code}", node.body, take_item)
        elif (
            length := constant(len(datatype.items)) if isinstance(datatype, Subset) else self.length(sequence)
        ).code != "0":
            self._suite(f"for {place} in range({length.code})", node.body, take_item)

    def _Assign(self, node: ast.Assign) -> None:
        value = self.let(*self.evaluate(node.value))
        for target in node.targets:
            self._assign(target, value)

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        if self._in_stand_in:
            raise Uncompilable("assigns with := in a comprehension")
        self._assign(node.target, value := self.let(*self.evaluate(node.value)))
        return value

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._Assign(ast.Assign([node.target], node.value))

    def _AugAssign(self, node: ast.AugAssign) -> None:
        target, parts = node.target, self._parts_of(node.target)
        if isinstance(target, ast.Attribute):
            old = self.attribute(parts[0], self.mangled(target.attr))
        else:
            old = self.subscript(*parts) if parts else self.evaluate(target)
        self._assign(target, self.arithmetic(type(node.op), old, self.evaluate(node.value)), parts)

    def _parts_of(self, target: ast.expr) -> list[Value]:
        return [self.evaluate(getattr(target, name)) for name in ("value", "slice") if hasattr(target, name)]

    def _assign(self, target: ast.expr, value: Value, parts: list[Value] | None = None) -> None:
        parts = parts or self._parts_of(target)
        if isinstance(target, ast.Name):
            self._types[target.id] = datatypes.join(self._types.get(target.id), value.type)
            self._bound.add(target.id)
            self.lines.append(f"{self.variable(target.id)} = {self.held_as(value, self._types[target.id])}")
        elif isinstance(target, ast.Attribute):
            self._assign_attribute(parts[0], self.mangled(target.attr), value)
        elif isinstance(target, ast.Subscript):
            self._assign_item(*parts, value=value)
        elif isinstance(target, ast.Tuple) and len(items := self.items_of(value)) == len(target.elts):
            for each, item in zip(target.elts, items, strict=True):
                self._assign(each, item)
        else:
            raise Uncompilable(f"assigns {describe(value.type)} to `{excerpt(target)}`")

    def _assign_attribute(self, owner: Value, name: str, value: Value) -> None:
        datatype = owner.type
        if not isinstance(datatype, Instance):
            raise Uncompilable(f"sets .{name} of {describe(datatype)}")
        if isinstance(member := getattr(datatype.cls, name, None), property) and member.fset:
            self.translation.watch.attribute(datatype.cls, name)
            self.invoke(member.fset, [owner, value])
            return
        self.effect()
        if datatype.group is None:
            field = datatype.cls.layout[name]
            self.lines.append(f"{owner.code}.{name} = {field.__name__}({self.number(value, field is not float).code})")
        else:
            column, numbers, classes, cls = self.translation.store(datatype, name, value.type)
            self.lines.append(f"{classes}[{owner.code}] = {cls}")
            self.lines.append(f"{column}[{owner.code}] = {self.held_as(value, numbers)}")

    def _assign_item(self, sequence: Value, index: Value, value: Value) -> None:
        if isinstance(sequence.type, Instance):
            self.call_method(sequence, "__setitem__", index, value)
            return
        *outer, last = indices_in(index)
        for each in outer:
            sequence = self.item(sequence, each)
        array = sequence.type
        if not (isinstance(array, Array) and array.writable and len(array.shape) == 1 and array.dtype != np.uint8):
            raise Uncompilable(f"changes {describe(array)}")
        self.effect()
        self.translation.changes_arrays = True
        value = self.truth(value) if array.dtype == bool else self.number(value, whole=array.dtype != float)
        position = self.position(sequence, last)
        self.lines.append(f"{sequence.code}[{position}] = {value.code}")

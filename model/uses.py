"""What a function does with each attribute and outer variable that it names, read from its bytecode."""

import dis
import functools
from collections.abc import Iterator
from enum import Enum, auto
from types import CodeType
from typing import Any, NamedTuple

ITEM = "[]"  # in a path: any item of a container

_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
_VARIABLE_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "IMPORT_NAME")
_STORES = ("STORE_ATTR", "DELETE_ATTR", "STORE_GLOBAL", "DELETE_GLOBAL", "STORE_DEREF")
_ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_GOTOS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_READING_STEPS = ("BINARY_OP", "BINARY_SUBSCR", "COMPARE_OP", "CONTAINS_OP", "IS_OP", "POP_JUMP", "UNARY", "FORMAT")
_WRITING_METHODS = {"append", "appendleft", "extend", "insert", "add", "discard", "update", "clear", "fill", "write"}
_READING_CALLS = {"len", "sum", "min", "max", "any", "all", "sorted", "list", "tuple", "enumerate", "choice", "print"}


class Kind(Enum):
    READS = auto()
    LENDS = auto()  # reads it, and hands it to something that might change it
    ASSIGNS = auto()
    WRITES = auto()  # changes it in place, and learns nothing of it: `x.append(a)`, `x[0] += 1`
    FILLS = auto()  # `x[key] = value`, as a cache does


class Use(NamedTuple):
    name: str
    kind: Kind
    path: tuple[str, ...]  # from the name to the part that is used
    is_attribute: bool
    on_self: bool
    in_tests: bool  # not under `if self.training`
    before_acting: bool  # in a test, and not only after the call of `act`
    after_acting: bool  # in a test, it or the local that it is put in may be used once the cab has acted

    @property
    def reads(self) -> bool:
        return self.kind in (Kind.READS, Kind.LENDS)


@functools.lru_cache(1024)
def uses_in(code: CodeType, acting: frozenset[str] = frozenset()) -> tuple[Use, ...]:
    """With those of the code within it, such as lambdas. `acting` names the calls that lead to `act`."""
    own = code.co_cellvars  # locals that it shares with those
    return tuple(use for use in _Bytecode(code).uses(acting) if use.is_attribute or use.name not in own)


class _Bytecode:
    def __init__(self, code: CodeType) -> None:
        bytecode: Any = dis.Bytecode(code)
        self._steps: list[dis.Instruction] = []
        self._place: dict[int, int] = {}  # by offset
        for step in bytecode:
            self._place[step.offset] = len(self._steps)
            if step.opname not in ("EXTENDED_ARG", "NOP", "TO_BOOL"):
                self._steps.append(step)
        self._handlers = bytecode.exception_entries
        self._names = set(code.co_names)

    def uses(self, acting: frozenset[str]) -> Iterator[Use]:
        acts = self._calls_of(frozenset({"act"}))
        in_tests = self._reached([0])
        before_acting = self._reached([0], stop=acts[0]) if len(acts) == 1 else in_tests
        after_acting = self._reached([at + 1 for at in self._calls_of(acting) if at in in_tests])
        used_later = {name for at in after_acting for name in self._locals_at(at, "LOAD_")}
        written = self._locals_written(in_tests) if after_acting else set()
        for at, step in enumerate(self._steps):
            name, when = step.argval, (at in in_tests, at in before_acting, at in after_acting)
            is_attribute = step.opname in _ATTRIBUTE_LOADS or step.opname.endswith("_ATTR")
            on_self = is_attribute and self._follows_self(at)
            if step.opname in _STORES:
                yield Use(name, Kind.ASSIGNS, (), is_attribute, on_self, *when)
            elif step.opname in _ATTRIBUTE_LOADS + _VARIABLE_LOADS:
                kind, path, end = self._fate(at)
                kept_in = used_later.intersection(self._locals_at(end, "STORE_"))
                kept_in |= written.intersection(self._locals_at(self._past_calls(end), "STORE_"))
                is_kept = at in in_tests and bool(kept_in)
                yield Use(name, kind, path, is_attribute, on_self, *when[:2], when[2] or is_kept)
            elif isinstance(name, CodeType):
                for use in uses_in(name, acting):
                    yield use._replace(
                        in_tests=use.in_tests and when[0],
                        before_acting=use.before_acting and when[1],
                        after_acting=use.after_acting or when[2],
                    )
            elif step.opname == "LOAD_CONST" and isinstance(name, str):  # it may be an attribute's name
                if self._names & {"getattr", "hasattr", "vars", "__dict__"}:
                    yield Use(name, Kind.LENDS, (), True, False, *when)
                if self._names & {"setattr", "vars", "__dict__"}:
                    yield Use(name, Kind.ASSIGNS, (), True, False, *when)

    def _calls_of(self, names: frozenset[str]) -> list[int]:
        loads = (at for at, step in enumerate(self._steps) if step.opname in _ATTRIBUTE_LOADS + _VARIABLE_LOADS)
        return [self._taker(at)[0] for at in loads if self._steps[at].argval in names]

    def _locals_written(self, steps: set[int]) -> set[str]:
        """Those that are changed in place, as by `row[action] += reward`."""
        loads = ((at, name) for at in steps for name in self._locals_at(at, "LOAD_"))
        return {name for at, name in loads if self._is_written(at, name)}

    def _is_written(self, at: int, name: str) -> bool:
        above = self._locals_at(at, "LOAD_")[::-1].index(name)
        return self._fate(at, above)[0] in (Kind.WRITES, Kind.FILLS)

    def _past_calls(self, at: int) -> int:
        """A call, such as of `setdefault`, may return a part of what it is given."""
        while self._steps[at].opname in ("PRECALL", "CALL"):
            at = self._taker(at)[0]
        return at

    def _locals_at(self, at: int, verb: str) -> tuple[str, ...]:
        step = self._steps[at]
        if f"{verb}FAST" not in step.opname and step.opname != f"{verb}DEREF":
            return ()
        return step.argval if isinstance(step.argval, tuple) else (step.argval,)  # 3.13 takes two at once

    def _follows_self(self, at: int) -> bool:
        before = self._steps[at - 1]
        if before.opname in ("COPY", "SWAP"):  # `self.count += 1`
            loads = (each for each in range(at - 1, 0, -1) if self._steps[each].opname == "COPY")
            copy = next(loads, 0)
            return bool(copy) and self._steps[copy + 1].argval == self._steps[at].argval and self._follows_self(copy)
        return self._locals_at(at - 1, "LOAD_")[-1:] == ("self",)

    def _reached(self, starts: list[int], stop: int | None = None) -> set[int]:
        """The steps that can run while `training` is false, going no further than `stop`."""
        reached, pending = set(), list(starts)
        while pending:
            at = pending.pop()
            if at not in reached and at < len(self._steps):
                reached.add(at)
                offset = self._steps[at].offset
                pending += [self._place[each.target] for each in self._handlers if each.start <= offset < each.end]
                pending += [] if at == stop else self._next(at)
        return reached

    def _next(self, at: int) -> list[int]:
        step, before = self._steps[at], self._steps[at - 1]
        if step.opcode not in dis.hasjrel:
            return [] if step.opname in _ENDS else [at + 1]
        target = self._place[step.argval]
        asks_if_training = before.opname == "LOAD_ATTR" and before.argval == "training" and not step.is_jump_target
        if step.opname in _GOTOS or (asks_if_training and "IF_FALSE" in step.opname):
            return [target]
        return [at + 1] if asks_if_training and "IF_TRUE" in step.opname else [at + 1, target]

    def _taker(self, at: int, height: int = 0) -> tuple[int, int]:
        """The step that takes this step's result off the stack, and the stack's height after it, from that result."""
        while at + 1 < len(self._steps):
            step = self._steps[at]
            at = self._place[step.argval] if step.opname == "JUMP_FORWARD" else at + 1
            step = self._steps[at]
            if height == 0 and step.opname in _ATTRIBUTE_LOADS:  # a method's load leaves two things, not one
                break
            height += dis.stack_effect(step.opcode, step.arg, jump=False)
            if height <= 0 or step.opname in _ENDS:
                break
        return at, height

    def _fate(self, start: int, above: int = 0) -> tuple[Kind, tuple[str, ...], int]:
        """Follow what a step loads, through its attributes and items, to the step that does something with it."""
        at, path = start, ()
        while True:
            at, height = self._taker(at, above if at == start else 0)
            step = self._steps[at]
            if step.opname in _ATTRIBUTE_LOADS and step.argval not in _WRITING_METHODS:
                path += (step.argval,)
            elif step.opname == "BINARY_SUBSCR" and height == 0:
                path += (ITEM,)
            else:
                break
        if step.opname == "BINARY_OP" and not path and self._stores_next(at, self._steps[start].argval):
            return Kind.WRITES, path, at  # a counter
        callee = self._steps[start - 1 - self._follows_self(start)].argval
        only_looks = step.opname in ("PRECALL", "CALL") and isinstance(callee, str) and callee in _READING_CALLS
        return self._kind(at, height), (*path, ITEM) if only_looks or step.opname == "GET_ITER" else path, at

    def _kind(self, at: int, height: int) -> Kind:
        operation, before = self._steps[at].opname, self._steps[at - 1].opname
        if operation in _ATTRIBUTE_LOADS:  # of a writing method
            return Kind.WRITES if self._result_is_dropped(at) else Kind.LENDS
        if operation == "STORE_SLICE":
            return Kind.WRITES
        if operation == "STORE_SUBSCR" and height == -2:
            return Kind.WRITES if before == "LOAD_CONST" else Kind.FILLS
        if operation in ("STORE_SUBSCR", "STORE_ATTR") and (before == "SWAP" or height == -2):  # SWAP ends a `+=`
            return Kind.WRITES
        return Kind.READS if operation.startswith(_READING_STEPS) else Kind.LENDS

    def _result_is_dropped(self, method: int) -> bool:
        call = self._taker(method)[0]
        call += self._steps[call].opname == "PRECALL"  # 3.11 calls in two steps
        return any(step.opname == "POP_TOP" for step in self._steps[call + 1 : call + 2])

    def _stores_next(self, at: int, name: str) -> bool:
        return any(step.opname in _STORES and step.argval == name for step in self._steps[at + 1 : at + 3])

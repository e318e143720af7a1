"""Writes varied methods, for comparing the backends."""

import importlib.util

HEADER = """
import enum
import math
import numpy as np
from smartcab.agents import *
from smartcab.engine.compiler import Compilable

LIMIT, SHARES = 3, (0.5, 0.25, 2.0)

Size = enum.Enum("Size", {"SMALL": 3, "LARGE": 7})

class Mood(enum.Enum):
    CALM, ANGRY = 0, 1
    def __bool__(self): return self is Mood.ANGRY

class Phase(enum.IntEnum):
    EARLY, LATE = 0, 1
    def __add__(self, steps): return Phase((int(self) + steps) % 2)

def clipped(value, most=LIMIT):
    if value > most:
        return most
    return value if value > -most else -most
"""
COUNTERS = """
    count, total, flag, last, maybe = 0, 0, False, Action.NONE, None
"""
ATTRIBUTES = ("count", "total", "flag", "last", "maybe")

EXPRESSIONS = {
    "int": [
        *("0", "1", "-2", "7", "LIMIT", "self.count", "n", "len(SHARES)", "self.last.value"),
        *("({int} + {int})", "({int} - {flag})", "({int} * {int})", "({int} // 3)", "({int} % 5)", "(-{int})"),
        *("({int} // ({int} or 2))", "({int} % {int})", "abs({int})", "min({int}, {int})", "clipped({int})"),
        *("round({float})", "int({float})", "math.floor({float})", "({int} if {flag} else {int})", "({int} ** 2)"),
        *("sum({int} + k for k in range(3))", "sum({flag} for move in MOVES if move is not {action})"),
        *("self.random.randint(-3, 3)", "self.random.randrange(1, 50)", "(self.maybe or {int})", "({int} & 6)"),
        *("len([move for move in MOVES if move != {action}])", "max(k * {int} for k in range(1, 2 + n % 3))"),
    ],
    "float": [
        *("0.5", "-1.25", "x", "self.total", "self.random.random()", "self.random.uniform(-1, 2)", "math.pi"),
        *("({float} + {int})", "({float} * {float})", "({float} / 3)", "({int} / {int})", "({float} // 0.7)"),
        *("({float} % -1.5)", "max({float}, {int})", "clipped({float}, most=2)", "SHARES[{int} % 3]", "SHARES[{int}]"),
        *("math.sqrt(abs({float}))", "math.exp(clipped({float}))", "math.log({float})", "(abs({float}) ** 0.5)"),
        *("sum(share * 0.1 for share in SHARES)", "float({int})", "math.tanh({float})", "({float} or {int})"),
    ],
    "flag": [
        *("True", "self.flag", "(self.maybe is None)", "({int} < {float})", "({int} == {int})", "(not {int})"),
        *("({flag} and {flag})", "({flag} or {flag})", "({action} is {action})", "({action} in MOVES)"),
        *("({int} <= {int} < {float})", "any({flag} for _ in range(2))", "all(share > {float} for share in SHARES)"),
        *("({action} not in (Action.LEFT, {action}))", "bool({action})", "(self.maybe == {int})", "({flag} ^ {flag})"),
    ],
    "action": [
        *("Action.LEFT", "Action.NONE", "self.last", "self.random.choice(MOVES)", "Action({int} % 4)"),
        *("({action} or {action})", "({action} if {flag} else {action})", "max(Action, key=lambda a: a * {int} % 3)"),
        "self.random.choice([a for a in Action if a is not {action}])",
    ],
}
STATEMENTS = [
    *("n = {int} % 11", "x = clipped({float}, 50)", "self.count = {int} % 1000", "self.count += {flag}"),
    *("self.total += clipped({float})", "self.flag = {flag}", "self.last = {action}", "n, x = {int} % 7, n"),
    *("self.maybe = {int} if {flag} else None", "self.count, self.flag = {int}, not self.flag"),
]
BLOCKS = ["if {flag}:", "if {int}:", "for step in range({int} % 3):", "for move in MOVES:", "while {flag} and {flag}:"]


class Author:
    """`extra` has further expressions, by type, that this kind of agent can use."""

    def __init__(self, random, extra=None):
        self.random = random
        self.expressions = {kind: [*forms, *(extra or {}).get(kind, []) * 3] for kind, forms in EXPRESSIONS.items()}

    def fill(self, form, depth=3):
        while "{" in form:
            before, _, rest = form.partition("{")
            kind, _, after = rest.partition("}")
            forms = [each for each in self.expressions[kind] if depth or "{" not in each]
            inner = self.fill(self.random.choice(forms), self.random.randrange(depth) if depth else 0)
            form = before + inner + after
        return form

    def lines(self, count, depth=2):
        lines = []
        for _ in range(count):
            if depth and self.random.random() < 0.3:
                header = self.fill(self.random.choice(BLOCKS), 1)
                body = self.lines(2, depth - 1) + (["break"] if header.startswith("while") else [])
                lines += [header, *(f"    {line}" for line in body)]
                if header.startswith("if"):
                    lines += ["else:", *(f"    {line}" for line in self.lines(1, 0))]
            else:
                lines.append(self.fill(self.random.choice(STATEMENTS), 2))
        return lines

    def method(self, header, last):
        body = ["n, x = 1, 0", *self.lines(4), self.fill(last, 2)]
        return f"\n    def {header}:\n" + "".join(f"        {line}\n" for line in body)


def imported(path, source):
    path.write_text(HEADER + source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

"""Whether an agent still behaves as the compiled loop does.

The loop stands in for the stock agents' methods, so it may be used only while they are unchanged. A
subclass or a patch shows in the class. An edit to a file shows in the digest of its code.
"""

import ast
import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from types import FunctionType

from ..cab import Smartcab
from ..dummy import DummyCar
from ..learners import QLearner
from ..learning.drivers import OptimalDriver, RandomDriver
from ..learning.tree import TreeLearner
from ..lights import TrafficLight
from ..planners import AxisPlanner, LightsPlanner
from ..rules import USRules

FOLDER = Path(__file__).parent.parent
DIGESTS_FILE = Path(__file__).with_name("digests.json")
DIGESTS: dict[str, str] = json.loads(DIGESTS_FILE.read_bytes())


def digest(file: str) -> str:
    """Of the code alone: comments, docstrings and layout do not count, nor does Python's version."""
    tree = ast.parse((FOLDER / file).read_bytes())
    return hashlib.sha256(repr(_shape(tree)).encode()).hexdigest()[:16]


def _shape(node: object) -> object:
    if isinstance(node, list):
        return [_shape(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.JoinedStr):
        return "message"  # parsed differently from Python 3.12 on
    if isinstance(node, ast.AST):
        return type(node).__name__, [
            (name, _shape(value)) for name, value in ast.iter_fields(node) if value != [] and value is not None
        ]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


EDITED = {file for file, recorded in DIGESTS.items() if digest(file) != recorded}


class Stock:
    """The methods of a class as they were at import."""

    def __init__(self, cls: type, files: Iterable[str] = (), methods: Iterable[str] | None = None) -> None:
        self._methods = frozenset(methods or _own_methods(cls))
        self._look_up = attrgetter(*self._methods)
        self._originals = self._look_up(cls)
        self._initializer = cls.__init__
        self.edited_files = sorted(EDITED.intersection(files))

    def stands_for(self, cls: type) -> bool:
        return not self.edited_files and self._look_up(cls) == self._originals

    def builds_as_stock(self, cls: type) -> bool:
        return cls.__init__ is self._initializer

    def is_patched(self, instance: object) -> bool:
        return not self._methods.isdisjoint(vars(instance))


def _own_classes(cls: type) -> list[type]:
    return [ancestor for ancestor in cls.__mro__ if ancestor.__module__.split(".")[0] == __name__.split(".")[0]]


def _own_methods(cls: type) -> list[str]:
    return [
        name
        for ancestor in _own_classes(cls)
        for name, value in vars(ancestor).items()
        if isinstance(value, FunctionType | property | cached_property) and not name.startswith("_")
    ]


_CAR_FILES = ("wiring/base.py", "wiring/cars.py")
_LEARNER_FILES = ("learners.py", "learning/q_table.py", "wiring/memory.py")

CAB = Stock(Smartcab, ("cab.py", *_CAR_FILES))
DUMMY = Stock(DummyCar, ("dummy.py", *_CAR_FILES))
LIGHT = Stock(TrafficLight, ("lights.py", "wiring/base.py", "wiring/signals.py"))
_LEARNER_METHODS = ("choose", "epsilon_greedy", "count_try", "learn", "q_update")
Q_LEARNER = Stock(QLearner, _LEARNER_FILES, _LEARNER_METHODS)
DRIVER = Stock(RandomDriver, (*_LEARNER_FILES, "learning/drivers.py"), _LEARNER_METHODS)
CHOOSING = Stock(QLearner, methods=("choose",))
UPDATING = Stock(QLearner, methods=("learn",))
NO_REVIEW = Stock(QLearner, ("learners.py",), ("review",))


def _members() -> dict[str, object]:
    parts = (Smartcab, DummyCar, TrafficLight, TreeLearner, OptimalDriver, USRules, AxisPlanner, LightsPlanner)
    classes = {cls for part in parts for cls in _own_classes(part)}
    members = {f"{cls.__name__}.{name}": value for cls in classes for name, value in vars(cls).items()}
    return {
        name: repr(value) if isinstance(value, dict) else value for name, value in members.items() if "._" not in name
    }


_AT_IMPORT = _members()


def patches() -> list[tuple[str, object]]:
    """What has been changed in the stock classes since they were imported."""
    return sorted((name, value) for name, value in _members().items() if _AT_IMPORT.get(name) != value)


def record_digests() -> None:
    """For maintainers, once the engine does what the edited files say: see docs/architecture.md."""
    DIGESTS_FILE.write_text(json.dumps({file: digest(file) for file in DIGESTS}, indent=2) + "\n")

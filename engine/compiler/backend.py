"""Whether, and when, a model's methods run compiled."""

import time
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType
from typing import Any

from .. import jit
from .markers import assignments
from .objects import Graph, Outdated, Transparent
from .program import Program, Undone
from .runtime import GaveUp
from .sources import Obstacle
from .translation import Translation

# Compiling takes a few seconds, but only once for each version of the code.
WORTH_IT_AHEAD, WORTH_IT_SPENT = 0.5, 2.0  # seconds of Python
_KEPT_TRANSLATIONS = 200
# How often an attribute may be replaced before the code that reads it is left to Python.
_MOST_NEW_CONSTANTS, _MOST_NEW_ARRAYS = 2, 50  # each of the first is a new compile

_translations: deque[tuple[Hashable, Translation]] = deque(maxlen=_KEPT_TRANSLATIONS)


class Backend:
    """One model's. `mode` is "auto", "python" or "compiled"; an obstacle is put down to one of the `owners`.

    `take_less` halves the work in hand, and says whether it could. Python then gets only the tick that needs it.
    """

    def __init__(self, mode: str, owners: tuple[type, ...], take_less: Callable[[], bool]) -> None:
        self.mode, self.take_less, self._owners = mode, take_less, owners
        self.why_not_compiling = "NUMBA_DISABLE_JIT is set" if jit.DISABLED else None
        if mode == "python":
            self.why_not_compiling = 'the backend is "python"'
        self.seconds_ahead = 0.0  # what the work in hand would take in Python
        self.ticks_in_hand = 1
        self.has_run = False  # set by each compiled call
        self.warming_up = False  # code that could be compiled is running in Python for now
        self._shortcuts: list[Shortcut] = []
        self._met: set[Hashable] = set()  # the risks that came true in this model

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_met": set()}

    def speed_up(self, owner: Any, *names: str, many_ticks: bool = False) -> None:
        """Let each of these methods run compiled, whenever it and all that it calls can.

        With `many_ticks`, a call does all of the `ticks_in_hand`.
        """
        for name in () if self.why_not_compiling else names:
            self._shortcuts.append(Shortcut(self, owner, name, many_ticks))
            vars(owner)[name] = self._shortcuts[-1]

    def distrust(self) -> None:
        """Have the next calls look at all of their code again."""
        for shortcut in self._shortcuts:
            if shortcut.translation:
                shortcut.translation.watch.distrust()

    def translate(self, function: FunctionType, root: Any) -> tuple[Translation, Graph | None]:
        key = function, type(root)
        for translation in [translation for each, translation in list(_translations) if each == key]:
            if graph := translation.graph_for(root):
                return translation, graph
        translation = Translation(function, root, self._owners)
        _translations.appendleft((key, translation))
        return translation, translation.graph_for(root)

    def obstacle_in(self, translation: Translation) -> Obstacle | None:
        met = (obstacle for risk, obstacle in translation.risks.items() if risk in self._met)
        return translation.obstacle or next(met, None)

    def obstacle_to(self, function: Any, root: Any) -> Obstacle | None:
        """What keeps `function(root)` in Python, if anything."""
        return self.obstacle_in(self.translate(function, root)[0])

    def has_met(self, risks: set[str]) -> bool:
        return bool(self._met) and self._met.issuperset(risks)

    def meet(self, risks: list[Hashable]) -> None:
        """A value has changed, or compiled code gave up: from now on, that code runs in Python."""
        if not self._met.issuperset(risks):
            self._met.update(risks)
            assignments.note()


class Shortcut(Transparent):
    """Stands for a method. Each call checks that nothing that the compiled code depends on has changed."""

    def __init__(self, backend: Backend, owner: Any, name: str, many_ticks: bool) -> None:
        self._backend, self._owner, self._name, self._many_ticks = backend, owner, name, many_ticks
        self.translation: Translation | None = None
        self._assignments = -1  # as counted when the program was made
        self._still_holds: Callable[[], bool] = bool
        self._program: Any = None
        self._run: Any = None  # once there is machine code
        self._least_ticks = 0
        self._replacements: Counter[str] = Counter()

    def __getstate__(self) -> tuple[Backend, Any, str, bool]:
        return self._backend, self._owner, self._name, self._many_ticks

    def __setstate__(self, state: tuple[Backend, Any, str, bool]) -> None:
        self.__init__(*state)

    def __call__(self, *arguments: int) -> Any:
        backend = self._backend
        if not backend.warming_up:
            if self._assignments != assignments.count or not self._still_holds():
                self._bind()
            if self._least_ticks and self._least_ticks > (backend.ticks_in_hand if self._many_ticks else 1):
                return getattr(type(self._owner), self._name)(self._owner, *arguments)
            if self._run or (self._program and self._compile()):
                backend.has_run = True
                try:
                    return self._run(*arguments)
                except GaveUp:
                    raise self._program.error() from None
                except Outdated:
                    self._assignments = -1
                except Undone as undone:
                    if not backend.take_less():
                        backend.meet(list(undone.args))
                return self(*arguments)
            if self._program:
                return self._warm_up(arguments)
        return getattr(type(self._owner), self._name)(self._owner, *arguments)

    def _bind(self) -> None:
        """To the code and the objects as they are now."""
        backend, cls, was_compiled = self._backend, type(self._owner), self._run
        if self._assignments >= 0 and self._still_holds():
            count = assignments.count
            if backend.has_met(assignments.names_since(self._assignments)):  # no compiled code reads those
                self._assignments = count
                return
        if self.translation:
            backend.meet([*self.translation.watch.replaced_values(), *self._often_replaced()])
        translation, graph = backend.translate(getattr(cls, self._name), self._owner)
        translation.watch.attribute(cls, self._name)
        self.translation, self._assignments = translation, assignments.count
        blocked = backend.obstacle_in(translation) or graph is None
        self._still_holds = translation.watch.hardly_checked if blocked else translation.watch.still_holds
        self._program, self._run = None if blocked else Program(translation, graph), None  # pyright: ignore
        self._least_ticks = self._program.least_ticks if self._program else 0
        if was_compiled and not (self._program and self._compile(cached_only=True)):
            while backend.take_less():
                pass

    def _often_replaced(self) -> Iterator[str]:
        for name, is_array in self._program.replaced() if self._program else ():
            self._replacements[name] += 1
            if self._replacements[name] > (_MOST_NEW_ARRAYS if is_array else _MOST_NEW_CONSTANTS):
                yield name

    def _compile(self, cached_only: bool = False) -> bool:
        backend, translation = self._backend, self._program.translation
        long = backend.seconds_ahead > WORTH_IT_AHEAD or translation.python_seconds > WORTH_IT_SPENT
        if machine_code := translation.machine_code(cached_only or not (long or backend.mode == "compiled")):
            self._run = self._program.runner(machine_code)
        elif translation.obstacle:
            self._program = None
        return self._run is not None

    def _warm_up(self, arguments: tuple[int, ...]) -> Any:
        translation, started = self._program.translation, time.perf_counter() - jit.seconds_compiling
        self._backend.warming_up = True
        try:
            return getattr(type(self._owner), self._name)(self._owner, *arguments)
        finally:
            self._backend.warming_up = False
            translation.python_seconds += time.perf_counter() - jit.seconds_compiling - started

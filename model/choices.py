"""What a cab would do in each state of a test trial, found by asking a copy of it."""

import contextlib
import copy
import dis
import functools
import inspect
import io
import itertools
import random
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple, NoReturn

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents import STATES, Action, State
from ..agents.base.cab import BaseCab
from ..agents.mistakes import is_users
from ..agents.state import ACTIONS
from ..engine.compiler.objects import Transparent
from ..engine.compiler.sources import code_within
from ..engine.fingerprint import fingerprint
from ..engine.trials import Rates
from .unknowns import CannotAsk, EveryDraw, Unknown

_ONLY_IN_TRAINING = {"__init__", "prepare", "learn", "review", "explain"}
_PACKAGE = __name__.partition(".")[0]


class Choices(NamedTuple):
    """Each action that a cab may take; or, with None for that, why it cannot be known."""

    possible: NDArray[np.bool_] | None  # [ticks left, state, action]; one layer without a deadline
    why_unknown: str | None = None  # it follows "what it does depends on"


def ask_the_cab(cab: Any) -> Choices:
    """Its own `step` is run in each state, once for each way that its random draws can fall."""
    has_users_code = any(map(is_users, _methods(cab) + _methods(cab.learner)))
    try:
        if not has_users_code:
            return Choices(_Copy(cab).answers())
        with _unnoticed():
            return Choices(_ask_twice(cab))
    except CannotAsk as reason:
        return Choices(None, str(reason))
    except Exception as error:
        return Choices(None, f"something that fails when it is asked ({type(error).__name__}: {error})")


@contextlib.contextmanager
def _unnoticed() -> Iterator[None]:
    """What it prints is dropped, and the global generators are put back."""
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def _ask_twice(cab: Any) -> NDArray[np.bool_]:
    """The first round may fill in what it had not met. After that, asking must change nothing."""
    if any(map(_reaches_the_model, _methods(cab) + _methods(cab.learner))):
        raise CannotAsk("the running model")
    asked = _Copy(cab)
    first, before = asked.answers(), (random.getstate(), fingerprint(np.random.get_state()), asked.memory())
    second, after = asked.answers(), (random.getstate(), fingerprint(np.random.get_state()), asked.memory())
    if before[:2] != after[:2]:
        raise CannotAsk("random numbers that are not from self.random")
    if before != after or not np.array_equal(first, second):
        raise CannotAsk("what it remembers")
    return first


class _Asked(BaseCab):
    """Stands between a cab's class and the engine."""

    _state: State
    _taken: list[Action]
    training = False  # pyright: ignore[reportAssignmentType, reportIncompatibleMethodOverride]

    def __init_subclass__(cls) -> None:
        pass

    @property
    def _trip(self) -> NoReturn:  # pyright: ignore[reportIncompatibleVariableOverride]
        raise CannotAsk("where it is, or the time")

    _city = _streets = _trip  # pyright: ignore[reportAssignmentType]

    def sense(self) -> State:
        return self._state

    def act(self, action: Action) -> float:
        self._taken.append(ACTIONS[action])
        return Unknown("its reward")  # pyright: ignore[reportReturnType]

    def remember(self, state: State, action: Action, reward: float) -> None:
        pass


class _Remembered:
    """An attribute that changes during a test, and that has not been set in this tick."""

    def __init__(self, name: str, only_counts: bool) -> None:
        self._what, self._only_counts = f"what it remembers in .{name}", only_counts

    def __get__(self, *_: Any) -> Unknown:
        if self._only_counts:
            return Unknown(self._what)
        raise CannotAsk(self._what)


class _Copy:
    def __init__(self, cab: Any) -> None:
        self._draws = draws = EveryDraw()
        model = Unknown("the running model")
        vars(model).update(random=draws, settings=cab.model.settings, seed=cab.model.seed, training=False, built=False)
        uses = [_uses(each.__code__) for each in _methods(cab) + _methods(cab.learner) if _runs_in_tests(each)]
        self._changing = frozenset().union(*(assigned for assigned, _ in uses))
        read = self._changing & frozenset().union(*(read for _, read in uses))
        self._cab: Any = object.__new__(_with_memory_hidden((type(cab), _Asked), self._changing, read))
        memo = {id(part): part for part in (cab.rules, cab.rulebook, cab.planner, cab.q_table._rows)}
        memo |= {id(cab): self._cab, id(cab.model): model, id(cab.model.random): draws}
        memo |= dict.fromkeys(map(id, (cab._streets, cab._city, cab._trip)))
        memo |= {id(agent): model for agent in vars(cab).values() if isinstance(agent, mesa.Agent)}
        own = {name: value for name, value in vars(cab).items() if not isinstance(value, Transparent)}
        vars(self._cab).update(copy.deepcopy(own, memo))
        learner = self._cab.learner
        object.__setattr__(learner, "__class__", _with_memory_hidden((type(learner),), self._changing, read))
        learner.attach(self._cab, self._cab.q_table, Rates(gamma=cab.learner.gamma))
        vars(learner).update(draw_chance=draws.random, pick_one=draws.choice, draw_below=draws.randrange)
        self._attributes = vars(self._cab), vars(learner)

    def answers(self) -> NDArray[np.bool_]:
        table, own = self._cab.q_table, vars(self._cab)
        possible = np.zeros((table.layers, len(STATES), len(ACTIONS)), bool)
        for layer, cells in enumerate(possible):
            for state in STATES:
                own["_state"] = state.with_deadline(layer) if table.has_deadline else state
                for action in self._draws.outcomes(self._step):
                    cells[state.number, action] = True
        return possible

    def _step(self) -> Action:
        for name in self._changing:
            for attributes in self._attributes:
                attributes.pop(name, None)
        taken = self._attributes[0]["_taken"] = []
        self._cab.step()
        return taken[0] if taken else Action.NONE

    def memory(self) -> str:
        machinery = tuple(f"{_PACKAGE}.{folder}" for folder in ("engine", "model", "agents"))
        kept = [{name: each[name] for name in each.keys() - self._changing} for each in self._attributes]
        classes = [type(each).__bases__[0] for each in (self._cab, self._cab.learner)]
        return fingerprint([sorted(each.items()) for each in kept], classes, by_name=machinery)


@functools.lru_cache(32)
def _with_memory_hidden(bases: tuple[type, ...], changing: frozenset[str], read: frozenset[str]) -> type:
    plain = (name for name in changing if not inspect.isdatadescriptor(getattr(bases[0], name, None)))
    return type(bases[0].__name__, bases, {name: _Remembered(name, name not in read) for name in plain})


def _methods(instance: Any) -> list[Any]:
    """Of its class and its own, but for the verbs."""
    classes = [
        cls for cls in type(instance).__mro__ if not cls.__module__.startswith((f"{_PACKAGE}.agents.base", "mesa"))
    ]
    members = [member for holder in (instance, *classes) for member in vars(holder).values()]
    functions = (getattr(each, "fget", each) if isinstance(each, property) else each for each in members)
    return [each for each in functions if inspect.isfunction(each) or inspect.ismethod(each)]


def _runs_in_tests(function: Any) -> bool:
    return function.__name__ not in _ONLY_IN_TRAINING


@functools.lru_cache(256)
def _uses(code: CodeType) -> tuple[set[str], set[str]]:
    """The attributes that it assigns, and those that it reads other than for `+=` and the like."""
    steps = [step for inner in code_within(code) for step in dis.get_instructions(inner)]
    assigned = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    loads = (step for before, step in itertools.pairwise(steps) if before.opname != "COPY")
    return assigned, {step.argval for step in loads if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}


def _reaches_the_model(function: FunctionType) -> bool:
    return any(isinstance(getattr(each, "__self__", each), mesa.Model | mesa.Agent) for each in _named_by(function))


def _named_by(function: FunctionType) -> Iterator[Any]:
    if is_users(function) and _runs_in_tests(function):
        names = {name for code in code_within(function.__code__) for name in code.co_names}
        yield from (value for name, value in function.__globals__.items() if name in names)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not yet assigned
                yield cell.cell_contents

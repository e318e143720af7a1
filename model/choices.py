"""What a cab would do in each state of a test trial, found by asking a copy of it."""

import contextlib
import copy
import functools
import inspect
import io
import pickle
import random
import threading
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents import STATES, Action, State
from ..agents.base.cab import BaseCab
from ..agents.base.learner import BaseLearner
from ..agents.state import ACTIONS
from ..engine.compiler.objects import Transparent
from ..engine.compiler.sources import PACKAGE
from ..engine.fingerprint import fingerprint
from ..engine.trials import Rates
from .contents import put_back
from .memory import Memory
from .unknowns import CannotAsk, EveryDraw, Tally, Unknown, UnknownModel

_NOT_DATA = (type, ModuleType, property, staticmethod, classmethod, BaseCab, BaseLearner, Rates, Unknown)
_ONE_AT_A_TIME = threading.RLock()  # asking users' code swaps things that all threads share


class Choices(NamedTuple):
    """Each action that a cab may take; or, with None for that, why it cannot be known."""

    possible: NDArray[np.bool_] | None  # [ticks left, state, action]; one layer without a deadline
    why_unknown: str | None = None  # it follows "what it does depends on"


def ask_the_cab(cab: Any) -> Choices:
    """Its own `step` is run in each state, once for each way that its random draws can fall."""
    try:
        memory = Memory(cab)
        with _unnoticed(memory):
            return Choices(_ask(cab, memory))
    except CannotAsk as reason:
        return Choices(None, str(reason))
    except Exception as error:
        return Choices(None, f"something that fails when it is asked ({type(error).__name__}: {error})")


@contextlib.contextmanager
def _unnoticed(memory: Memory) -> Iterator[None]:
    """What it prints is dropped. The global generators, and the variables that it changes, are put back."""
    with contextlib.ExitStack() as stack:
        if memory.has_users_code or "print" in memory.read:
            stack.enter_context(_ONE_AT_A_TIME)
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.enter_context(put_back(memory.outer_slots(), memory.outer_values(only_read=False)))
        if any(isinstance(each, type) and issubclass(each, BaseCab) for each in memory.variables()):
            stack.enter_context(_verb_redirected("sense"))
            stack.enter_context(_verb_redirected("act"))
        yield


@contextlib.contextmanager
def _verb_redirected(name: str) -> Iterator[None]:
    """`Smartcab.act(self, ...)`, unlike `super().act(...)`, would pass `_Asked` by."""
    real = getattr(BaseCab, name)

    def verb(cab: BaseCab, *args: Any, **kwargs: Any) -> Any:
        return (getattr(_Asked, name) if isinstance(cab, _Asked) else real)(cab, *args, **kwargs)

    with _ONE_AT_A_TIME, put_back([(BaseCab, name)], []):
        setattr(BaseCab, name, verb)
        yield


def _ask(cab: Any, memory: Memory) -> NDArray[np.bool_]:
    if any(isinstance(getattr(each, "__self__", each), mesa.Model | mesa.Agent) for each in memory.variables()):
        raise CannotAsk("the running model")
    if memory.acts_outside_step:
        raise CannotAsk("a call of act from outside its step")
    if name := memory.shared_and_read():
        raise CannotAsk(f"what it remembers in {name}")
    asked = _Copy(cab, memory)
    generators, at_first = _global_generators(), asked.digest()
    answers = asked.answers(STATES)
    if generators != _global_generators():
        raise CannotAsk("random numbers that are not from self.random")
    filled = asked.digest()
    # The first round may fill in what it had not met. After that, neither asking nor its order may change anything.
    if memory.has_users_code or filled != at_first:
        again = asked.answers(STATES[::-1])
        if filled != asked.digest() or not np.array_equal(answers, again):
            raise CannotAsk("what it remembers")
    return answers


def _global_generators() -> tuple[Any, bytes]:
    return random.getstate(), pickle.dumps(np.random.get_state())


class _Acted(BaseException):
    """Ends a tick once the choice, its argument, is known."""


class _Asked(BaseCab):
    """Stands between a cab's class and the engine."""

    _state: State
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
        raise _Acted(ACTIONS[action])

    def remember(self, state: State, action: Action, reward: float) -> None:
        pass


class _Remembered:
    """An attribute that changes during a test, and that has not been set in this tick."""

    def __init__(self, name: str, only_counts: bool) -> None:
        self._what, self._only_counts = f"what it remembers in .{name}", only_counts

    def __get__(self, *_: Any) -> Tally:
        if self._only_counts:
            return Tally(self._what)
        raise CannotAsk(self._what)


class _Copy:
    def __init__(self, cab: Any, memory: Memory) -> None:
        self._draws = draws = EveryDraw()
        self._memory, self._changing, read = memory, memory.changing, memory.changing & memory.read
        known: dict[str, Any] = dict.fromkeys(memory.written - memory.read, Tally("the running model"))
        known.update(random=draws, settings=cab.model.settings, seed=cab.model.seed, training=False, built=False)
        model = UnknownModel(**known)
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

    def answers(self, states: Sequence[State]) -> NDArray[np.bool_]:
        table, own = self._cab.q_table, vars(self._cab)
        possible = np.zeros((table.layers, len(STATES), len(ACTIONS)), bool)
        for layer, cells in enumerate(possible):
            for state in states:
                own["_state"] = state.with_deadline(layer) if table.has_deadline else state
                for action in self._draws.outcomes(self._step):
                    cells[state.number, action] = True
        return possible

    def _step(self) -> Action:
        for name in self._changing:
            for attributes in self._attributes:
                attributes.pop(name, None)
        try:
            self._cab.step()
        except _Acted as acted:
            return acted.args[0]
        return Action.NONE

    def digest(self) -> str:
        """Of the data that the decision may read."""
        ignored = self._changing | {"_state", "rules", "planner"} | (self._memory.written - self._memory.read)
        values = [each[name] for each in self._attributes for name in sorted(each.keys() - ignored)]
        values += self._memory.outer_values(only_read=True)
        data = [each for each in values if not (isinstance(each, _NOT_DATA) or inspect.isroutine(each))]
        return fingerprint(data, by_name=(f"{PACKAGE}.engine", f"{PACKAGE}.model", f"{PACKAGE}.agents"))


@functools.lru_cache(32)
def _with_memory_hidden(bases: tuple[type, ...], changing: frozenset[str], read: frozenset[str]) -> type:
    plain = (name for name in changing if not inspect.isdatadescriptor(getattr(bases[0], name, None)))
    return type(bases[0].__name__, bases, {name: _Remembered(name, name not in read) for name in plain})

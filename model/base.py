"""What the city and the taxi share as Mesa models: a seed, fixed settings, and a backend."""

import secrets
from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn

import mesa
import numpy as np

from ..agents.base.learner import LEARNING_SETTINGS
from ..agents.tabulation import Ledger
from ..agents.usage import is_used
from ..engine import trials
from ..engine.compiler import Backend, Compilable, Obstacle
from ..engine.errors import SmartcabError
from ..engine.shared_random import SharedRandom
from ..engine.streams import new_stream
from . import mesa_internals
from .class_values import ClassValues
from .settings.declarations import SEEDS, LearningSettings

_AGENTS_OWN = {"q_table": "policy", "policy": "policy", "rulebook": "rules"}  # with the setting to pass


def choose_seed(rng: Any, run_seed: Any) -> Any:
    """One whole number that reproduces the run: from Mesa's `rng` or from `run_seed`, or else drawn."""
    if rng is None:
        return secrets.randbits(32) if run_seed is None else run_seed
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | list | tuple):
        rng = np.random.default_rng(rng).integers(2**32)
    seed = SEEDS.check("rng", rng)
    if run_seed not in (None, seed):
        raise SmartcabError(f"Give rng or run_seed, not both: they are {seed} and {run_seed}.")
    return seed


def engine_rng(seed: int) -> np.random.Generator:
    """Apart from `model.rng`, so that a user's own draws leave the world's as they were."""
    return np.random.default_rng([seed, 1])


class BaseModel(Compilable, mesa.Model):
    FIXED: ClassVar[dict[str, str]] = {"settings": "", "seed": "rng"}  # besides the settings; with the one to pass

    built = False
    _fixed: ClassVar[dict[str, str]] = {}
    _guarded: ClassVar[frozenset[str]] = frozenset()
    _agent: Any  # the one that learns
    _policy_given: Any = None

    def __init__(self, settings: LearningSettings, owners: tuple[type, ...]) -> None:
        self._clock = trials.Clock()
        self.seed: int = settings.run_seed  # pyright: ignore[reportAttributeAccessIssue]
        has_own_step = "step" in vars(self)
        super().__init__(rng=self.seed)
        self._usual_step = None if has_own_step else self.step  # Mesa's wrapper around the class's
        self.settings: Any = settings
        self.random = self.agents.random = SharedRandom(self.seed)
        self._engine_rng = engine_rng(self.seed)
        self._agents_made = 0
        self._backend = Backend(settings.backend, owners, self._take_less)
        self._ledger = Ledger()  # of the functions that only a new model can take up again

    def _new_rates(self) -> trials.Rates:
        return trials.Rates(stream=new_stream(self._engine_rng), **self.settings.rates)

    def _finish_building(self) -> None:
        self.built = True
        fixed = {name: name for name in self.settings.declared()} | self.FIXED
        for name in self.settings.declared().keys() - self.FIXED.keys():
            if not isinstance(getattr(type(self), name, None), property) and hasattr(self, name):
                self._refuse_to_change(name, name, getattr(self, name), getattr(self.settings, name))
        vars(self).update(_fixed=fixed, _guarded=frozenset(fixed | _AGENTS_OWN))
        for name in LEARNING_SETTINGS:
            member = getattr(type(self._agent), name, None)
            if name in vars(self._agent) or not (member is None or hasattr(member, "__get__")):  # a value, not code
                self._refuse_unread(self._agent, name, name)
        self._class_values = ClassValues(self._read_once())
        if not self._constructor_goes_on():
            self._insist_on_compiling()

    def _constructor_goes_on(self) -> bool:
        """Whether more may be set up before the first tick, which will then check the backend."""
        return False

    def _read_once(self) -> dict[type, Iterable[str]]:
        """By class, the names that count only while the model is being built."""
        agent = self._agent
        unset = [name for name in LEARNING_SETTINGS if not hasattr(agent, name)]
        return {type(self): (*self._fixed, "step"), type(agent): (*agent.PARTS, "rulebook", *unset)}

    def _code_holders(self) -> list[Any]:
        """The objects and classes that may have code of the user's."""
        return [self, self._agent, self._agent.learner]

    def _refuse_unread(self, holder: Any, name: str, setting: str) -> None:
        """An attribute that looks like a setting, and that only the user's own code could give a meaning."""
        if not is_used(name, holder, self._code_holders()):
            advice = f": pass {setting}=... to the model's constructor" if self._takes(setting) else ""
            raise SmartcabError(f"{type(holder).__name__}.{name} would have no effect, as nothing reads it{advice}.")

    def _takes(self, setting: str) -> bool:
        return setting == "policy" or setting in self.settings.declared()

    def __setattr__(self, name: str, value: Any) -> None:
        # One test alone for most names: Mesa assigns `steps` at each step.
        if name not in self._guarded or self._may_assign(name, value):
            super().__setattr__(name, value)

    def _may_assign(self, name: str, value: Any) -> bool:
        """Refuses a change. False if there is nothing to assign."""
        if name in self._fixed:
            held = getattr(self, name) if hasattr(self, name) else getattr(self.settings, name)
            self._refuse_to_change(name, self._fixed[name], value, held)
            return not isinstance(getattr(type(self), name, None), property)
        # A subclass may keep the policy that it was given, or another name for the agent's own part.
        if not (hasattr(self, name) or value is getattr(self._agent, name, None) or value is self._policy_given):
            self._refuse_unread(self, name, _AGENTS_OWN[name])
        return True

    def _refuse_to_change(self, name: str, setting: str, value: Any, held: Any) -> None:
        if not (
            value is held
            or (isinstance(value, str | int | float) and type(held) in (str, int, float, bool) and value == held)
        ):
            advice = f"pass {setting}=... to its constructor" if setting else "build another"
            raise SmartcabError(f"A model's {name} is fixed when it is built: {advice}.")

    def reset_rng(self, rng: Any = None) -> NoReturn:
        """Refused: the seed has already made the world."""
        raise SmartcabError("A model's random numbers are fixed by its seed: build another, with rng=...")

    def reset_randomizer(self, seed: Any = None) -> NoReturn:
        """Refused too."""
        self.reset_rng()

    @property
    def steps(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Mesa's count, which also moves on under `run_model()`."""
        return self._clock.steps

    @steps.setter
    def steps(self, steps: int) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._clock.steps = steps

    @property
    def running(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Set it to False to stop."""
        return self._clock.running

    @running.setter
    def running(self, running: bool) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._clock.running = bool(running)

    @property
    def in_python(self) -> list[str]:
        """The parts that cannot be compiled, and so run at Python's speed."""
        return list(self._obstacles())

    @property
    def why_in_python(self) -> list[str]:
        """A sentence for each of those, with the file and the line."""
        if why := self._backend.why_not_compiling:
            return [f"Everything runs in Python, because {why}."]
        verbs = {"dummies": "run", "lights": "run"}
        obstacles = self._obstacles().items()
        return [f"The {part} {verbs.get(part, 'runs')} in Python, because {why}." for part, why in obstacles]

    def _obstacles(self) -> dict[str, Obstacle | str]:
        raise NotImplementedError

    def _insist_on_compiling(self) -> None:
        if self.settings.backend == "compiled":
            for part, why in self._obstacles().items():
                raise SmartcabError(f'With backend="compiled" the {part} cannot run, because {why}.')

    def _take_less(self) -> bool:
        """For the backend: halve the ticks in hand, if there are several."""
        return False

    def release(self) -> None:
        """Free a model that will not be used again.

        It is full of cycles, so its log would wait for the garbage collector, which cannot see how large that is.
        """
        vars(self).clear()

    def register_agent(self, agent: Any) -> None:
        super().register_agent(agent)
        mesa_internals.forget_agent_ids(self)
        self._agents_made += 1
        agent.unique_id = self._agents_made

"""Every setting, with its default, range and help. Python, the command line and the page all read them here."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ...engine.errors import SmartcabError
from .checks import Choice, Flag, Kind, Number, Part, Parts, Whole, did_you_mean

MOST_TRIALS = 5_000_000
LONGEST_SIDE = 500
DEFAULT_TRAIN_TRIALS = 80_000  # enough to meet the rarest state a dozen times
AVERAGING = "1/n"

ORIGINAL_RULES = {  # the latest first
    "classic": "ClassicRules",
    "classic-2017-05": "ClassicMay2017Rules",
    "classic-2016": "Classic2016Rules",
}
RULES = Part({"us": "USRules", **ORIGINAL_RULES}, "RuleSet")
PLANNERS = Part({"lights": "LightsPlanner", "axis": "AxisPlanner"}, "Planner")
DRIVERS = {"random": "RandomDriver", "idle": "IdleDriver", "optimal": "OptimalDriver"}
LEARNERS = Part({"q": "QLearner", "tree": "TreeLearner", **DRIVERS}, "Learner")
SCHEDULES = Part(
    {name: name.upper().replace("-", "_") for name in ("constant", "linear", "power", "inverse-square", "exp", "cos")}
)
WITH_DECAY = ("linear", "power", "exp", "cos")
SENSES = ("waypoint", "light", "oncoming", "left", "right")
FEATURES = Parts({name: name for name in (*SENSES, "deadline")})
EXPLORATIONS = Choice(("least-tried", "random"))
BACKENDS = Choice(("auto", "python", "compiled"))
SEEDS = Whole(0, 2**63 - 1)
LEARNING_RATES = (
    *("explore", "epsilon", "epsilon_schedule", "epsilon_decay", "tolerance"),
    *("alpha", "alpha_schedule", "alpha_decay", "gamma", "initial_q"),
)

ORIGINAL_WORLD = {"rules": "classic", "planner": "axis"}
_ORIGINAL = {**ORIGINAL_WORLD, "explore": "random"}
PRESETS: dict[str, dict[str, Any]] = {
    "no-learning": {**_ORIGINAL, "learner": "random", "train_trials": 20, "test_trials": 10},
    "default-learning": {
        **_ORIGINAL,
        "epsilon_schedule": "linear",
        "epsilon_decay": 0.05,
        "alpha": 0.5,
        "tolerance": 0.05,
        "test_trials": 10,
    },
    "improved-learning": {
        **_ORIGINAL,
        "epsilon_schedule": "exp",
        "epsilon_decay": 0.001,
        "alpha": 0.001,
        "tolerance": 0.01,
        "test_trials": 100,
    },
}


def parse_grid(text: Any) -> dict[str, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", str(text))
    if not match:
        raise SmartcabError(f"grid must be WIDTHxHEIGHT, such as 8x6, not {text!r}.")
    return {"width": int(match[1]), "height": int(match[2])}


def setting(default: Any, kind: Kind, help: str, group: str) -> Any:
    return dataclasses.field(default=default, metadata={"kind": kind, "help": help, "group": group})


@dataclass(frozen=True)
class Declared:
    """A set of settings, checked as it is made."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]]
    _named = frozenset[str]()  # chosen, whatever their values

    @classmethod
    def of(cls, *, typed: Collection[str] | None = None, **given: Any) -> Self:
        """What is given wins over the preset, and that over the defaults. None counts as not given.

        A command says which were `typed`, as it passes on the rest from a saved run.
        """
        named = cls._named_in(given) if typed is None else typed
        given = {name: cls.parse(name, value) for name, value in given.items()}
        given = {name: value for name, value in given.items() if value is not None}
        settings = cls(**cls._recipe(given) | given)
        object.__setattr__(settings, "_named", frozenset(given.keys() & named))
        return settings

    @classmethod
    def _named_in(cls, given: dict[str, Any]) -> Collection[str]:
        """Of a program's keywords, those that are a choice even at their defaults."""
        return ()

    @classmethod
    def _recipe(cls, given: dict[str, Any]) -> dict[str, Any]:
        return dict(cls.presets.get(given.get("preset", ""), {}))

    @classmethod
    def declared(cls) -> dict[str, dataclasses.Field[Any]]:
        return {field.name: field for field in dataclasses.fields(cls)}

    @classmethod
    def stock_name(cls, name: str) -> str:
        """The first of a part's stock names."""
        return next(iter(cls.declared()[name].metadata["kind"].names))

    @classmethod
    def parse(cls, name: str, value: Any) -> Any:
        field = cls.__dataclass_fields__.get(name)
        if field is None or not field.metadata:
            raise SmartcabError(f"Unknown setting {name!r}.{did_you_mean(name, cls.declared())}")
        return None if value is None else field.metadata["kind"].check(name, value)

    def was_chosen(self, name: str) -> bool:
        """Whether it was asked for by name, or differs from what the preset, or the default, would have made it."""
        if name in self._named:
            return True
        others = {other: getattr(self, other) for other in {"preset", "learner"} & self.declared().keys() - {name}}
        usual = self._recipe({other: value for other, value in others.items() if value is not None})
        return getattr(self, name) != self.parse(name, usual.get(name, self.declared()[name].default))

    def __post_init__(self) -> None:
        for name, field in self.declared().items():
            value = self.parse(name, getattr(self, name))
            object.__setattr__(self, name, field.default if value is None else value)


@dataclass(frozen=True)
class LearningSettings(Declared):
    """What the city and the taxi share."""

    length_setting: ClassVar[str]

    run_seed: int | None = setting(None, SEEDS, "random seed (default: one is drawn, and recorded)", "run")
    explore: str = setting("least-tried", EXPLORATIONS, "which action an exploring learner takes", "learning")
    epsilon: float = setting(1.0, Number(), "chance of exploring, before its schedule scales it", "learning")
    epsilon_schedule: Any = setting(
        "linear", SCHEDULES, "how epsilon falls over trials t: 1, 1-at, a^t, 1/t^2, exp(-at), cos(at)", "learning"
    )
    epsilon_decay: float | None = setting(
        None, Number(0, 100), "the schedule's a (default: it reaches the tolerance as training ends)", "learning"
    )
    tolerance: float = setting(
        0.05, Number(exclusive=True), "epsilon below which training ends, if no length is given", "learning"
    )
    alpha: float | str = setting(
        AVERAGING, Number(word=AVERAGING), "step size; 1/n averages all tries of an action", "learning"
    )
    alpha_schedule: Any = setting("constant", SCHEDULES, "how alpha falls; 1/n then counts as 1", "learning")
    alpha_decay: float | None = setting(None, Number(0, 100), "as epsilon_decay, for alpha", "learning")
    gamma: float = setting(0.0, Number(), "weight of future reward", "learning")
    initial_q: float = setting(0.0, Number(-1e6, 1e6), "Q-value of an action not yet tried", "learning")
    backend: str = setting(
        "auto", BACKENDS, "auto compiles what it can; python is for debuggers; compiled refuses the rest", "run"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for rate in ("epsilon", "alpha"):
            if getattr(self, f"{rate}_decay") is not None and getattr(self, f"{rate}_schedule") not in WITH_DECAY:
                raise SmartcabError(f"{rate}_decay has an effect only when {rate}_schedule is {', '.join(WITH_DECAY)}.")

    def idle(self, learns: bool = True, has_policy: bool = False) -> dict[str, str]:
        """The settings that would have no effect, each with the reason."""
        reasons = dict.fromkeys(() if learns else LEARNING_RATES, "when the learner is a driver, which does not learn")
        if has_policy:
            reasons["initial_q"] = "on a saved policy, which brings its own Q-values"
        fitted = any(
            getattr(self, f"{rate}_schedule") in WITH_DECAY and getattr(self, f"{rate}_decay") is None
            for rate in ("epsilon", "alpha")
        )
        if getattr(self, self.length_setting) is not None and not fitted:
            reasons.setdefault("tolerance", f"once {self.length_setting} and the schedules are settled")
        return reasons

    def refuse_idle(self, learns: bool = True, has_policy: bool = False) -> None:
        for name, reason in self.idle(learns, has_policy).items():
            if self.was_chosen(name):
                raise SmartcabError(f"{name} has no effect {reason}.")

    @property
    def rates(self) -> dict[str, Any]:
        """What a learner is told, besides each trial's epsilon and alpha."""
        averaging = self.alpha == AVERAGING and self.alpha_schedule == "constant"
        return {"gamma": self.gamma, "averaging": averaging, "least_tried": self.explore == "least-tried"}


@dataclass(frozen=True)
class Settings(LearningSettings):
    presets: ClassVar = PRESETS
    length_setting: ClassVar = "train_trials"

    preset: str | None = setting(None, Choice(PRESETS), "a published recipe; other settings override it", "run")
    train_trials: int | None = setting(
        None,
        Whole(0, MOST_TRIALS),
        f"training trials (default: until epsilon is below the tolerance; {DEFAULT_TRAIN_TRIALS:,} with no decay set)",
        "learning",
    )
    test_trials: int = setting(1000, Whole(0, MOST_TRIALS), "trials that the grades come from", "run")

    width: int = setting(8, Whole(2, LONGEST_SIDE), "intersections from west to east", "world")
    height: int = setting(6, Whole(2, LONGEST_SIDE), "intersections from north to south", "world")
    num_dummies: int = setting(100, Whole(0, 4 * LONGEST_SIDE**2), "other cars; at most 4 an intersection", "world")
    rules: Any = setting("us", RULES, "right of way and rewards", "world")
    dummy_rules: Any = setting(None, RULES, "rules of the other cars (default: the cab's)", "world")
    planner: Any = setting("lights", PLANNERS, "gives the cab its waypoint", "world")
    enforce_deadline: bool = setting(True, Flag(), "end a trip at its deadline, and penalise time", "world")
    cab_class: Any = setting("stock", Part({"stock": "Smartcab"}, "Smartcab"), "the cab's class", "world")
    dummy_class: Any = setting("stock", Part({"stock": "DummyCar"}, "DummyCar"), "the other cars' class", "world")
    light_class: Any = setting("stock", Part({"stock": "TrafficLight"}, "TrafficLight"), "the lights' class", "world")

    learner: Any = setting("q", LEARNERS, "how the Q-table is filled", "learning")
    features: tuple[Any, ...] = setting(SENSES, FEATURES, "what the Q-table tells apart, joined by commas", "learning")

    tick_history: int = setting(
        100_000, Whole(1, 100_000_000), "latest ticks that the DataCollector keeps, when stepped", "python"
    )

    @classmethod
    def _recipe(cls, given: dict[str, Any]) -> dict[str, Any]:
        recipe = super()._recipe(given)
        if given.get("learner") == "tree":
            # A tree needs few trials, but in each of them as much variety as it can get.
            recipe |= {"explore": "least-tried", "alpha": AVERAGING}
            if not given.keys() & {"epsilon_schedule", "epsilon_decay"}:
                recipe |= {"epsilon_schedule": "constant", "train_trials": 200, "epsilon_decay": None}
        schedule = given.get("epsilon_schedule", recipe.get("epsilon_schedule"))
        if recipe.get("epsilon_decay") and schedule != recipe["epsilon_schedule"]:
            del recipe["epsilon_decay"]  # it means something else in another schedule
            if schedule in WITH_DECAY and not given.keys() & {"epsilon_decay", "train_trials"}:
                raise SmartcabError(
                    f"The preset's decay does not fit the {schedule} schedule: set train_trials or epsilon_decay."
                )
        return recipe

    @classmethod
    def _named_in(cls, given: dict[str, Any]) -> Collection[str]:
        """The parts that a cab's class can overrule. Not `features`, which a model fills in from its policy."""
        if given.keys() >= {"rules", "planner", "cab_class", "dummy_class", "light_class"}:
            return ()  # a whole world is being passed on, defaults and all
        # In a test, the stock learner only stands for acting on the Q-table.
        return ("rules", "planner") if given.get("train_trials") == 0 else ("rules", "planner", "learner")

    @property
    def world(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in WORLD_SETTINGS}


WORLD_SETTINGS = tuple(name for name, field in Settings.declared().items() if field.metadata["group"] == "world")

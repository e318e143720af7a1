"""The methods that a subclass is meant to write, and the names that people give them by mistake."""

import difflib
import inspect
from collections.abc import Sequence
from typing import Any

from .cab import Smartcab
from .dummy import DummyCar
from .learners import Learner
from .learning.drivers import Driver
from .lights import TrafficLight
from .mistakes import is_users, mistake_in
from .planners import Planner
from .rules import RuleSet
from .taxi import Taxi
from .usage import is_used

_LEARN = "update update_q update_q_table update_q_value update_table q_update train observe"
_CHOOSE = "choose choose_action select_action get_action pick_action decide act epsilon_greedy"
_START = "reset begin_trial start_trip start_episode begin_episode"
_STEP = {"step": "tick update move advance", "start_trial": _START}

# Hooks of other classes. They are written beside the right hook, and not in its place.
_CALLED_ELSEWHERE = ("advance", "start_trial")

# By class: each method, with its usual other names. A misspelling is found too.
HOOKS: dict[type, dict[str, str]] = {
    Driver: {"drive": f"{_CHOOSE} action policy"},
    Learner: {
        "learn": _LEARN,
        "choose": _CHOOSE,
        "start_trial": _START,
        "review": "end_trial end_episode",
        "prepare": "",
        "explain": "",
    },
    Smartcab: {"learn": _LEARN, "choose_action": _CHOOSE, "sense": "build_state get_state", "advance": "", **_STEP},
    DummyCar: {"may_go": "can_go should_go can_move", "choose_intent": "choose_action choose_direction", **_STEP},
    TrafficLight: {"should_switch": "should_change must_switch", **_STEP},
    Taxi: {"step": "advance start_trial learn choose_action"},
    RuleSet: {"judge": "is_legal verdict outcome", "reward": "get_reward base_reward", "time_penalty": ""},
    Planner: {"waypoint": "next_waypoint get_waypoint plan route", "prepare": ""},
}


def check_hooks(cls: type, others: Sequence[Any], table: dict[type, dict[str, str]] = HOOKS) -> None:
    """Refuse a method that takes the wrong arguments, or that nothing would call for want of the right name.

    The `others` are the classes and objects whose code might call it.
    """
    methods = {
        name: each for ancestor in reversed(cls.__mro__) for name, each in vars(ancestor).items() if is_users(each)
    }
    bases = [base for base in table if issubclass(cls, base)]
    known = {hook for base in bases for hook in table[base]}
    for base in bases:
        for name, method in methods.items():
            if name in table[base]:
                _check_arguments(inspect.getattr_static(cls, name), getattr(base, name))
            elif not (name in known or name.startswith("_") or _is_stock(cls, name)):
                hooks = {h: names for h, names in table[base].items() if h not in methods or name in _CALLED_ELSEWHERE}
                if (meant := _hook_meant(method, name, base, hooks)) and not is_used(name, cls, others):
                    raise mistake_in(
                        getattr(method, "__func__", method),
                        f"would never be called. Did you mean {meant}? If not, start its name with _",
                    )


def _is_stock(cls: type, name: str) -> bool:
    """Whether it overrides a member of the library's. Mesa's agents have an `advance`, but only the cab's is called."""
    members = [vars(ancestor)[name] for ancestor in cls.__mro__ if name in vars(ancestor)]
    return name not in _CALLED_ELSEWHERE and not all(map(is_users, members))


def _check_arguments(method: Any, original: Any) -> None:
    wanted = list(inspect.signature(original).parameters)
    try:
        if inspect.isfunction(method):
            keywords = {"last": None} if wanted[-1] == "last" else {}
            inspect.signature(method, follow_wrapped=False).bind(*wanted[: len(wanted) - len(keywords)], **keywords)
    except TypeError:
        raise mistake_in(method, f"must take ({', '.join(wanted)})") from None


def _hook_meant(method: Any, name: str, base: type, hooks: dict[str, str]) -> str | None:
    usual = [hook for hook, names in hooks.items() if name.lower() in names.split()]
    alike = [hook for hook in hooks if _takes_about_as_many(method, getattr(base, hook))]
    return next(iter(usual or difflib.get_close_matches(name.lower(), alike, n=1, cutoff=0.8)), None)


def _takes_about_as_many(method: Any, hook: Any) -> bool:
    """A misspelt hook may also be one argument out. But `learned()` is no slip for `learn(state, ...)`."""
    own = inspect.signature(getattr(method, "__func__", method)).parameters.values()
    if any(each.kind is each.VAR_POSITIONAL for each in own):
        return True
    taken, wanted = len(own) - (not isinstance(method, staticmethod)), len(inspect.signature(hook).parameters) - 1
    return abs(taken - wanted) <= 1 and (taken > 0 or wanted == 0)

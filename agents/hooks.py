"""The methods that a subclass is meant to write, and the names that people give them by mistake."""

import difflib
import inspect
from typing import Any

from ..engine.compiler.sources import code_within
from .cab import Smartcab
from .dummy import DummyCar
from .learners import Learner
from .learning.drivers import Driver
from .lights import TrafficLight
from .mistakes import is_users, mistake_in
from .planners import Planner
from .rules import RuleSet

_LEARN = "update update_q update_q_table update_q_value update_table q_update train observe"
_CHOOSE = "choose choose_action select_action get_action pick_action decide act policy epsilon_greedy"
_STEP = {"step": "tick update move", "start_trial": "reset begin_trial"}

# By class: each method, with its usual other names. A misspelling is found too.
HOOKS: dict[type, dict[str, str]] = {
    Driver: {"drive": f"{_CHOOSE} action"},
    Learner: {"learn": _LEARN, "choose": _CHOOSE, "review": "end_trial end_episode", "prepare": "", "explain": ""},
    Smartcab: {"learn": _LEARN, "choose_action": _CHOOSE, "sense": "build_state get_state", "advance": "", **_STEP},
    DummyCar: {"may_go": "can_go should_go can_move", "choose_intent": "choose_action choose_direction", **_STEP},
    TrafficLight: {"should_switch": "should_change must_switch", **_STEP},
    RuleSet: {"judge": "is_legal verdict outcome", "reward": "get_reward base_reward", "time_penalty": ""},
    Planner: {"waypoint": "next_waypoint get_waypoint plan route", "prepare": ""},
}


def check_hooks(cls: type) -> None:
    """Refuse a method that takes the wrong arguments, or that nothing would call for want of the right name."""
    methods = {
        name: each for ancestor in reversed(cls.__mro__) for name, each in vars(ancestor).items() if is_users(each)
    }
    if not methods:
        return
    named = {name for each in methods.values() for code in code_within(_code_of(each)) for name in code.co_names}
    for base, hooks in HOOKS.items():
        if not issubclass(cls, base):
            continue
        for name, method in methods.items():
            if name in hooks:
                _check_arguments(inspect.getattr_static(cls, name), getattr(base, name))
            elif (
                name not in named
                and not name.startswith("_")
                and not any(hasattr(b, name) for b in HOOKS if issubclass(cls, b))
            ):
                _check_name(method, name, {hook: others for hook, others in hooks.items() if hook not in methods})


def _code_of(method: Any) -> Any:
    return inspect.unwrap(getattr(method, "__func__", method)).__code__


def _check_arguments(method: Any, original: Any) -> None:
    wanted = list(inspect.signature(original).parameters)
    try:
        if inspect.isfunction(method):
            keywords = {"last": None} if wanted[-1] == "last" else {}
            inspect.signature(method, follow_wrapped=False).bind(*wanted[: len(wanted) - len(keywords)], **keywords)
    except TypeError:
        raise mistake_in(method, f"must take ({', '.join(wanted)})") from None


def _check_name(method: Any, name: str, unwritten: dict[str, str]) -> None:
    meant = [hook for hook, others in unwritten.items() if name.lower() in others.split()]
    for hook in meant or difflib.get_close_matches(name.lower(), unwritten, n=1, cutoff=0.8):
        raise mistake_in(
            getattr(method, "__func__", method),
            f"would never be called. Did you mean {hook}? If not, start its name with _",
        )

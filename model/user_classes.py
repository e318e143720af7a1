"""Building a user's agents and parts, and refusing the slips that would otherwise go unseen."""

import copy
import inspect
from typing import TYPE_CHECKING, Any

from ..agents import Learner, QTable, Smartcab
from ..agents.base.learner import RATES, BaseLearner
from ..agents.hooks import check_hooks
from ..agents.mistakes import is_users, mistake_in
from ..engine.errors import SmartcabError
from .settings.declarations import Settings
from .tables import rulebook_of

if TYPE_CHECKING:
    from .city import CityModel


def create_agents(cls: Any, model: "CityModel", count: int) -> list[Any]:
    """Of a subclass of one of the city's agents."""
    if hasattr(cls, "__dataclass_fields__") and (cls.__hash__ is not object.__hash__ or _is_generated(cls.__init__)):
        raise mistake_in(cls, "cannot be a @dataclass: Mesa builds an agent from its model, and tells agents apart")
    cls.check_readouts()  # again, for what has been assigned to the class since it was written
    try:
        inspect.signature(cls.__init__).bind(None, model)
    except TypeError:
        raise mistake_in(cls.__init__, "must take (self, model), and no other argument without a default") from None
    agents = [cls(model) for _ in range(count)]
    if not all("_city" in vars(agent) for agent in agents):
        raise mistake_in(cls.__init__, "must call super().__init__(model)")
    return agents


def _is_generated(function: Any) -> bool:
    return function.__code__.co_filename == "<string>" and "__create_fn__" in function.__code__.co_qualname


def check_methods(model: "CityModel", dummy_class: type) -> None:
    """Together, since one class may call another's."""
    cab = model.cab
    classes = [*map(type, (model._streets.lights[0], cab, cab.rules, cab.planner, cab.learner)), dummy_class]
    for cls in classes:
        check_hooks(cls, [model, *classes])
    check_hooks(type(model), classes, model._hooks())


def adopt_parts(model: "CityModel", policy: QTable | None) -> None:
    """Give the cab a learner of its own, and check its parts against the settings."""
    cab, settings = model.cab, model.settings
    for name in ("rules", "planner", "learner"):
        own, given = getattr(cab, name), model.cab_parts[name]
        same = (
            rulebook_of(own).agrees_with(rulebook_of(given))
            if name == "rules" and own is not given
            else type(own) is type(given)
        )
        if not same and settings.was_chosen(name):
            raise mistake_in(type(cab), f"has its own {name}, so the {name} setting would have no effect")
    if hasattr(type(cab), "rulebook"):
        raise mistake_in(type(cab), "cannot have its own rulebook, which is made from its rules: give it those")
    if cab.q_table is not model.cab_parts["q_table"]:
        if settings.was_chosen("features") and cab.q_table.features != model.cab_parts["q_table"].features:
            raise mistake_in(type(cab), "has its own q_table, so the features setting would have no effect")
        cab.q_table = copy.deepcopy(cab.q_table)
    if cab.q_table.has_deadline and cab.q_table.layers <= model._streets.longest_deadline:
        raise SmartcabError("The cab's Q-table has no rows for this city's longest deadline.")
    _check_learner(cab.learner, settings, policy)
    from_settings = cab.learner is model.cab_parts["learner"]
    cab.learner = _fresh_copy(cab.learner)
    if from_settings:
        model.cab_parts["learner"] = cab.learner


def _check_learner(learner: Learner, settings: Settings, policy: QTable | None) -> None:
    cls = type(learner)
    for rate, method in zip(RATES, ("choose", "learn", "learn"), strict=True):
        if getattr(cls, rate) is not getattr(BaseLearner, rate) and not is_users(getattr(cls, method)):
            raise mistake_in(cls, f"cannot have its own {rate}: use the {rate} setting")
    settings.refuse_idle(learns=learner.learns, has_policy=policy is not None)


def _fresh_copy(learner: Learner) -> Learner:
    """One object may be given to many models, and none may see what it kept in another."""
    try:
        fresh = copy.deepcopy(learner, {id(each): each for each in learner.attachments()})
    except (TypeError, copy.Error) as error:
        raise mistake_in(
            type(learner), f"cannot be copied for each model ({error}): set that up in prepare()"
        ) from None
    if learner.attachments() and learner.random is learner.cab.random:
        del fresh.random
    return fresh


def check_dummy_rules(model: "CityModel") -> None:
    if (rules := model._tables._dummy_rules) is not None:
        check_hooks(type(rules), model._code_holders())
    ignored = model.dummies and not any(dummy.rules is model.dummy_rulebook for dummy in model._dummies)
    if ignored and model.settings.was_chosen("dummy_rules"):
        raise mistake_in(type(model._dummies[0]), "has its own rules, so the dummy_rules setting would have no effect")


def check_driver(cab: Smartcab, policy: QTable | None) -> None:
    """A driver makes its own Q-table, so the only policy that it can be given is that one."""
    if policy is not None and not cab.learner.learns and (cab.q_table.by_state()[0][0] != policy.by_state()[0]).any():
        raise SmartcabError(f"{type(cab.learner).__name__} does not act on a policy: drop the policy, or that learner.")

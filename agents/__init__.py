"""The three agents, and the parts that make up a cab: rules, planner, learner and Q-table."""

from .cab import Smartcab
from .drivers import Driver, IdleDriver, OptimalDriver, RandomDriver
from .dummy import DummyCar
from .learners import Learner, QLearner
from .lights import TrafficLight
from .planners import AxisPlanner, LightsPlanner, Planner
from .q_table import QTable
from .rules import ClassicRules, RuleSet, USRules
from .state import MOVES, STATES, Action, Heading, Light, Outcome, State
from .tree import TreeLearner
from .wiring import stock  # noqa: F401  (it notes the stock methods, before anyone can patch them)

__all__ = [
    "MOVES",
    "STATES",
    "Action",
    "AxisPlanner",
    "ClassicRules",
    "Driver",
    "DummyCar",
    "Heading",
    "IdleDriver",
    "Learner",
    "Light",
    "LightsPlanner",
    "OptimalDriver",
    "Outcome",
    "Planner",
    "QLearner",
    "QTable",
    "RandomDriver",
    "RuleSet",
    "Smartcab",
    "State",
    "TrafficLight",
    "TreeLearner",
    "USRules",
]

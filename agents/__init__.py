"""The three agents, and the parts that make up a cab: rules, planner, learner and Q-table."""

from .base import state_codes  # noqa: F401  (it tells the compiler about State)
from .cab import Smartcab
from .dummy import DummyCar
from .learners import Learner, QLearner
from .learning.drivers import Driver, IdleDriver, OptimalDriver, RandomDriver
from .learning.q_table import QTable
from .learning.tree import TreeLearner
from .lights import TrafficLight
from .planners import AxisPlanner, LightsPlanner, Planner
from .rules import Classic2016Rules, ClassicMay2017Rules, ClassicRules, RuleSet, USRules
from .state import MOVES, STATES, Action, Heading, Light, Outcome, State
from .taxi import Taxi

__all__ = [
    "MOVES",
    "STATES",
    "Action",
    "AxisPlanner",
    "Classic2016Rules",
    "ClassicMay2017Rules",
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
    "Taxi",
    "TrafficLight",
    "TreeLearner",
    "USRules",
]

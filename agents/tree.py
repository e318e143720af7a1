from .learners import QLearner


class TreeLearner(QLearner):
    pass

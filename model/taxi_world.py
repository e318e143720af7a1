"""Gymnasium's Taxi: its map, its table of transitions, and the exact judgement of a policy."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..engine import decisions
from ..engine.errors import SmartcabError

ACTION_NAMES = ("south", "north", "east", "west", "pick up", "drop off")
STANDS = "RGYB"
ABOARD = len(STANDS)  # as the passenger's place
SIDE = 5
STATE_SHAPE = (SIDE, SIDE, ABOARD + 1, len(STANDS))
STATE_COUNT = int(np.prod(STATE_SHAPE))
BRANCHES = 3  # in the rain a move goes ahead, or slips to either side


class TaxiState(NamedTuple):
    row: int
    column: int
    passenger: int  # a stand, or ABOARD
    destination: int

    @classmethod
    def of(cls, number: int) -> "TaxiState":
        if number not in range(STATE_COUNT):
            raise SmartcabError(f"A state of the taxi is a number from 0 to {STATE_COUNT - 1}, not {number!r}.")
        return cls(*map(int, np.unravel_index(number, STATE_SHAPE)))

    @property
    def number(self) -> int:
        return int(np.ravel_multi_index(self, STATE_SHAPE))


def layer(passenger: int, destination: int) -> NDArray[np.int64]:
    """The states with this passenger and destination, row by row."""
    return np.arange(STATE_COUNT).reshape(STATE_SHAPE)[:, :, passenger, destination].ravel()


class Move(NamedTuple):
    state: int
    action: int
    reward: float
    target: int
    delivered: bool


class Judgement(NamedTuple):
    """By start. A trip that has not delivered ends at Gymnasium's limit of 200 steps."""

    starts: NDArray[np.int64]
    solved: NDArray[np.bool_]
    optimal: NDArray[np.bool_]
    returns: NDArray[np.float64]
    lengths: NDArray[np.float64]

    @property
    def merit(self) -> NDArray[np.int64]:
        """0 if it may never deliver, 1 if it delivers, 2 if it does so optimally."""
        return self.solved.astype(int) + self.optimal

    def summary(self) -> dict[str, Any]:
        return {
            "solved_starts": int(self.solved.sum()),
            "optimal_starts": int(self.optimal.sum()),
            "mean_return": float(self.returns.mean()),
            "mean_length": float(self.lengths.mean()),
        }


class TaxiWorld:
    def __init__(self, rainy: bool) -> None:
        made: Any = gymnasium.make("Taxi-v4", is_rainy=rainy)
        env = made.unwrapped
        self.rainy = rainy
        self.horizon: int = made.spec.max_episode_steps
        self.map = [row.tobytes().decode() for row in env.desc]
        # The squares that have a wall on their east side.
        self.walls = [
            (row, column) for row, column in np.ndindex(SIDE, SIDE - 1) if self.map[1 + row][2 + 2 * column] == "|"
        ]
        self.stands: list[tuple[int, int]] = env.locs
        self.starts = np.flatnonzero(env.initial_state_distrib)
        self.transitions = decisions.empty_transitions(STATE_COUNT, len(ACTION_NAMES), BRANCHES if rainy else 1)
        for state, action in np.ndindex(STATE_COUNT, len(ACTION_NAMES)):
            for branch, outcome in enumerate(env.P[state][action]):
                for column, value in zip(self.transitions, outcome, strict=True):
                    column[state, action, branch] = value
        for table in (self.starts, *self.transitions):
            table.flags.writeable = False  # every model shares them

    def optimal_q(self, gamma: float = 1) -> NDArray[np.float64]:
        return decisions.optimal_q(self.transitions, gamma)

    @cached_property
    def optimum(self) -> Judgement:
        return self._judge(self.optimal_q(), -np.inf)

    def judge(self, q_values: NDArray[np.float64]) -> Judgement:
        """The greedy policy, from every start. Of tied actions it takes the first, as `argmax` does."""
        return self._judge(q_values, self.optimum.returns)

    def _judge(self, q_values: NDArray[np.float64], best_returns: Any) -> Judgement:
        prospects = decisions.follow(self.transitions, q_values.argmax(axis=1), self.horizon)
        returns, lengths, solved = (column[self.starts] for column in prospects)
        return Judgement(self.starts, solved, solved & (returns >= best_returns - 1e-9), returns, lengths)  # pyright: ignore

    def trip(self, q_values: NDArray[np.float64], state: int, rng: np.random.Generator) -> Iterator[Move]:
        """The greedy policy's moves, until it delivers, or is seen to loop, or reaches the limit."""
        table, seen = self.transitions, set()
        for _ in range(self.horizon):
            seen.add(state)
            action = int(q_values[state].argmax())
            branch = state, action, rng.choice(table.chances.shape[2], p=table.chances[state, action])
            move = Move(state, action, table.rewards.item(branch), table.targets.item(branch), table.ends.item(branch))
            yield move
            state = move.target
            if move.delivered or (state in seen and not self.rainy):
                return


@cache
def taxi_world(rainy: bool = False) -> TaxiWorld:
    return TaxiWorld(rainy)

"""An episode in a world that is given as a table of transitions, as the taxi's is."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .decisions import Transitions
from .jit import entry
from .streams import Stream, below, fraction, new_stream
from .structs import Struct, array

BRANCH = np.dtype([("chance", "f8"), ("reward", "f8"), ("ends", "?")], align=True)
EPISODE = np.dtype([("reward", "f8"), ("steps", "i4"), ("delivered", "?")], align=True)


class Episode(Struct):
    branches: NDArray[Any] = array(BRANCH, None, None, None, rolled_back=False)  # [branch, state, action]
    targets: NDArray[np.uint32] = array(np.uint32, None, None, None, rolled_back=False)  # the same: the next state
    starts: NDArray[np.int64] = array(np.int64, rolled_back=False)
    log: NDArray[Any] = array(EPISODE, rolled_back=False)
    stream: Stream
    step_limit: int
    state: int
    steps: int
    total_reward: float
    delivered: bool
    # The latest step.
    origin: int
    action: int
    reward: float


def new_episode(
    world: Transitions, starts: NDArray[np.int64], episodes: int, step_limit: int, rng: np.random.Generator
) -> Episode:
    chances, targets, rewards, ends = (np.moveaxis(column, 2, 0) for column in world)
    branches = np.zeros(chances.shape, BRANCH)
    branches["chance"], branches["reward"], branches["ends"] = chances, rewards, ends
    return Episode(
        branches=branches,
        targets=targets.astype(np.uint32, order="C"),
        starts=starts.copy(),
        log=np.zeros(episodes, EPISODE),
        stream=new_stream(rng),
        step_limit=step_limit,
    )


@entry
def start_episode(episode: Episode) -> None:
    episode.state = int(episode.starts[below(episode.stream, len(episode.starts))])
    episode.steps, episode.total_reward, episode.delivered = 0, 0.0, False


@entry
def act(episode: Episode, action: int) -> float:
    """Draw what the action leads to, go there, and return the reward."""
    state, last = episode.state, len(episode.branches) - 1
    branch, target = episode.branches[0, state, action], int(episode.targets[0, state][action])
    if last:
        luck, place = fraction(episode.stream), 0
        while place < last and luck >= branch["chance"]:
            luck -= branch["chance"]
            place += 1
            branch, target = episode.branches[place, state, action], int(episode.targets[place, state, action])
    reward, ends = float(branch["reward"]), bool(branch["ends"])
    episode.origin, episode.action, episode.reward = state, action, reward
    episode.state, episode.delivered = target, ends
    episode.steps += 1
    episode.total_reward += reward
    return reward


@entry
def log_episode(episode: Episode, number: int) -> None:
    row = episode.log[number]
    row["reward"], row["steps"], row["delivered"] = episode.total_reward, episode.steps, episode.delivered

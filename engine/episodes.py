"""An episode in a world that is given as a table of transitions, as the taxi's is."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .decisions import Transitions
from .jit import entry
from .streams import Stream, below, fraction, new_stream
from .structs import Struct, array

BRANCH = np.dtype([("chance", "f8"), ("reward", "f8"), ("target", "u4"), ("ends", "?")], align=True)
EPISODE = np.dtype([("reward", "f8"), ("steps", "i4"), ("delivered", "?")], align=True)


class Episode(Struct):
    branches: NDArray[Any] = array(BRANCH, None, None, None, rolled_back=False)  # [branch, state, action]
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
    branches = np.zeros(world.chances.shape, BRANCH)
    for name, column in zip(("chance", "target", "reward", "ends"), world, strict=True):
        branches[name] = column
    return Episode(
        branches=np.ascontiguousarray(np.moveaxis(branches, 2, 0)),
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
    branch = episode.branches[0, state, action]
    if last:
        luck, place = fraction(episode.stream), 0
        while place < last and luck >= branch["chance"]:
            luck -= branch["chance"]
            place += 1
            branch = episode.branches[place, state, action]
    target, reward, ends = int(branch["target"]), float(branch["reward"]), bool(branch["ends"])
    episode.origin, episode.action, episode.reward = state, action, reward
    episode.state, episode.delivered = target, ends
    episode.steps += 1
    episode.total_reward += reward
    return reward


@entry
def log_episode(episode: Episode, number: int) -> None:
    row = episode.log[number]
    row["reward"], row["steps"], row["delivered"] = episode.total_reward, episode.steps, episode.delivered

"""The taxi's episodes: the city's Q-learning on a table of transitions, with Dyna-Q's replays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .decisions import Transitions
from .dice import Dice, below, fraction
from .jit import entry, inline
from .learning import END, Learning, choose, count_try, outlook, update

ACTIONS = 6

EPISODE = np.dtype(
    [("epsilon", "f8"), ("alpha", "f8"), ("reward", "f8"), ("steps", "i4"), ("delivered", "?")], align=True
)
PROGRESS = np.dtype(
    [
        ("step_limit", "i8"),
        ("replays", "i8"),
        ("finished", "i8"),
        ("steps", "i8"),
        ("remembered", "i8"),
        ("state", "i8"),  # END between episodes
        # The latest step.
        ("origin", "i8"),
        ("action", "i8"),
        ("target", "i8"),
        ("reward", "f8"),
    ]
)


class Course(NamedTuple):
    log: Any  # an EPISODE for each; epsilon and alpha are filled in beforehand
    progress: Any  # one PROGRESS
    starts: NDArray[np.int64]
    dice: Dice
    memory: Transitions  # what has happened, with counts for chances
    pairs: NDArray[np.int64]  # each state * ACTIONS + action that is in the memory


@inline
def _draw_branch(world: Transitions, dice: Dice, state: int, action: int) -> int:
    branch, last = 0, world.targets.shape[2] - 1
    luck = fraction(dice) if last else 0.0
    while branch < last and luck >= world.chances[state, action, branch]:
        luck -= world.chances[state, action, branch]
        branch += 1
    return branch


@inline
def _remember(course: Course, state: int, action: int, target: int, reward: float, ends: bool) -> None:
    memory, progress = course.memory, course.progress[0]
    if not memory.chances[state, action, 0]:
        course.pairs[progress.remembered] = state * ACTIONS + action
        progress.remembered += 1
    slot, last = 0, memory.chances.shape[2] - 1
    while slot < last and memory.chances[state, action, slot] and memory.targets[state, action, slot] != target:
        slot += 1
    memory.chances[state, action, slot] += 1
    memory.targets[state, action, slot] = target
    memory.rewards[state, action, slot] = reward
    memory.ends[state, action, slot] = ends


@inline
def _replay(course: Course, learning: Learning) -> None:
    """Set one remembered action's value to the mean, over what it has led to, of reward + gamma * max Q'."""
    memory = course.memory
    state, action = divmod(course.pairs[below(learning.dice, course.progress[0].remembered)], ACTIONS)
    total = count = 0.0
    for slot in range(memory.chances.shape[2]):
        times = memory.chances[state, action, slot]
        if times:
            following = END if memory.ends[state, action, slot] else memory.targets[state, action, slot]
            total += times * (memory.rewards[state, action, slot] + outlook(learning, following, ACTIONS))
            count += times
    learning.estimates[state, action] = total / count


@inline
def _run_episode(course: Course, world: Transitions, learning: Learning, most_steps: int, replays: int) -> int:
    progress, dials = course.progress[0], learning.dials[0]
    episode = course.log[progress.finished]
    if progress.state == END:
        progress.state = course.starts[below(course.dice, len(course.starts))]
        dials.epsilon, dials.alpha, dials.step_total = episode.epsilon, episode.alpha, 0.0
    allowed = min(most_steps, progress.step_limit - episode.steps)
    state = target = progress.state
    action, reward, total, steps, delivered = 0, 0.0, episode.reward, 0, False
    while steps < allowed and not delivered:
        state = target & 0xFFFF  # so the compiler knows that it is not negative
        action = choose(learning, state, ACTIONS)
        branch = _draw_branch(world, course.dice, state, action)
        target, reward = world.targets[state, action, branch] & 0xFFFF, world.rewards[state, action, branch]
        delivered = world.ends[state, action, branch]
        count_try(learning, state, action)
        update(learning, state, action, reward, END if delivered else target, ACTIONS)
        if replays:
            _remember(course, state, action, target, reward, delivered)
            for _ in range(replays):
                _replay(course, learning)
        total += reward
        steps += 1
    progress.origin, progress.action, progress.target, progress.reward = state, action, target, reward
    progress.state = target
    progress.steps += steps
    episode.steps += steps
    episode.reward, episode.delivered = total, delivered
    if delivered or episode.steps >= progress.step_limit:
        if dials.averaging:
            episode.alpha = dials.step_total / episode.steps
        progress.state = END
        progress.finished += 1
    return steps


@entry
def run(course: Course, world: Transitions, learning: Learning, until_episode: int, most_steps: int) -> None:
    """Step until `until_episode` episodes are finished. It may stop sooner, in mid-episode, and be called again."""
    # Knowing the tables' widths, the compiler can drop the multiplications from every step's indexing.
    assert learning.values.shape[1] == world.targets.shape[1] == ACTIONS
    while most_steps > 0 and course.progress[0].finished < until_episode:
        if world.targets.shape[2] == 1 and not course.progress[0].replays:
            most_steps -= _run_episode(course, world, learning, most_steps, 0)  # compiled apart, and leaner
        else:
            most_steps -= _run_episode(course, world, learning, most_steps, course.progress[0].replays)

"""Dyna-Q: Q-learning that also replays what it remembers."""

from typing import Any

import numpy as np

from ...engine.compiler import Compilable
from ...engine.decisions import Transitions
from ..learners import QLearner


class Memory(Compilable):
    """What each action has led to in each state, and how often. It adds to the `transitions` that it is given."""

    def __init__(self, transitions: Transitions) -> None:
        self._times, self._next_states, self._rewards, self._ends = transitions
        known = np.argwhere(self._times[:, :, 0])
        self._pairs = np.zeros((self._times[:, :, 0].size, 2), np.int64)
        self._pairs[: len(known)] = known
        self._count = np.array([len(known)], np.int64)

    def __len__(self) -> int:
        return self._count.item(0)

    def __getitem__(self, place: int) -> tuple[int, int]:
        """A state and an action, in the order in which they were first tried."""
        return self._pairs.item(place, 0), self._pairs.item(place, 1)

    def add(self, state: int, action: int, reward: float, next_state: int | None) -> None:
        times, ends = self._times[state, action], next_state is None
        reached = state if next_state is None else next_state
        if not times[0]:
            self._pairs[len(self), 0], self._pairs[len(self), 1] = state, action
            self._count[0] += 1
        for slot in range(len(times)):
            ended = self._ends.item(state, action, slot)
            same = ended == ends and (ends or self._next_states[state, action, slot] == reached)
            if same or not times[slot]:
                times[slot] += 1
                self._next_states[state, action, slot], self._ends[state, action, slot] = reached, ends
                self._rewards[state, action, slot] = reward
                return

    def slots(self) -> range:
        return range(len(self._times[0, 0]))

    def outcome(self, state: int, action: int, slot: int) -> tuple[float, float, int, bool]:
        """How often it happened, its reward, the next state, and whether it ended the episode."""
        return (
            self._times.item(state, action, slot),
            self._rewards.item(state, action, slot),
            self._next_states.item(state, action, slot),
            self._ends.item(state, action, slot),
        )


class DynaQLearner(QLearner):
    """After each step it takes `replays` remembered actions, and sets each to the mean of what it has led to."""

    def __init__(self, memory: Memory, replays: int) -> None:
        self.memory, self.replays = memory, replays

    def learn(self, state: Any, action: Any, reward: float, next_state: Any) -> None:
        super().learn(state, action, reward, next_state)
        self.memory.add(state, action, reward, next_state)
        for _ in range(self.replays):
            old_state, old_action = self.memory[self.draw_below(len(self.memory))]
            self.q_table[old_state, old_action] = self.expected_return(old_state, old_action)

    def expected_return(self, state: int, action: int) -> float:
        total = count = 0.0
        for slot in self.memory.slots():
            times, reward, next_state, ends = self.memory.outcome(state, action, slot)
            if times:
                future = 0.0 if ends else max(self.q_table[next_state])
                total += times * (reward + self.gamma * future)
                count += times
        return total / count

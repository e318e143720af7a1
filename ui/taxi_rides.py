"""The taxi's rides, and their moments and moves as plain data for the browser to draw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis.text import taxi_words, words
from ..model import TaxiModel
from ..model.taxi_world import ABOARD, ACTION_NAMES, SIDE, Move, TaxiState, TaxiWorld, layer, taxi_world
from .q_updates import QUpdate, no_update
from .rides import Ride, View, sentence, value_bars

ANGLES = {"east": 0, "south": 90, "west": 180, "north": 270}
STEP_REWARD = -1

_DIRECTIONS = {(0, 1): "east", (1, 0): "south", (0, -1): "west", (-1, 0): "north"}


class Step(NamedTuple):
    """A step of training, with what is needed to show it."""

    move: Move
    explored: bool
    episode: int
    ends_episode: bool
    before: NDArray[np.float64]  # the Q-table


class TaxiTraining(Ride):
    """The training itself, step by step."""

    def __init__(self, model: TaxiModel) -> None:
        super().__init__()
        self._model = model
        self._ahead: Step | None = None
        self.now = self.next_trip()

    def next_trip(self) -> View:
        # The model draws an episode's start with its first step, so that step is made now and shown next.
        step = self._ahead = self._step()
        return moment(self._model.world, step.before, step.move.state, self._phase(step))

    def move(self) -> tuple[View, View]:
        step, self._ahead = self._ahead or self._step(), None
        model, move = self._model, step.move
        update = QUpdate(
            ACTION_NAMES[move.action],
            old=step.before.item(move.state, move.action),
            new=model.policy.values.item(move.state, move.action),
            reward=move.reward,
            best_next=0.0 if move.delivered else step.before[move.target].max(),
            alpha=model.taxi.learner.alpha,
            gamma=model.settings.gamma,
        )
        replays = model.settings.replays
        otherwise = f"the update, then {words.count(replays, 'replay')}" if replays else "the learner's own rule"
        ending = "Delivered." if move.delivered else "Not delivered: the episode is given up."
        after = moment(model.world, model.policy.values, move.target, self._phase(step), move)
        if step.ends_episode:
            after |= {"over": True, "words": ending, "values": None}
        return describe_move(move, "explored" if step.explored else "chose") | {"update": update.view(otherwise)}, after

    def _step(self) -> Step:
        model = self._model
        done, before = model.episodes_done, model.policy.values.copy()
        move, explored = model.move()
        return Step(move, explored, done + 1, model.episodes_done > done, before)

    def _phase(self, step: Step) -> str:
        return f"Episode {step.episode:,} of {self._model.total_episodes:,}"


class TaxiTestDrive(Ride):
    """Greedy trips, from a picked start or from random ones. A trip that loops is left to go round."""

    def __init__(self, model: TaxiModel, phase: str, picked: int | None = None) -> None:
        super().__init__()
        self._world, self._values, self._phase, self.picked = model.world, model.policy.values.copy(), phase, picked
        self._rng = model.rng  # not the training's stream
        self.now = self.next_trip()

    def next_trip(self) -> View:
        self._start = int(self._rng.choice(self._world.starts)) if self.picked is None else self.picked
        self._trip, self._seen, self._steps = self._moves_from(self._start), {self._start}, 0
        return self._moment(self._start)

    def move(self) -> tuple[View, View]:
        move = next(self._trip)
        self._steps += 1
        after = self._moment(move.target, move)
        if move.delivered:
            after |= {"over": True, "words": f"Delivered in {words.count(self._steps, 'step')}.", "values": None}
        elif move.target in self._seen and (loop := trap_around(self._world, self._values, move.target)):
            after["scene"]["loop"] = sorted({TaxiState.of(state)[:2] for state in loop})
            after["warning"] = "It loops, and will never deliver."
            after["scene"]["label"] = after["scene"]["label"] or {"text": "loops", "tone": "bad"}
        self._seen.add(move.target)
        return describe_move(move, "chose") | {"update": no_update("Nothing is learned in a test drive.")}, after

    def _moves_from(self, state: int) -> Iterator[Move]:
        while True:
            for move in self._world.trip(self._values, state, self._rng):
                state = move.target
                yield move

    def _moment(self, state: int, move: Move | None = None) -> View:
        view = moment(self._world, self._values, state, self._phase, move)
        view["scene"]["start"] = TaxiState.of(self._start)[:2]
        return view | {"start": self._start}


def trap_around(world: TaxiWorld, values: NDArray[np.float64], state: int) -> set[int]:
    """The states that the greedy policy can reach from this one, if it delivers from none. Otherwise none."""
    table, reached, waiting = world.transitions, {state}, [state]
    while waiting:
        here = waiting.pop()
        choice = here, values[here].argmax()
        possible = table.chances[choice] > 0
        if table.ends[choice][possible].any():
            return set()
        fresh = set(table.targets[choice][possible].tolist()) - reached
        reached |= fresh
        waiting += fresh
    return reached


def moment(world: TaxiWorld, values: NDArray[np.float64], number: int, phase: str, move: Move | None = None) -> View:
    """The taxi in this state, which `move` led to."""
    state = TaxiState.of(number)
    # Once the passenger is delivered, no square has a choice to show, so the last ones stay.
    passenger = ABOARD if move and move.delivered else state.passenger
    scene = {
        "squares": _squares(values[layer(passenger, state.destination)]),
        "taxi": state[:2],
        "passenger": None if state.passenger == ABOARD else world.stands[state.passenger],
        "destination": world.stands[state.destination],
        "label": move and _label(move),
    }
    return {
        "scene": scene,
        "phase": phase,
        "over": False,
        "words": sentence(taxi_words.describe_state(number)),
        "values": value_bars(ACTION_NAMES, values[number]),
        "remark": f"state {number}",
    }


def describe_move(move: Move, how: str) -> View:
    """What it did, where, and what that earned."""
    name, slip = ACTION_NAMES[move.action], _slip(move)
    if move.delivered:
        verdict, tone = "delivered", "good"
    elif move.reward < STEP_REWARD:
        verdict, tone = "not allowed here", "bad"
    else:
        verdict, tone = slip, "poor"
    return {
        "words": sentence(taxi_words.describe_state(move.state)),
        "deed": f"It {how} {name}",
        "verdict": verdict,
        "tone": tone,
        "reward": f"reward {move.reward:+g}",
    }


def _slip(move: Move) -> str | None:
    if move.target == taxi_world(rainy=False).transitions.targets[move.state, move.action, 0]:
        return None
    before, after = TaxiState.of(move.state), TaxiState.of(move.target)
    direction = _DIRECTIONS.get((after.row - before.row, after.column - before.column))
    return f"slipped {direction} in the rain" if direction else "slipped in the rain, against a wall"


def _label(move: Move) -> View | None:
    if move.reward != STEP_REWARD:
        return {"text": f"{move.reward:+g}", "tone": "good" if move.reward > 0 else "bad"}
    return {"text": "slipped", "tone": "poor"} if _slip(move) else None


def _squares(values: NDArray[np.float64]) -> list[View]:
    best = values.max(axis=1)
    shades = (best - best.min()) / (np.ptp(best) or 1)
    squares = []
    for place, row, shade in zip(np.ndindex(SIDE, SIDE), values, shades.tolist(), strict=True):
        action = ACTION_NAMES[row.argmax()] if np.ptp(row) else ""
        value = f"{row.max():z.1f}"
        squares.append({"at": place, "action": action, "angle": ANGLES.get(action), "value": value, "shade": shade})
    return squares

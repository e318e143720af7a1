"""The taxi in text: its map, a state, a trip."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ...model.taxi_world import ABOARD, ACTION_NAMES, STANDS, Judgement, Move, TaxiState, TaxiWorld
from ..files.taxi_runs import TaxiRun
from .words import count, duration

MAP_KEY = "T is the empty taxi, and @ the taxi with its passenger."


def describe_state(number: int) -> str:
    """Where the taxi and its passenger are, and where they are bound."""
    row, column, passenger, destination = TaxiState.of(number)
    where = "aboard" if passenger == ABOARD else f"at {STANDS[passenger]}"
    return f"taxi at row {row}, column {column}; passenger {where}, bound for {STANDS[destination]}"


def draw_map(world: TaxiWorld, marks: dict[tuple[int, int], str]) -> list[str]:
    """The map's lines, with a character at each marked (row, column)."""
    lines = [list(line) for line in world.map]
    for (row, column), mark in marks.items():
        lines[1 + row][1 + 2 * column] = mark
    return ["".join(line) for line in lines]


def draw_state(world: TaxiWorld, number: int) -> list[str]:
    """The map's lines, with the taxi on it."""
    state = TaxiState.of(number)
    return draw_map(world, {state[:2]: "@" if state.passenger == ABOARD else "T"})


def side_by_side(pictures: list[list[str]], across: int = 6) -> str:
    """Pictures of equal height, in rows of `across`."""
    shelves = [pictures[start : start + across] for start in range(0, len(pictures), across)]
    rows = [
        "\n".join("".join(f"{part:<13}" for part in line).rstrip() for line in zip(*shelf, strict=True))
        for shelf in shelves
    ]
    return "\n\n".join(rows)


def tell_trip(world: TaxiWorld, trip: Iterable[Move]) -> str:
    """A strip of maps, each with the action taken there."""
    moves = list(trip)
    strip = [[*draw_state(world, move.state), f"{ACTION_NAMES[move.action]} {move.reward:+g}"] for move in moves]
    if moves[-1].delivered:
        ending = f"Delivered in {len(moves)} steps, for a return of {sum(move.reward for move in moves):g}."
    else:
        ending = (
            f"Not delivered in {len(moves)} steps."
            if world.rainy
            else "It has been here before, and will loop for ever."
        )
    return f"State {moves[0].state}: {describe_state(moves[0].state)}\n{side_by_side(strip)}\n{ending}"


def failing_starts(judgement: Judgement) -> dict[tuple[int, int], list[TaxiState]]:
    """By passenger and destination."""
    failing: dict[tuple[int, int], list[TaxiState]] = {}
    for state in map(TaxiState.of, judgement.starts[~judgement.solved].tolist()):
        failing.setdefault(state[2:], []).append(state)
    return dict(sorted(failing.items()))


def show_failing_starts(world: TaxiWorld, judgement: Judgement) -> str:
    """A map for each trip, with an x at each start that may never deliver."""
    return side_by_side(
        [
            [f"{STANDS[passenger]} to {STANDS[destination]}", *draw_map(world, {state[:2]: "x" for state in states})]
            for (passenger, destination), states in failing_starts(judgement).items()
        ]
    )


def explain_state(world: TaxiWorld, q_values: NDArray[np.float64], gamma: float, number: int) -> str:
    """A state's learned and exact Q-values, and where each action leads."""
    exact, table = world.optimal_q(gamma)[number], world.transitions
    lines = [f"State {number}: {describe_state(number)}", *draw_state(world, number), MAP_KEY, ""]
    lines.append(
        f"  {'action':<9} {'learned Q':>11} {'exact Q':>11}   leads to (at gamma {gamma:g}; > marks its choice)"
    )
    for action, name in enumerate(ACTION_NAMES):
        branches = zip(*(column[number, action] for column in table), strict=True)
        outcomes = [
            f"{'' if chance == 1 else f'{chance:.0%}: '}{target}, reward {reward:+g}{', delivered' if ends else ''}"
            for chance, target, reward, ends in branches
            if chance
        ]
        mark = ">" if action == q_values[number].argmax() else " "
        lines.append(
            f"{mark} {name:<9} {q_values[number, action]:>11.7f} {exact[action]:>11.7f}   {'; '.join(outcomes)}"
        )
    return "\n".join(lines)


def describe_judgement(world: TaxiWorld, summary: dict[str, float]) -> dict[str, str]:
    """The judgement beside the optimum, by label."""
    best, starts = world.optimum.summary(), len(world.starts)
    return {
        "Starts": f"{summary['solved_starts']} of {starts} deliver, {summary['optimal_starts']} of them optimally",
        "Mean return": f"{summary['mean_return']:.4g}  (the optimum: {best['mean_return']:.4g})",
        "Mean length": f"{summary['mean_length']:.4g}  (the optimum: {best['mean_length']:.4g})",
    }


def describe_taxi(run: TaxiRun) -> dict[str, str]:
    """A run's results, by label."""
    summary = run.summary
    lines = {"World": f"Gymnasium's Taxi, {'rainy' if run.world.rainy else 'dry'}"}
    if summary.get("episodes"):
        work = f"{count(summary['episodes'], 'episode')}, {summary['steps']:,} steps in {duration(summary['seconds'])}"
        lines["Trained"] = work if run.complete else f"{work}; the run was cut short"
    lines |= describe_judgement(run.world, summary)
    if run.seed is not None:
        lines["Seed"] = str(run.seed)
    return lines

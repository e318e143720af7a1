"""The taxi's starts: a small map for each passenger and destination, coloured by the exact judgement."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ..analysis.text import taxi_words
from ..model.taxi_world import STANDS, TaxiState, TaxiWorld
from .policy_squares import PITCH
from .rides import View, sentence

ACROSS, MAP_PITCH = 6, 64
NEARLY = 0.5  # of return: less than a step costs, so only the rain can make so small a difference

TRIPS = list(itertools.permutations(range(len(STANDS)), 2))
KINDS = {"optimal": "optimal", "near": "within half a step", "suboptimal": "longer", "unsafe": "may never deliver"}


def layout(world: TaxiWorld) -> View:
    """Where each start's square is."""
    corners = {trip: (MAP_PITCH * (place % ACROSS), MAP_PITCH * (place // ACROSS)) for place, trip in enumerate(TRIPS)}
    labels = [
        {"x": x + 25, "y": y - 3, "text": f"{STANDS[passenger]} to {STANDS[destination]}", "style": ""}
        for (passenger, destination), (x, y) in corners.items()
    ]
    squares = []
    for number in world.starts.tolist():
        state = TaxiState.of(number)
        x, y = corners[state.passenger, state.destination]
        place = {"x": x + PITCH * state.column, "y": y + PITCH * state.row}
        squares.append({"id": number, **place, "words": sentence(taxi_words.describe_state(number))})
    return {"box": "-1 -11 372 126", "labels": labels, "squares": squares}


def view(world: TaxiWorld, values: NDArray[np.float64]) -> View:
    """Each start's colour, and the counts."""
    judgement = world.judge(values)
    near = world.optimum.returns - judgement.returns < NEARLY
    kinds = np.select([~judgement.solved, judgement.optimal, near], ["unsafe", "optimal", "near"], "suboptimal")
    results = taxi_words.describe_judgement(world, judgement.summary())
    return {
        "headline": results["Starts"],
        "kinds": kinds.tolist(),
        "glyphs": np.where(judgement.solved, "", "\N{MULTIPLICATION SIGN}").tolist(),
        "meanings": KINDS,
        "legend": [
            {"kind": kind, "words": f"{np.count_nonzero(kinds == kind)} {label}"}
            for kind, label in KINDS.items()
            if world.rainy or kind != "near"
        ],
        "notes": [f"Mean return {results['Mean return']}"],
    }

"""A city as text or as an image."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..agents import STATES, Heading
from ..analysis.text.words import describe_state
from ..engine import codes, traffic, trips
from ..engine.traffic import City
from ..engine.trips import Cab

LARGEST_BLOCK, LARGEST_SIDE = 64, 2000  # pixels
_VERGE, _ROAD, _CAR, _CAB, _RED, _GREEN = "#e4ecdf", "#5c6672", "#e9f1f9", "#ffcf1f", "#ff5a48", "#3ee08f"


def render(mode: str | None, city: City, cab: Cab) -> Any:
    return None if mode is None else as_text(city, cab) if mode == "ansi" else as_image(city, cab)


def as_text(city: City, cab: Cab) -> str:
    trip: Any = cab.trip[0]
    cars = np.bincount(codes.junction_of(city.spots), minlength=len(city.words))  # pyright: ignore
    cells = []
    for junction, count in enumerate(cars):
        here = ">v<^"[codes.heading_of(trip["spot"])] if junction == codes.junction_of(trip["spot"]) else " "
        road = "-" if traffic.is_green(city, junction, Heading.EAST) else "|"
        cells.append(f"{here}{road}{min(count, 9) or '.'}{'*' if junction == trip['destination'] else ' '}")
    rows = [" ".join(row) for row in np.reshape(cells, (trip["height"], trip["width"]))]
    key = "> the cab   * its destination   | - the open road   1-9 other cars"
    state = f"{describe_state(STATES[trips.sense(city, cab)])}; {trips.ticks_left(cab)} ticks left"
    return "\n".join([*rows, key, state, ""])


def as_image(city: City, cab: Cab) -> np.ndarray:
    trip: Any = cab.trip[0]
    width, height = int(trip["width"]), int(trip["height"])
    block = min(LARGEST_BLOCK, LARGEST_SIDE // max(width, height))
    image = Image.new("RGB", (width * block, height * block), _VERGE)
    pen = ImageDraw.Draw(image)

    def box(junction: int, heading: int, ahead: tuple[float, float], aside: tuple[float, float], colour: str) -> None:
        """In blocks from the intersection's middle: along the heading, and to its right."""
        y, x = divmod(int(junction), width)
        east, south = codes.STEP_EAST[heading], codes.STEP_SOUTH[heading]
        corners = [
            (x + 0.5 + a * east - b * south, y + 0.5 + a * south + b * east) for a, b in zip(ahead, aside, strict=True)
        ]
        low, high = np.sort(corners, axis=0) * block
        pen.rectangle((*low, *high), colour)

    for junction, heading in np.ndindex(len(city.words), len(Heading)):
        box(junction, heading, (-0.5, 0), (-0.19, 0.19), _ROAD)
        box(
            junction,
            heading,
            (-0.23, -0.2),
            (0.02, 0.19),
            _GREEN if traffic.is_green(city, junction, heading) else _RED,
        )
    for junction, heading in np.ndindex(len(city.words), len(Heading)):
        queue = traffic.queue_length(city, junction, heading)
        for place in range(queue):
            room = 0.25 / max(queue, 2)
            box(junction, heading, (-0.25 - room * place, -0.25 - room * (place + 0.7)), (0.05, 0.15), _CAR)
    box(trip["destination"], 0, (-0.14, 0.14), (-0.14, 0.14), _CAB)
    box(trip["destination"], 0, (-0.09, 0.09), (-0.09, 0.09), "black")
    box(codes.junction_of(trip["spot"]), codes.heading_of(trip["spot"]), (-0.2, 0.02), (0.03, 0.17), _CAB)
    return np.array(image)

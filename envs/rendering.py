"""A city as text or as an image."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..agents import Heading
from ..analysis.text.words import describe_state
from ..engine import codes
from ..model.scenes import Scene

LARGEST_BLOCK, LARGEST_SIDE = 64, 2000  # pixels
_VERGE, _ROAD, _CAR, _CAB, _RED, _GREEN = "#e4ecdf", "#5c6672", "#e9f1f9", "#ffcf1f", "#ff5a48", "#3ee08f"


def render(mode: str | None, scene: Scene) -> Any:
    return None if mode is None else as_text(scene) if mode == "ansi" else as_image(scene)


def as_text(scene: Scene) -> str:
    cells = []
    for junction, count in enumerate(scene.queues().sum(axis=1)):
        here = ">v<^"[scene.heading] if junction == scene.cab else " "
        road = "-" if scene.is_green(junction, Heading.EAST) else "|"
        cells.append(f"{here}{road}{min(count, 9) or '.'}{'*' if junction == scene.destination else ' '}")
    rows = [" ".join(row) for row in np.reshape(cells, (scene.height, scene.width))]
    key = "> the cab   * its destination   | - the open road   1-9 other cars"
    return "\n".join([*rows, key, f"{describe_state(scene.state)}; {scene.ticks_left} ticks left", ""])


def as_image(scene: Scene) -> np.ndarray:
    width, height, queues = scene.width, scene.height, scene.queues()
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

    for junction, heading in np.ndindex(queues.shape):
        box(junction, heading, (-0.5, 0), (-0.19, 0.19), _ROAD)
        box(junction, heading, (-0.23, -0.2), (0.02, 0.19), _GREEN if scene.is_green(junction, heading) else _RED)
    for (junction, heading), queue in np.ndenumerate(queues):
        for place in range(queue):
            room = 0.25 / max(queue, 2)
            box(junction, heading, (-0.25 - room * place, -0.25 - room * (place + 0.7)), (0.05, 0.15), _CAR)
    box(scene.destination, 0, (-0.14, 0.14), (-0.14, 0.14), _CAB)
    box(scene.destination, 0, (-0.09, 0.09), (-0.09, 0.09), "black")
    box(scene.cab, scene.heading, (-0.2, 0.02), (0.03, 0.17), _CAB)
    return np.array(image)

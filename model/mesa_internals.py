"""Every use of a private part of Mesa. Each is covered by a test on Mesa 3.3 and 3.5."""

from collections.abc import Callable
from typing import Any

import mesa
from mesa.discrete_space import Cell, OrthogonalVonNeumannGrid

KEEPS_TIME = hasattr(mesa.Model, "schedule_event")  # from Mesa 3.5 on


def has_events(model: mesa.Model) -> bool:
    """Whether the user has scheduled any. Mesa 3.5 runs `step` as one more; Mesa 3.3 has none."""
    return len(vars(model).get("_event_list", ())) > 1


def pass_time(model: Any, steps: int) -> None:
    """Move Mesa 3.5's time on, for steps that were run without `step()`."""
    model.time += steps
    for next_step in model._event_list.peek_ahead(1):
        next_step.time += steps


def forget_agent_ids(model: mesa.Model) -> None:
    """Mesa 3.3 counts ids in a class-level dict, which would keep every model alive for good."""
    getattr(mesa.Agent, "_ids", {}).pop(model, None)


def keep_agents_in(grid: OrthogonalVonNeumannGrid, list_for: Callable[[Cell], Any]) -> None:
    """Give each cell another list for its agents, none of them empty."""
    for cell in grid:
        cell._agents = list_for(cell)
        cell.empty = False  # pyright: ignore[reportAttributeAccessIssue]
    vars(grid).pop("all_cells", None)  # cached with the lists that were just replaced


def set_collected_steps(collector: Any, count: int) -> None:
    """Mesa 3.5's `batch_run` reads which steps have rows."""
    collector._collection_steps = range(1, count + 1)

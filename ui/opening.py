"""What each new tab starts with. `smartcab serve` sets it."""

from dataclasses import dataclass, field
from typing import Any

from ..analysis import Run


@dataclass(frozen=True)
class Opening:
    settings: dict[str, Any] = field(default_factory=dict)
    run: Run | None = None


current = Opening()

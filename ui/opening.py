"""What each new browser tab starts with. `smartcab serve` sets it."""

from dataclasses import dataclass, field
from typing import Any

from ..analysis import Run
from ..analysis.files.taxi_runs import TaxiRun
from .user_code import UserCode


@dataclass(frozen=True)
class Opening:
    """The command line's settings and saved run."""

    settings: dict[str, Any] = field(default_factory=dict)
    run: Run | TaxiRun | None = None
    code: UserCode | None = None  # the user's files as they were when the server started, and worked

    @property
    def tab(self) -> str:
        """The tab that they are for."""
        return tab_for(self.run)

    def of_tab(self, name: str) -> "Opening":
        """The other tab takes only the seed."""
        return self if name == self.tab else Opening({"run_seed": self.settings.get("run_seed")})


def tab_for(run: Run | TaxiRun | None) -> str:
    """The name of the tab that shows this run."""
    return "taxi" if isinstance(run, TaxiRun) else "city"


current = Opening()

"""The other cars."""

from .base.dummy import BaseDummy
from .state import State


class DummyCar(BaseDummy):
    """Follows its `intent` when its `rules` allow, then draws a new one. It does not see the cab.

    In the state that `sense()` gives it, the waypoint is its intent.
    """

    def step(self) -> None:
        if self.may_go(self.sense()):
            self.go(next_intent=self.choose_intent())

    def may_go(self, state: State) -> bool:
        """Whether to follow its intent now."""
        return self.rules.allows_waypoint(state)

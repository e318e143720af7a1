"""The other cars."""

from .state import Outcome, State
from .wiring.cars import WiredDummy


class DummyCar(WiredDummy):
    """Follows its `intent` when its `rules` allow, then draws a new one. It does not see the cab.

    In the state that `sense()` gives it, the waypoint is its intent.
    """

    def step(self) -> None:
        if self.may_go(self.sense()):
            self.go(next_intent=self.choose_intent())

    def may_go(self, state: State) -> bool:
        return self.rules.judge(state, state.waypoint) is Outcome.OK

"""The traffic lights."""

from .wiring.signals import WiredLight


class TrafficLight(WiredLight):
    """One to an intersection, open north-south or east-west. It switches every `period` ticks.

    It can see its `queue(heading)` of dummy cars, and knows whether it `is_green(heading)`.
    """

    def step(self) -> None:
        if self.should_switch():
            self.switch()

    def should_switch(self) -> bool:
        return self.count_down()

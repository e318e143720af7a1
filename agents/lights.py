"""The traffic lights."""

from .base.light import BaseLight


class TrafficLight(BaseLight):
    """One to an intersection, open north-south or east-west. It switches every `period` ticks.

    It can see its `queue(heading)` of dummy cars, and knows whether it `is_green(heading)`.
    """

    def step(self) -> None:
        if self.should_switch():
            self.switch()

    def should_switch(self) -> bool:
        """Asked once in each tick."""
        return self.count_down()

"""Where everything stands, for drawing."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..agents import STATES, Heading, State
from ..engine import codes, trips
from ..engine.traffic import City
from ..engine.trips import Trip


class Scene(NamedTuple):
    """A junction is an intersection's number: y * width + x."""

    width: int
    height: int
    cars: NDArray[np.int64]  # for each dummy: its junction, heading and intent
    north_south_open: NDArray[np.bool_]  # by junction
    cab: int  # its junction
    heading: Heading
    state: State  # what the cab is judged by, whatever its own `sense` makes of it
    destination: int
    ticks_left: int

    @classmethod
    def of(cls, city: City, trip: Trip) -> Self:
        spots: Any = city.spots.astype(np.int64)
        return cls(
            width=city.width,
            height=city.height,
            cars=np.column_stack([codes.junction_of(spots), codes.heading_of(spots), codes.intent_of(spots)]),
            north_south_open=city.words >= codes.NORTH_SOUTH_OPEN,
            cab=codes.junction_of(trip.spot),
            heading=Heading(codes.heading_of(trip.spot)),
            state=STATES[trips.sense(city, trip)],
            destination=trip.destination,
            ticks_left=trips.ticks_left(trip),
        )

    def is_green(self, junction: int, heading: int) -> bool:
        return bool(self.north_south_open[junction]) == (heading in (Heading.NORTH, Heading.SOUTH))

    def queues(self) -> NDArray[np.int64]:
        """How many dummies stand there, by [junction, heading]."""
        queues = np.zeros((self.width * self.height, len(Heading)), np.int64)
        np.add.at(queues, (self.cars[:, 0], self.cars[:, 1]), 1)
        return queues

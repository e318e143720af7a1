"""The taxi's tab."""

from ..model import SmartcabError
from ..model.taxi_world import SIDE, STANDS, taxi_world
from . import charts, start_squares
from .questions import Reply
from .rides import Ride, View
from .tab import TEST_DRIVE, TRAINING, Tab
from .taxi_rides import TaxiTestDrive, TaxiTraining
from .taxi_run import LiveTaxiRun


class TaxiTab(Tab):
    """Adds the map of every start, and a test drive from any of them."""

    run_class = LiveTaxiRun
    file_stem, usual_amount = "taxi", 10

    def on_pick(self, state: int | None) -> Reply:
        """Drive from this start, again and again, or else from random ones."""
        if state is not None and state not in self.shown.model.world.starts.tolist():
            raise SmartcabError(f"{state!r} is not one of the taxi's starts.")
        self.rides[TEST_DRIVE] = self._test_drive(state)
        return self.on_watch(TEST_DRIVE)

    def new_ride(self, mode: str) -> Ride:
        return TaxiTraining(self.run.model) if mode == TRAINING else self._test_drive(None)

    def _test_drive(self, start: int | None) -> TaxiTestDrive:
        return TaxiTestDrive(self.shown.model, self.best_so_far(self.run.done, self.run.total), start)

    def fixed_view(self) -> View:
        return {"map": start_squares.layout(taxi_world())}

    def world_view(self) -> View:
        model = self.shown.model
        return {
            "side": SIDE,
            "walls": model.world.walls,
            "stands": [{"name": name, "at": place} for name, place in zip(STANDS, model.world.stands, strict=True)],
            "words": f"Gymnasium's Taxi, {'rainy' if model.world.rainy else 'dry'}, seed {model.seed}",
        }

    def learning_view(self) -> View:
        model = self.shown.model
        return charts.taxi_charts(self.run.episodes) | {"map": start_squares.view(model.world, model.policy.values)}

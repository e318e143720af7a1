"""The taxi's tab."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from ..analysis.curves import taxi_curves
from ..analysis.figures.taxi_charts import taxi_figure
from ..analysis.files.taxi_runs import taxi_files
from ..analysis.text import taxi_words
from ..model import TaxiModel, TaxiSettings
from ..model.settings.checks import Whole
from ..model.taxi_world import ACTION_NAMES, STATE_COUNT, Move, TaxiState, layer
from .desk import STUDY, TEST_DRIVE, Desk, Reply, download


class TaxiDesk(Desk):
    declared = TaxiSettings
    limits: ClassVar = {"episodes": 200_000, "replays": 1000, "step_limit": 100_000}

    study: TaxiModel

    def on_open(self) -> Reply:
        return self.on_reset()

    def on_reset(self, typed: dict[str, Any] | None = None) -> Reply:
        given = self.given if typed is None else self.read_form(typed)
        self.check_limits(given)
        model = TaxiModel(**given)
        self.check_limits({"episodes": model.total_episodes})
        self.replace_study(model)
        self.given = given
        world = {
            "walls": model.world.walls,
            "stands": model.world.stands,
            "actions": ACTION_NAMES,
            "starts": model.world.starts.tolist(),
            "words": f"Gymnasium's Taxi, {'rainy' if model.world.rainy else 'dry'}, seed {model.seed}",
        }
        return self.on_watch(STUDY) | {"world": world, "form": self.form(model.settings), "notice": ""}

    def on_watch(self, mode: str, start: int | None = None) -> Reply:
        self.mode = STUDY if mode == STUDY and self.study.running else TEST_DRIVE
        self._trips = self._test_drive(None if start is None else Whole(0, STATE_COUNT - 1).check("start", start))
        return self._status() | self._charts(True)

    def on_tick(self, charts: bool = True) -> Reply:
        if self.mode == STUDY and not self.study.running:
            self.on_watch(TEST_DRIVE)
        values = self.study.policy.values.copy()  # those that the choice is made from
        if self.mode == STUDY:
            done = self.study.episodes_done
            move, explored = self.study.move()
            over = self.study.episodes_done > done
        else:
            (move, over), explored = next(self._trips), False
        state = TaxiState.of(move.state)
        squares = values[layer(state.passenger, state.destination)]
        frame = {
            "before": state._asdict(),
            "after": TaxiState.of(move.target)._asdict(),
            "arrows": np.where(np.ptp(squares, axis=1) > 0, squares.argmax(axis=1), -1).tolist(),
            "values": squares.max(axis=1).tolist(),
            "mind": move._asdict()
            | {
                "explored": explored,
                "over": over,
                "q": values[move.state].tolist(),
                "words": taxi_words.describe_state(move.state),
            },
        }
        reply = self._status() | {"frame": frame}
        return reply | self._charts(charts or not self.study.running) if self.mode == STUDY else reply

    def on_download(self) -> Reply:
        report = {"report.png": taxi_figure(self.study).png()} if self.study.episodes_done else {}
        return download(f"taxi-{self.study.seed}", taxi_files(self.study) | report)

    def _test_drive(self, start: int | None) -> Iterator[tuple[Move, bool]]:
        world, rng = self.study.world, self.study.rng
        while True:
            state, start = int(rng.choice(world.starts)) if start is None else start, None
            moves = list(world.trip(self.study.policy.values, state, rng))
            yield from ((move, move is moves[-1]) for move in moves)

    def _status(self) -> Reply:
        return {"mode": self.mode, "progress": {"done": self.study.episodes_done, "total": self.study.total_episodes}}

    def _learning(self) -> dict[str, Any]:
        world = self.study.world
        judgement, curves = world.judge(self.study.policy.values), taxi_curves(self.study.episodes, points=150)
        return {
            "curves": {"window": curves.attrs["window"], **curves.to_dict("list")},  # pyright: ignore
            "merit": judgement.merit.tolist(),
            "results": taxi_words.describe_judgement(world, judgement.summary()),
        }

"""`smartcab taxi`."""

import contextlib
import secrets
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis import TaxiRun, load_taxi_run
from ..analysis.files.q_rows import zero_non_finite
from ..analysis.files.storage import claimed, write_files
from ..analysis.text import taxi_words, words
from ..engine.errors import SmartcabError
from ..model import TaxiModel, TaxiSettings
from ..model.settings.checks import Whole
from ..model.taxi_world import STATE_COUNT, STATE_SHAPE, TaxiState
from .parser import flag_for, given_settings
from .shelter import Shelter
from .terminal import quoted, run_with_progress, save, show


def run(arguments: Namespace) -> dict[str, Any]:
    """Train a taxi, or open one, and judge it."""
    explained, start = (_state(flag, getattr(arguments, flag)) for flag in ("explain", "start"))
    trips = Whole(0, 300).check("--replay", 0 if arguments.replay is None else arguments.replay)
    given = given_settings(arguments, TaxiSettings)
    saved = None if arguments.policy is None else load_taxi_run(arguments.policy)
    for note in saved.notes if saved else []:
        print(note)

    shelter = Shelter()
    if saved and not given.keys() & {"episodes", "preset"}:
        taxi = saved.only_policy(rainy=given.get("rainy", saved.world.rainy))
        by_chance = trips > 0 or (start is not None and taxi.world.rainy)
        _refuse_unused(given, by_chance, explained is not None)
        seed = given.get("run_seed", secrets.randbits(32)) if by_chance else 0
        with _folder(arguments, trains=False) as folder:
            if folder:
                save(folder, taxi.files())
        show(taxi_words.describe_taxi(taxi) | ({"Trips' seed": seed} if by_chance else {}))
    else:
        model = TaxiModel(**given, typed=given.keys()) if saved is None else _continued(saved, given)
        for sentence in model.why_in_python:
            show({"Slower path": sentence})
        with _folder(arguments, trains=model.total_episodes > 0) as folder:
            taxi, seed = _train(model, folder, shelter), model.seed
        show(taxi_words.describe_taxi(taxi))
    if folder:
        _show_saved(taxi, folder, draws=not arguments.no_report)
    shelter.raise_first(f"The run is saved in {folder}, with {words.count(len(taxi.episodes), 'episode')}.")

    failing = _show_failing_starts(taxi)
    _show_trips(taxi, trips, start, np.random.default_rng(seed))
    if explained is not None:
        gamma = given.get("gamma", taxi.settings.get("gamma", TaxiSettings.gamma))
        print(f"\n{taxi_words.explain_state(taxi.world, taxi.policy.values, gamma, explained)}")
    return taxi.summary | {"failing_starts": failing, "out": folder and str(folder), "interrupted": not taxi.complete}


def _refuse_unused(given: dict[str, Any], by_chance: bool, explains: bool) -> None:
    """Of the settings given with a policy that is only judged."""
    if "run_seed" in given and not by_chance:
        raise SmartcabError(
            "--seed has no effect on a saved policy, which is judged exactly: add --replay or --episodes."
        )
    if unused := given.keys() - {"run_seed", "rainy"} - ({"gamma"} if explains else set()):
        raise SmartcabError(
            f"{flag_for(min(unused))} has no effect on a saved policy: add --episodes to train it further."
        )


def _continued(saved: TaxiRun, given: dict[str, Any]) -> TaxiModel:
    if "initial_q" in given:
        raise SmartcabError("--initial-q has no effect with --policy, which gives every Q-value.")
    inherited = {"rainy": saved.world.rainy} if "preset" in given else saved.continuation()
    return TaxiModel(policy=saved.policy, typed=given.keys(), **inherited | given)


def _folder(arguments: Namespace, trains: bool) -> contextlib.AbstractContextManager[Path | None]:
    return claimed(arguments.out, "taxi") if trains or arguments.out is not None else contextlib.nullcontext()


def _train(model: TaxiModel, folder: Path | None, shelter: Shelter) -> TaxiRun:
    """However it ends, what was finished is saved in `folder`."""
    with shelter.from_signals():
        with shelter.attempt():
            run_with_progress(model.slices(), model.total_episodes, "episodes", shelter.stop)
        if not model.episodes_done:
            shelter.raise_first()  # there is nothing to lose, and the folder stays free for the next try
        with shelter.attempt():
            zero_non_finite(model.policy.values)
        taxi = TaxiRun.of(model)
        if folder:
            save(folder, taxi.files())
    return taxi


def _show_saved(taxi: TaxiRun, folder: Path, draws: bool) -> None:
    show({"Saved in": folder})
    if not taxi.complete:
        show({"Interrupted": f"go on with: smartcab taxi --policy {quoted(folder)} --episodes N"})
    if draws:
        from ..analysis.figures.taxi_charts import taxi_figure

        write_files(folder, {"report.png": taxi_figure(taxi).png()})


def _show_failing_starts(taxi: TaxiRun) -> list[int]:
    failing = taxi.judgement.starts[~taxi.judgement.solved].tolist()
    if failing:
        starts = words.count(len(failing), "start")
        print(f"\n{starts} may never deliver, marked x. Watch one with --start {failing[0]}.")
        print(taxi_words.show_failing_starts(taxi.world, taxi.judgement))
    return failing


def _show_trips(taxi: TaxiRun, trips: int, start: int | None, rng: np.random.Generator) -> None:
    world = taxi.world
    for state in [*rng.choice(world.starts, trips, replace=False).tolist(), *([] if start is None else [start])]:
        print(f"\n{taxi_words.tell_trip(world, world.trip(taxi.policy.values, state, rng))}\n{taxi_words.MAP_KEY}")


def _state(flag: str, text: str | None) -> int | None:
    if text is None:
        return None
    if "," not in text:
        return Whole(0, STATE_COUNT - 1).check(f"--{flag}", text)
    if len(given := text.split(",")) != len(STATE_SHAPE):
        raise SmartcabError(f"--{flag} takes a state's number, or row,column,passenger,destination, not {text!r}.")
    named = zip(TaxiState._fields, STATE_SHAPE, given, strict=True)
    return TaxiState(*(Whole(0, size - 1).check(f"--{flag}: {name}", part) for name, size, part in named)).number

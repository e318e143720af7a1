import contextlib
from argparse import Namespace
from typing import Any

import numpy as np

from ..analysis.files.storage import claimed, write_files
from ..analysis.files.taxi_runs import load_taxi, taxi_files
from ..analysis.text import taxi_words, words
from ..engine.errors import SmartcabError
from ..model import TaxiModel, TaxiSettings
from ..model.interrupts import patient_interrupt
from ..model.settings.checks import Whole
from ..model.taxi_world import STATE_COUNT, STATE_SHAPE, TaxiState
from .parser import given_settings
from .terminal import STOP_SIGNALS, run_with_progress, save, saving, show


def run(arguments: Namespace) -> dict[str, Any]:
    explained, start = (_state(flag, getattr(arguments, flag)) for flag in ("explain", "start"))
    trips = Whole(0, 300).check("--replay", arguments.replay or 0)
    model = _build(arguments)
    worth_saving = model.total_episodes or arguments.out is not None
    with claimed(arguments.out, "taxi") if worth_saving else contextlib.nullcontext() as folder:
        with patient_interrupt(*STOP_SIGNALS) as interrupt:
            run_with_progress(model.slices(), model.total_episodes, "episodes", interrupt)
            if folder:
                with saving():
                    save(folder, taxi_files(model))
        if folder and model.episodes_done and not arguments.no_report:
            from ..analysis.figures.taxi_charts import taxi_figure

            write_files(folder, {"report.png": taxi_figure(model).png()})

    world, values, summary = model.world, model.policy.values, model.summary()
    if model.total_episodes:
        work = f"{words.count(summary['episodes'], 'episode')}, {summary['steps']:,} steps"
        show({"Trained": f"{work} in {words.duration(model.seconds)}"})
    show(
        taxi_words.describe_judgement(world, summary) | {"Seed": model.seed} | ({"Saved in": folder} if folder else {})
    )
    if model.running:
        show({"Interrupted": f'go on with: smartcab taxi --policy "{folder}" --episodes N'})
    judgement = world.judge(values)
    failing = judgement.starts[~judgement.solved].tolist()
    if failing:
        print(
            f"\n{words.count(len(failing), 'start')} may never deliver, marked x. Watch one with --start {failing[0]}."
        )
        print(taxi_words.show_failing_starts(world, judgement))
    starts = [*np.random.default_rng(model.seed).choice(world.starts, trips, replace=False).tolist(), start]
    for state in (state for state in starts if state is not None):
        print(f"\n{taxi_words.tell_trip(world, world.trip(values, state, model.rng))}\n{taxi_words.MAP_KEY}")
    if explained is not None:
        print(f"\n{taxi_words.explain_state(world, values, model.settings.gamma, explained)}")
    return summary | {"failing_starts": failing, "out": folder and str(folder), "interrupted": model.running}


def _build(arguments: Namespace) -> TaxiModel:
    settings = given_settings(arguments, TaxiSettings)
    if arguments.policy is None:
        return TaxiModel(**settings)
    policy, carried = load_taxi(arguments.policy)
    if not settings.keys() & {"episodes", "preset"} and (unused := settings.keys() - {"run_seed", "rainy"}):
        raise SmartcabError(f"{min(unused)} has no effect on a saved policy: add --episodes to train it further.")
    inherited = {"rainy": carried["rainy"]} if "preset" in settings else carried | {"episodes": 0}
    return TaxiModel(policy=policy, **inherited | settings)


def _state(flag: str, text: str | None) -> int | None:
    if text is None:
        return None
    if "," not in text:
        return Whole(0, STATE_COUNT - 1).check(f"--{flag}", text)
    if len(given := text.split(",")) != len(STATE_SHAPE):
        raise SmartcabError(f"--{flag} takes a state's number, or row,column,passenger,destination, not {text!r}.")
    named = zip(TaxiState._fields, STATE_SHAPE, given, strict=True)
    return TaxiState(*(Whole(0, size - 1).check(f"--{flag}: {name}", part) for name, size, part in named)).number

"""Running a study in the terminal, for `train` and `evaluate`."""

import sys
import threading
from pathlib import Path
from typing import Any

from ..agents.rulebook import Rulebook
from ..analysis import Run
from ..analysis.files.policies import ONLY_THE_TABLE
from ..analysis.text import words
from ..analysis.text.sentences import describe_results, describe_world
from ..model import SmartcabModel
from ..model.interrupts import patient_interrupt
from ..model.settings import components as parts
from ..model.settings.declarations import RULES
from ..model.tables import rulebook_for
from .terminal import STOP_SIGNALS, run_with_progress, save, saving, show, show_lessons


def conduct(
    model: SmartcabModel, folder: Path | None, verbose: bool, report: bool = True, original_formats: bool = False
) -> dict[str, Any]:
    _introduce(model)
    with patient_interrupt(*STOP_SIGNALS) as interrupt:
        if verbose:
            _narrate(model, interrupt)
        else:
            run_with_progress(model.slices(), model.total_trials, "trials", interrupt)
        with saving() as impatient:
            if interrupt.is_set() and folder:
                print("Saving what has been learned...", file=sys.stderr)
            model.stop()
            run = Run.of(model, folder.resolve().name if folder else "", impatient)
            if folder:
                save(folder, run.files(original_formats))
    show(describe_results(run.summary, run.optimal, run.complete))
    if {"cab", "learner"} & set(model.in_python):
        show({"Note": ONLY_THE_TABLE})
    show({"Speed": f"{words.count(model.ticks, 'tick')} in {words.duration(model.seconds)}"})
    show_lessons(run.policy.lessons if run.policy else [])
    if folder:
        show({"Saved in": folder})
        if not run.complete and model.train_trials:
            again = ", naming your own code again" * any(map(parts.is_code, run.settings.values()))
            show({"Interrupted": f'go on with: smartcab train --policy "{folder}"{again}'})
        if report:
            from ..analysis.reports import write_report

            show({"Report": write_report(run, folder)})
    return run.summary | {"out": folder and str(folder), "interrupted": not run.complete}


def _introduce(model: SmartcabModel) -> None:
    settings = parts.describe(model.settings)
    show({"World": describe_world(settings)})
    if changed := model.in_python:
        show({"Slower path": f"changed code runs in Python, agent by agent: {', '.join(changed)}"})
    if parts.is_code(settings["rules"]) and not isinstance(model.cab.rules, Rulebook):
        for name in RULES.names:  # a misspelt method changes nothing, and nothing else would say so
            if model.cab.rulebook.agrees_with(rulebook_for(name)):
                show({"Note": f"your rules give the same verdicts and base rewards as {name} rules, in every case"})


def _narrate(model: SmartcabModel, interrupt: threading.Event) -> None:
    trial = 0
    while model.running and not interrupt.is_set():
        model.step()
        tick = model.last_tick
        assert tick is not None
        if tick.trial != trial:
            trial = tick.trial
            phase = "test" if tick.testing else f"training, epsilon {tick.epsilon:.3f}"
            print(f"\nTrial {trial} ({phase}): {tick.origin} to {tick.destination} in {model.cab.deadline} ticks")
        print(f"  {words.describe_tick(tick)}")

"""Running a study in the terminal, for `train` and `evaluate`."""

import sys
import threading
from pathlib import Path
from typing import Any

from ..agents.rulebook import Rulebook
from ..analysis import Run
from ..analysis.files.names import run_name
from ..analysis.provenance import rules_name_of, settings_of
from ..analysis.rule_names import stock_rulebooks
from ..analysis.text import words
from ..analysis.text.sentences import describe_model, describe_results
from ..analysis.unsaved import notes_on_saving
from ..model import SmartcabModel
from ..model.settings import components
from .shelter import Shelter
from .terminal import quoted, run_with_progress, save, show, show_lessons


def conduct(
    model: SmartcabModel,
    folder: Path | None,
    verbose: bool,
    notes: list[str],
    report: bool = True,
    original_formats: bool = False,
) -> dict[str, Any]:
    """Run the model and show its results. However it ends, what was finished is saved in `folder`.

    `notes` are those already shown, on the policy that it starts from.
    """
    shelter = Shelter()
    with shelter.from_signals():
        _introduce(model)
        with shelter.attempt():
            if verbose:
                _narrate(model, shelter.stop)
            run_with_progress(model.slices(), model.total_trials, "trials", shelter.stop)
        if not model.trials_done:
            shelter.raise_first()  # there is nothing to lose, and the folder stays free for the next try
        if shelter.stop.is_set() and folder:
            print("Saving what has been learned...", file=sys.stderr)
        with shelter.attempt():
            model.stop()
        run = Run.of(model, run_name(folder) if folder else "", shelter.stop, shelter.attempt)
        if folder:
            save(folder, run.files(original_formats))
    unsaved = notes_on_saving(run.policy) if run.policy and model.train_trials and model.cab.learner.learns else []
    _conclude(model, run, folder, unsaved)
    if folder and report:
        from ..analysis.reports import write_report

        show({"Report": write_report(run, folder)})
    shelter.raise_first(
        f"The run is saved in {folder}, with {words.count(len(run.trials), 'trial')}." if folder else ""
    )
    facts = {"out": folder and str(folder), "interrupted": not run.complete, "notes": notes + unsaved}
    return run.summary | run.judged_by | facts


def _introduce(model: SmartcabModel) -> None:
    show({"World": describe_model(model)})
    for sentence in model.why_in_python:
        show({"Slower path": sentence})
    own_code = components.is_code(settings_of(model)["rules"]) and not isinstance(model.cab.rules, Rulebook)
    # A misspelt method changes nothing, and nothing else would say so.
    if own_code and (name := rules_name_of(model)) in stock_rulebooks():
        show({"Note": f"your rules give the same verdicts and base rewards as {name} rules, in every case"})


def _conclude(model: SmartcabModel, run: Run, folder: Path | None, unsaved: list[str]) -> None:
    show(describe_results(run.summary, run.optimal, run.complete))
    for note in run.notes + unsaved:
        show({"Note": note})
    show({"Speed": f"{words.count(model.ticks, 'tick')} in {words.duration(model.seconds)}"})
    show_lessons(run.policy.lessons if run.policy else [])
    if folder:
        show({"Saved in": folder})
        if not run.complete and model.train_trials and model.cab.learner.learns:
            again = ", naming your own code again" if any(map(components.is_code, run.settings.values())) else ""
            show({"Interrupted": f"go on with: smartcab train --policy {quoted(folder)}{again}"})


def _narrate(model: SmartcabModel, stop: threading.Event) -> None:
    """Tell each tick, for as long as anyone is reading."""
    trial = 0
    while model.running and not stop.is_set() and not getattr(sys.stdout, "error", None):
        model.step()
        tick = model.last_tick
        assert tick is not None
        if tick.trial != trial:
            trial = tick.trial
            phase = "test" if tick.testing else f"training, epsilon {tick.epsilon:.3f}"
            print(f"\nTrial {trial} ({phase}): {tick.origin} to {tick.destination} in {model.cab.deadline} ticks")
        print(f"  {words.describe_tick(tick)}")

"""Each command as a whole process, and each file and figure, at the usual size and at ten times it."""

import sys
import tempfile
from pathlib import Path

from measure import COMMAND, judged, process_seconds, row, seconds, table

from smartcab import analysis
from smartcab.analysis.files.storage import write_files
from smartcab.model import SmartcabModel


def trained(**settings: object) -> SmartcabModel:
    model = SmartcabModel(rng=1, **settings)
    model.run_model()
    return model


def timings(scale: int, folder: Path) -> dict[str, float]:
    def command(words: str, *more: object) -> float:
        return process_seconds(*COMMAND, *words.split(), *more, repeats=2 if scale == 1 else 1)

    model, saved = trained(train_trials=80_000 * scale), folder / f"run-{scale}"
    run = analysis.Run.of(model)
    write_files(saved, run.files(original_formats=True))
    timed = trained(features="waypoint,light,oncoming,left,right,deadline", train_trials=2000) if scale > 1 else model
    policy = analysis.save_run(timed, folder / f"policy-{scale}")
    return {
        "`train`, 80,000 trials": command(f"train --train-trials {80_000 * scale}"),
        "`train --learner tree`, 200 trials": command(f"train --learner tree --train-trials {200 * scale}"),
        "`evaluate`, 10,000 trials": command(f"evaluate --test-trials {10_000 * scale}", saved),
        "`report`, 81,000 trials": command("report --out here", saved),
        "`report`, the same in the original's format": command("report", saved / "sim_improved-learning.csv"),
        "`audit`, 384 rows (larger: 13,824, with `deadline`)": command("audit --out here", policy),
        "`sweep`, 20 runs of `improved-learning`": command(f"sweep --preset improved-learning --seeds {20 * scale}"),
        "`taxi`, 200 episodes": command(f"taxi --episodes {200 * scale}"),
        "`taxi --preset tutorial`, 10,000 episodes": command(f"taxi --preset tutorial --episodes {10_000 * scale}"),
        "`save_run`, 81,000 trials": seconds(lambda: analysis.save_run(model, tempfile.mkdtemp(dir=folder)), 2),
        "`load_run`": seconds(lambda: analysis.load_run(saved), 2),
        "`write_report`": seconds(lambda: analysis.write_report(run, folder / "report"), 2),
        "`audit()` (larger: with `deadline`)": seconds(lambda: analysis.audit(timed.cab.q_table, "us")),
        "The tree learner, 200 trials": seconds(lambda: trained(learner="tree", train_trials=200 * scale)),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual, larger = timings(1, folder), timings(10, folder)
        table("Commands and functions", "", "Usual size", "Ten times it")
        for name in usual:
            row(name, f"{usual[name]:.3f} s", f"{larger[name]:.3f} s")
        saved = analysis.save_run(trained(train_trials=99_000), folder / "hundred-thousand")
        start_up = process_seconds(sys.executable, "-c", "import mesa")
        table("Reports", "", "Measured", "Goal", "")
        judged(
            "`report` of 100,000 trials, over `import mesa`",
            process_seconds(*COMMAND, "report", saved) - start_up,
            " s",
            most=3,
        )

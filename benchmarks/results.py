"""What the recipes achieve, over many seeds."""

import pandas as pd
from measure import row, table

from smartcab.batch import SmartcabExperiment, TaxiExperiment


def runs(experiment: type, seeds: int, **settings: object) -> pd.DataFrame:
    return pd.DataFrame(experiment(run_seed=seed, **settings).run() for seed in range(seeds))


def span(values: pd.Series, form: str) -> str:
    return f"{values.mean():{form}} ({values.min():{form}} to {values.max():{form}})"


def main() -> None:
    table("The city: mean (range)", "Recipe", "Seeds", "All safe", "All optimal", "On time, %", "Ticks a trip")
    long_test = {"test_trials": 100_000}
    tree = {"learner": "tree"}
    for name, seeds, settings in (
        ("The default, 100,000 test trials", 100, long_test),
        ("The same with `axis`", 20, long_test | {"planner": "axis"}),
        ("`improved-learning`", 20, {"preset": "improved-learning"}),
        ("Tree, `classic`, 20 trials", 40, tree | {"rules": "classic", "train_trials": 20}),
        ("Tree, `classic`, 100 trials", 40, tree | {"rules": "classic", "train_trials": 100}),
        ("Tree, `us`, 50 trials", 40, tree | {"train_trials": 50}),
        ("Tree, `us`, 100 trials", 40, tree | {"train_trials": 100}),
    ):
        rows = runs(SmartcabExperiment, seeds, **settings)
        perfect = (rows[["safe_states", "optimal_states"]] == 384).sum()
        row(name, seeds, *perfect, span(100 * rows["on_time_rate"], ".3f"), span(rows["ticks_per_trial"], ".2f"))

    table("The taxi, 20 seeds: mean (range)", "Recipe", "Starts that deliver", "Optimal starts", "Return")
    for name, settings in (
        ("The default, 200 episodes", {}),
        ("The default, 100 episodes", {"episodes": 100}),
        ("In the rain, 10,000 episodes", {"rainy": True}),
        ("`tutorial`", {"preset": "tutorial"}),
    ):
        rows = runs(TaxiExperiment, 20, **settings)
        row(
            name,
            span(rows["solved_starts"], ".0f"),
            span(rows["optimal_starts"], ".0f"),
            span(rows["mean_return"], ".3f"),
        )

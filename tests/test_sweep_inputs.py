"""Every flag of `smartcab sweep`, and every key of its TOML file, takes effect or is refused by name."""

import functools
import json
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

from smartcab.agents import Action, USRules
from smartcab.batch import load_sweep, sweep, workers
from smartcab.batch.experiments import PROBLEMS
from smartcab.cli.parser import build_parser
from smartcab.model import SmartcabError
from smartcab.model.settings.checks import Choice, Flag, Part

OWN = """
import os
from smartcab.agents import *
class Cab(Smartcab):
    def choose_action(self, state): return state.waypoint
class Dummy(DummyCar):
    def step(self): pass
class Lamp(TrafficLight):
    def step(self): pass
class Tells(QLearner):
    def review(self, trial, last): raise ValueError(os.getpid())
def cross(state): return state.left is Action.FORWARD
"""
SHORT = {"city": {"train_trials": 30, "test_trials": 10}, "taxi": {"episodes": 30, "replays": 2}}
OPTIONS = {"command", "file", "vary", "seeds", "processes", "scheduler", "problem", "rank_by", "out", "json"}
FLAGS = vars(build_parser().parse_args(["sweep"])).keys() - OPTIONS
OTHER_VALUES = {
    "run_seed": 7,
    "grid": "9x7",
    "features": "light",
    "dummy_rules": "classic",
    "cab_class": "own.py:Cab",
    "dummy_class": "own.py:Dummy",
    "light_class": "own.py:Lamp",
    "initial_q": 3,
    "tolerance": 0.5,
    **dict.fromkeys(("epsilon", "alpha", "gamma", "epsilon_decay", "alpha_decay", "trace_decay"), 0.3),
}
NEEDS = {"alpha_decay": {"alpha_schedule": "exp"}, "trace_decay": {"learner": "sarsa-lambda"}}
SAME_ROWS = {"backend", "tick_history", "dummy_rules"}  # by design; and the stock rule sets agree on a dummy's moves


def other_value(name, declared):
    if name in OTHER_VALUES:
        return OTHER_VALUES[name]
    field = declared[name]
    if isinstance(kind := field.metadata["kind"], Choice | Part):
        return next(choice for choice in kind.names if choice != field.default)
    return not field.default if isinstance(kind, Flag) else 11


def flag(name, value):
    name = {"run_seed": "seed", "num_dummies": "dummies"}.get(name, name).replace("_", "-")
    return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"


def toml(table):
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in table.items())


def outcome(row):
    return {name: value for name, value in row.items() if name not in ("run", "seconds")}


@pytest.fixture(autouse=True)
def own_file(smartcab, monkeypatch):
    Path("own.py").write_text(OWN)
    monkeypatch.setattr("smartcab.batch.SweepResult.save", lambda _: [])  # drawing would take most of the time


@pytest.mark.parametrize(
    ("problem", "name"),
    [
        (problem, name)
        for problem in PROBLEMS
        for name in sorted(FLAGS.union(*(each.declared.declared() for each in PROBLEMS.values())))
    ],
)
def test_a_setting_reaches_the_model_by_every_way_in_or_is_refused(smartcab, problem, name):
    experiment = PROBLEMS[problem]
    declared = experiment.declared.declared()
    value = other_value(name, PROBLEMS["city"].declared.declared() | PROBLEMS["taxi"].declared.declared() | declared)
    base = {key: given for key, given in (SHORT[problem] | NEEDS.get(name, {})).items() if key != name}
    ways = {"settings": (toml({name: value}), ""), "[vary]": (f"[vary]\n{toml({name: [value]})}", "")}
    ways["--vary"] = ("", f"--vary={name}={value}")
    if name in FLAGS:
        ways["flag"] = ("", flag(name, value))
    known = name in declared or (name, problem) == ("grid", "city")
    if known:
        given = {"width": 9, "height": 7} if name == "grid" else {name: value}
        expected = outcome(experiment(**{"run_seed": 0} | base | given).run())
        assert name in SAME_ROWS or expected != outcome(experiment(run_seed=0, **SHORT[problem] | base).run())
    for way, (text, flags) in ways.items():
        Path("plan.toml").write_text(f'problem = "{problem}"\nseeds = 1\n[settings]\n{toml(base)}{text}')
        result = smartcab(f"sweep plan.toml --out=./{way} {flags}")
        if not known or (name == "run_seed" and "vary" in way):
            assert result.refuses("seed" if known else name)
        else:
            assert result.code == 0, result.err
            assert outcome(json.loads(Path(way, "rows.jsonl").read_text())) == expected


def test_the_file_s_keys_take_effect_and_flags_override_them(smartcab):
    Path("a.toml").write_text(
        'problem = "taxi"\nseeds = [4, 9]\nrank-by = "steps"\n[settings]\nepisodes = 3\n[vary]\ngamma = [0.5, 1]'
    )
    assert smartcab("sweep a.toml --out a --json").json["rank_by"] == "steps"
    assert load_sweep("a").runs[["gamma", "seed"]].values.tolist() == [[0.5, 4], [0.5, 9], [1, 4], [1, 9]]
    flags = "--seeds 1 --seed 6 --rank-by mean_return --gamma 0.9 --vary episodes=1 --vary episodes=2"
    assert smartcab(f"sweep a.toml {flags} --out b --json").json["rank_by"] == "mean_return"
    assert load_sweep("b").runs[["episodes", "seed"]].values.tolist() == [[1, 6], [2, 6]]
    assert smartcab("sweep a.toml --problem city").refuses("episodes")


@pytest.mark.parametrize("size", ["grid = '5x5'", "width = 5", "[vary]\nheight = [5, 9]"])
@pytest.mark.parametrize("flags", ["--grid 9x7", "--vary grid=9x7"])
def test_a_size_on_the_command_line_overrides_the_file_s(smartcab, size, flags):
    Path("a.toml").write_text(f"seeds = 1\n[settings]\n{toml(SHORT['city'])}{size}")
    (row,) = smartcab(f"sweep a.toml {flags} --json").json["summary"]
    expected = PROBLEMS["city"](run_seed=0, width=9, height=7, **SHORT["city"]).run()
    assert row["reward_per_tick"] == pytest.approx(expected["reward_per_tick"], rel=1e-12)


def test_processes_says_how_many_and_windows_has_its_limit(smartcab, monkeypatch):
    smartcab("sweep --learner own.py:Tells --train-trials 1 --seeds 8 --processes 1 --out s")
    assert load_sweep("s").failures["error"].nunique() == 1
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 128)
    assert (workers.process_count(None), workers.process_count("3")) == (128 if sys.platform != "win32" else 61, 3)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert workers.process_count(None) == 61
        with pytest.raises(SmartcabError, match="processes must be a whole number from 1 to 61"):
            workers.process_count(62)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", "--processes 2 --scheduler tcp://127.0.0.1:1", "processes has no effect with a scheduler"),
        ("", "--processes 0", "processes must be"),
        ("", "--scheduler=", "scheduler is blank"),
        ("", "--out=", "out is blank"),
        ("", "--seeds 2.5", "seeds must be"),
        ("", "--rank-by=", "rank_by must be"),
        ("", "--rank-by mean_length", "rank_by must be"),
        ("", "--rank-by on_time_rate --test-trials 0", "test_trials is 0"),
        ("", "--grid 9x9 --vary grid=8x8", "grid is both set and varied"),
        ("", "--vary grid=8x8 --vary width=5,6", "as grid and as width"),
        ("", "--vary rules=own.py:USRules,own.py:USRules", "each once"),
        ("seeds = [1, 2]", "--seed 5", "no effect on a list of seeds"),
        ("seeds = {1 = 2}", "", "seeds must be"),
        ("seeds = true", "", "seeds must be"),
        ("seeds = []", "", "seeds must be"),
        ("problem = 3", "", "problem must be"),
        ("rank_by = ['steps']", "", "rank_by must be"),
        ("rank_by = 'safe_states'\nrank-by = 'on_time_rate'", "", "rank_by is given twice"),
        ("processes = 2", "", "as --processes"),
        ("vary = 3", "", "vary must be a table"),
        ("[settings]\ndummies = 5\nnum_dummies = 6", "", "num_dummies is given twice"),
        ("[settings]\ngrid = '9x9'\nwidth = 6", "", "as grid and as width"),
        ("[settings]\nalpha = [0.1, 0.2]", "", "alpha must be"),
        ("[settings]\nrules = ['us', 'classic']", "", "rules must be"),
        ("[settings]\nrules = 2020-01-01", "", "rules must be"),
        ("[settings]\nfeatures = 3", "", "features must be"),
        ("[vary]\nrules = [{a = 1}, {a = 2}]", "", "rules must be"),
        ("[vary]\nalpha = 0.1", "", "give a list"),
        ("[vary]\nalpha = []", "", "one or more"),
    ],
)
def test_what_could_not_take_effect_is_refused_before_anything_is_written(smartcab, text, flags, cause):
    Path("a.toml").write_text(f"# a sweep\n{text}")
    assert smartcab(f"sweep a.toml {flags}").refuses(cause)
    assert sorted(path.name for path in Path().iterdir()) == ["a.toml", "own.py"]


@pytest.mark.parametrize(
    "text",
    [
        '[settings]\nfeatures = "light,f.py:cross"',
        '[settings]\nfeatures = "f.py:cross + light"',
        '[settings]\nfeatures = ["light", "f.py:cross"]',
        '[vary]\nfeatures = ["light+f.py:cross"]',
        '[vary]\nfeatures = [["f.py:cross", "light"]]',
    ],
)
def test_features_are_found_beside_a_toml_file_in_another_folder(smartcab, text):
    Path("c++,plans").mkdir()
    Path("c++,plans/f.py").write_text(OWN)
    Path("c++,plans/a.toml").write_text(text)
    (row,) = smartcab("sweep c++,plans/a.toml --seeds 1 --train-trials 30 --test-trials 10 --json").json["summary"]
    expected = PROBLEMS["city"](run_seed=0, features="light,own.py:cross", **SHORT["city"]).run()
    assert row["reward_per_tick"] == pytest.approx(expected["reward_per_tick"], rel=1e-12)


class Noisy(USRules):
    def __init__(self, noise, unused=()):
        self.noise, self.kind, self.unused = noise, "same", unused


def falls(trial, to):
    return to


@pytest.mark.parametrize(
    ("name", "values", "labels"),
    [
        ("rules", [Noisy(0), "us", Noisy(9)], ["Noisy(noise=0)", "us", "Noisy(noise=9)"]),
        ("rules", [Noisy(0, [1]), Noisy(0, [2])], ["Noisy #1", "Noisy #2"]),
        ("epsilon_schedule", [functools.partial(falls, to=to) for to in (0, 1)], ["partial #1", "partial #2"]),
        ("features", [[lambda s: s.light], [lambda s: s.left is Action.NONE]], ["<lambda> #1", "<lambda> #2"]),
    ],
)
def test_objects_of_one_name_can_be_varied(name, values, labels):
    result = sweep({name: values}, SHORT["city"], seeds=1)
    assert result.runs[name].str.removesuffix(" (given in Python)").tolist() == labels
    expected = [PROBLEMS["city"](run_seed=0, **{name: value}, **SHORT["city"]).run() for value in values]
    assert result.runs["reward_per_tick"].tolist() == pd.DataFrame(expected)["reward_per_tick"].tolist()
    assert sweep({name: values}, SHORT["city"], seeds=1).runs.equals(result.runs)


def test_a_set_of_values_has_one_order():
    result = sweep({"learner": {"q", "idle", "random", "optimal"}}, SHORT["city"], seeds=1)
    assert result.vary == {"learner": ["idle", "optimal", "q", "random"]}


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({"rules": [Noisy(1), Noisy(1)]}, "Noisy .* is there twice"),
        ({"rules": ["us", USRules()]}, "us is there twice"),
        ({"rules": [Noisy(1, threading.Lock())]}, "rules=Noisy .* cannot be sent to a worker"),
        (["alpha"], "must each be a dict"),
        ({3: [1]}, "Unknown setting '3'"),
    ],
)
def test_what_python_gives_is_refused_by_name_too(vary, cause):
    with pytest.raises(SmartcabError, match=cause):
        sweep(vary)

"""What a sweep will run: its grid of settings, checked before any of it starts."""

import hashlib
import itertools
import math
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from ..agents.wiring import stock
from ..analysis.files.storage import PathLike, read_text
from ..engine.errors import SmartcabError
from ..model.settings import components
from ..model.settings.checks import Choice, Part, Parts, Whole, did_you_mean, is_reference
from ..model.settings.declarations import SEEDS, parse_grid
from ..model.settings.user_files import load_file, source_of
from .experiments import PROBLEMS

MOST_SETTINGS, MOST_RUNS = 2_000, 1_000_000

_ALIASES = {"dummies": "num_dummies", "seed": "run_seed"}
_FILE_KEYS = ("problem", "seeds", "rank_by", "settings", "vary")
_STOCK_PARTS = ("rules.py", "planners.py", "learning/schedules.py", "learning/tree.py")


class Task(NamedTuple):
    number: int
    problem: str
    settings: bytes  # pickled by this process, for its own workers
    seed: int


class Plan:
    def __init__(self, problem: str, vary: Mapping[str, Any], settings: Mapping[str, Any], seeds: Any) -> None:
        self.problem = Choice(PROBLEMS).check("problem", problem)
        self.experiment = PROBLEMS[self.problem]
        self.settings = {
            name: self._parse(name, value) for name, value in canonical(settings).items() if value is not None
        }
        self.vary = {name: self._parse_values(name, values) for name, values in canonical(vary).items()}
        if "run_seed" in self.vary:
            raise SmartcabError("The seed is not varied by name: set seeds.")
        if both := sorted(
            self._spread(self.settings).keys() & self._spread({n: v[0] for n, v in self.vary.items()}).keys()
        ):
            raise SmartcabError(f"{both[0]} is both set and varied.")
        self.seeds = _parse_seeds(seeds, self.settings.pop("run_seed", 0))
        count = math.prod(map(len, self.vary.values()))
        self.total = count * len(self.seeds)
        if count > MOST_SETTINGS or self.total > MOST_RUNS:
            raise SmartcabError(
                f"A sweep is at most {MOST_SETTINGS:,} settings and {MOST_RUNS:,} runs, "
                f"not {count:,} and {self.total:,}."
            )
        self.grid = [dict(zip(self.vary, values, strict=True)) for values in itertools.product(*self.vary.values())]
        self.sources = {value: source_of(value) for _, value in self._parts() if is_reference(value)}

    def check(self) -> None:
        for point in self.grid:
            try:
                self.experiment.check(**self._spread(self.settings | point))
            except SmartcabError as error:
                where = ", ".join(f"{name}={self._label(name, value)}" for name, value in point.items())
                raise SmartcabError(f"With {where}: {error}" if where else str(error)) from None
        # A small model for each part, so that a mistake in a user's rules shows now, not in every run.
        for name, value in self._parts():
            if (not isinstance(value, str) or is_reference(value)) and not name.endswith("schedule"):
                self.experiment.model_class(**{name: value}, **self.experiment.brief)

    def tasks(self, done: set[int]) -> Iterator[Task]:
        for place, point in enumerate(self.grid):
            settings = cloudpickle.dumps((self._spread(self.settings | point), self.sources))
            for number, seed in enumerate(self.seeds, place * len(self.seeds)):
                if number not in done:
                    yield Task(number, self.problem, settings, seed)

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that the results depend on, in plain values."""
        code = {
            reference: _digest(b"".join([source, *load_file(reference).neighbours.values()]))
            for reference, source in self.sources.items()
        }
        if objects := [value for _, value in self._parts() if not isinstance(value, str)]:
            code["objects"] = _digest(cloudpickle.dumps(objects))
        if patches := stock.patches():
            code["patches"] = _digest(cloudpickle.dumps(patches))
        code["agents/"] = _digest(
            repr([stock.digest(file) for file in (*_STOCK_PARTS, *sorted(stock.EDITED))]).encode()
        )
        return {
            "problem": self.problem,
            "settings": {name: self._label(name, value) for name, value in sorted(self.settings.items())},
            "vary": [[name, [self._label(name, value) for value in values]] for name, values in self.vary.items()],
            "seeds": self.seeds,
            "code": code,
        }

    @property
    def usual_folder(self) -> Path:
        """The same for the same sweep, so that it resumes without being told where."""
        return Path("runs", f"sweep-{_digest(repr(self.identity).encode())[:8]}")

    def _kind(self, name: str) -> Any:
        return None if name == "grid" else self.experiment.declared.declared()[name].metadata["kind"]

    def _label(self, name: str, value: Any) -> Any:
        return components.label(self._kind(name), value)

    def _parts(self) -> Iterator[tuple[str, Any]]:
        for name, values in [*((name, [value]) for name, value in self.settings.items()), *self.vary.items()]:
            if isinstance(kind := self._kind(name), Part):
                for value in itertools.chain(*values) if isinstance(kind, Parts) else values:
                    yield name, value

    def _parse(self, name: str, value: Any) -> Any:
        if name == "grid":
            return "{width}x{height}".format_map(parse_grid(value))
        return self.experiment.declared.parse(name, value)

    def _parse_values(self, name: str, values: Any) -> list[Any]:
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise SmartcabError(f"To vary {name}, give a list of values, not {values!r}.")
        parsed = [self._parse(name, value) for value in itertools.islice(values, MOST_SETTINGS + 1)]
        if not parsed or len({self._label(name, value) for value in parsed}) < len(parsed):
            raise SmartcabError(f"To vary {name}, give one or more values, each once and each with a name of its own.")
        return parsed

    @staticmethod
    def _spread(settings: dict[str, Any]) -> dict[str, Any]:
        rest = {name: value for name, value in settings.items() if name != "grid"}
        return rest | parse_grid(settings["grid"]) if "grid" in settings else rest


def canonical(settings: Mapping[str, Any]) -> dict[str, Any]:
    """By the names that Python uses, where the command line's were given."""
    names = [name.strip().lower().replace("-", "_") for name in settings]
    return {_ALIASES.get(name, name): value for name, value in zip(names, settings.values(), strict=True)}


def _parse_seeds(seeds: Any, first: int) -> list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        seeds = range(first, first + Whole(1, MOST_RUNS).check("seeds", seeds))
    parsed = [SEEDS.check("seeds", seed) for seed in itertools.islice(seeds, MOST_RUNS + 1)]
    if not parsed or len(set(parsed)) < len(parsed):
        raise SmartcabError("seeds must be a count, or a list of different seeds.")
    return parsed


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def read_plan(path: PathLike) -> dict[str, Any]:
    """The keywords for `sweep`, from a TOML file. A `file.py:Name` in it is found from the file's own folder."""
    path = Path(path)
    try:
        document = canonical(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SmartcabError(f"{path} is not valid TOML: {error}.") from None
    for key, value in document.items():
        if key not in _FILE_KEYS:
            hint = did_you_mean(key, _FILE_KEYS) or " Settings go under [settings] or [vary]."
            raise SmartcabError(f"{path}: unknown key {key!r}.{hint}")
        if key in ("settings", "vary") and not isinstance(value, dict):
            raise SmartcabError(f"{path}: {key} must be a table, [{key}].")

    def located(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(located, value))
        return str(path.parent / value) if is_reference(value) else value

    for table in ("settings", "vary"):
        document[table] = {name: located(value) for name, value in canonical(document.get(table, {})).items()}
    return document

"""What a sweep will run: its grid of settings, checked before any of it starts."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from ..engine.errors import SmartcabError
from ..model.settings import components
from ..model.settings.checks import Choice, Part, Parts, Whole, is_reference
from ..model.settings.declarations import SEEDS, parse_grid
from ..model.settings.user_files import source_of
from .code import own_digests, stock_digests
from .experiments import PROBLEMS
from .labels import labels_for, without_folders
from .tasks import Task

MOST_SETTINGS, MOST_RUNS = 2_000, 1_000_000

_ALIASES = {"dummies": "num_dummies", "seed": "run_seed"}


class Plan:
    """Each point of its `grid` gives the label of a value for each varied setting."""

    def __init__(self, problem: str, vary: Mapping[str, Any], settings: Mapping[str, Any], seeds: Any) -> None:
        self.problem = Choice(PROBLEMS).check("problem", problem)
        self.experiment = PROBLEMS[self.problem]
        self.settings = {
            name: self._parse(name, value) for name, value in canonical(settings).items() if value is not None
        }
        self.vary = {name: self._parse_values(name, values) for name, values in canonical(vary).items()}
        self._refuse_conflicts()
        self.seeds = _parse_seeds(seeds, self.settings.pop("run_seed", None))
        count = math.prod(map(len, self.vary.values()))
        self.total = count * len(self.seeds)
        if count > MOST_SETTINGS or self.total > MOST_RUNS:
            raise SmartcabError(
                f"A sweep is at most {MOST_SETTINGS:,} settings and {MOST_RUNS:,} runs, "
                f"not {count:,} and {self.total:,}."
            )
        self.grid = [dict(zip(self.vary, labels, strict=True)) for labels in itertools.product(*self.vary.values())]
        self.own_parts = {name: part for point in self.grid for name, part in self._own_parts_at(point).items()}
        self.sources = {part: source_of(part) for part in self.own_parts.values() if is_reference(part)}
        self.code = stock_digests(self.sources) | own_digests(self.own_parts)
        for name, part in self.own_parts.items():
            try:
                cloudpickle.dumps(part)
            except Exception as error:
                raise SmartcabError(f"{name} cannot be sent to a worker process: {error}.") from None

    def settings_at(self, point: dict[str, Any]) -> dict[str, Any]:
        """The model's keywords for a point of the grid. One that only other points have a use for is left out."""
        left_out = self._idle_at(point) & self._useful
        return {name: value for name, value in self._keywords_at(point).items() if name not in left_out}

    @cached_property
    def _useful(self) -> set[str]:
        return {name for point in self.grid for name in self._keywords_at(point).keys() - self._idle_at(point)}

    def _idle_at(self, point: dict[str, Any]) -> set[str]:
        try:
            chosen: Any = self.experiment.declared.of(**self._keywords_at(point))
        except SmartcabError:  # `check` says so
            return set()
        return set(chosen.idle(components.learns(chosen)))

    def _keywords_at(self, point: dict[str, Any]) -> dict[str, Any]:
        settings = self._values_at(point)
        return settings if (grid := settings.pop("grid", None)) is None else settings | parse_grid(grid)

    def check(self) -> None:
        """Refuse now what would fail in every run of a setting. This runs the user's own parts."""
        tried: set[str] = set()
        for point in self.grid:
            settings, own = self.settings_at(point), self._own_parts_at(point).keys()
            try:
                self.experiment.check(**settings)
                if not own <= tried:  # a small model for each part, so that a mistake in a user's rules shows
                    parts = {name: value for name, value in settings.items() if isinstance(self._kind(name), Part)}
                    self.experiment.model_class(rng=self.seeds[0], **parts, **self.experiment.brief)
                    tried |= own
            except SmartcabError as error:
                if point:
                    error.args = (f"With {', '.join(f'{name}={label}' for name, label in point.items())}: {error}",)
                raise

    def tasks(self, done: set[int]) -> Iterator[Task]:
        """The runs that are not yet done."""
        for place, point in enumerate(self.grid):
            own_parts = self._own_parts_at(point)
            settings = cloudpickle.dumps((self.settings_at(point), own_parts))
            code = {
                name: digest for name, digest in self.code.items() if name in own_parts or name not in self.own_parts
            }
            for number, seed in enumerate(self.seeds, place * len(self.seeds)):
                if number not in done:
                    yield Task(number, self.problem, seed, settings, bool(self.own_parts), self.sources, code)

    @property
    def identity(self) -> dict[str, Any]:
        """All that the results depend on, in plain values."""
        return {
            "problem": self.problem,
            "settings": {name: self._label(name, value) for name, value in sorted(self.settings.items())},
            "vary": [[name, list(values)] for name, values in self.vary.items()],
            "seeds": self.seeds,
            "code": dict(sorted(self.code.items())),
        }

    @property
    def usual_folder(self) -> Path:
        """The same for the same sweep, so that it resumes without being told where."""
        return Path("runs", f"sweep-{hashlib.sha256(repr(self.identity).encode()).hexdigest()[:8]}")

    def _kind(self, name: str) -> Any:
        return None if name == "grid" else self.experiment.declared.declared()[name].metadata["kind"]

    def _label(self, name: str, value: Any) -> Any:
        return components.label(self._kind(name), value)

    def _values_at(self, point: dict[str, Any]) -> dict[str, Any]:
        return self.settings | {name: self.vary[name][label] for name, label in point.items()}

    def _own_parts_at(self, point: dict[str, Any]) -> dict[str, Any]:
        """Each file reference and Python object among the settings, by a name that says where it is."""
        own = {}
        for name, value in self._values_at(point).items():
            if isinstance(kind := self._kind(name), Part) and value is not None:
                place = f"{name}={without_folders(self._label(name, value))}"
                if name in point:
                    place += f" (value {list(self.vary[name]).index(point[name]) + 1})"
                several = isinstance(kind, Parts)
                parts = {f"{place} (item {n})": item for n, item in enumerate(value, 1)} if several else {place: value}
                own |= {key: part for key, part in parts.items() if is_reference(part) or not isinstance(part, str)}
        return own

    def _refuse_conflicts(self) -> None:
        if "run_seed" in self.vary:
            raise SmartcabError("The seed is not varied by name: set seeds.")
        if both := sorted(self.settings.keys() & self.vary.keys()):
            raise SmartcabError(f"{both[0]} is both set and varied.")
        given = self.settings.keys() | self.vary.keys()
        if "grid" in given and (sides := sorted(given & {"width", "height"})):
            raise SmartcabError(f"The size is given twice, as grid and as {' and '.join(sides)}.")

    def _parse(self, name: str, value: Any) -> Any:
        if name == "grid" and "width" in self.experiment.declared.declared():
            return "{width}x{height}".format_map(parse_grid(value))
        parsed, kind = self.experiment.declared.parse(name, value), self._kind(name)
        if isinstance(kind, Part) and kind.base and not (isinstance(parsed, str | None) or hasattr(parsed, "__dict__")):
            raise SmartcabError(f"{name} must be {kind.describe()}, not {value!r}.")
        return parsed

    def _parse_values(self, name: str, values: Any) -> dict[Any, Any]:
        """By their labels."""
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise SmartcabError(f"To vary {name}, give a list of values, not {values!r}.")
        parsed = [self._parse(name, value) for value in itertools.islice(values, MOST_SETTINGS + 1)]
        if not parsed:
            raise SmartcabError(f"To vary {name}, give one or more values.")
        if isinstance(values, Set):  # whose order changes from process to process
            parsed.sort(key=lambda value: str(self._label(name, value)))
        return dict(zip(labels_for(name, self._kind(name), parsed), parsed, strict=True))


def canonical(settings: Mapping[str, Any]) -> dict[str, Any]:
    """By the names that Python uses, where the command line's were given."""
    if not isinstance(settings, Mapping):
        raise SmartcabError(f"vary and settings must each be a dict, by the names of settings, not {settings!r}.")
    renamed = {}
    for given, value in settings.items():
        name = str(given).strip().lower().replace("-", "_")
        name = _ALIASES.get(name, name)
        if name in renamed:
            raise SmartcabError(f"{name} is given twice, the second time as {given}.")
        renamed[name] = value
    return renamed


def _parse_seeds(seeds: Any, first: int | None) -> list[int]:
    if isinstance(seeds, str | Mapping) or not isinstance(seeds, Iterable):
        seeds = range(first or 0, (first or 0) + Whole(1, MOST_RUNS).check("seeds", seeds))
    elif first is not None:
        raise SmartcabError("seed says where a count of seeds starts, so it has no effect on a list of seeds.")
    parsed = [SEEDS.check("seeds", seed) for seed in itertools.islice(seeds, MOST_RUNS + 1)]
    if not parsed or len(set(parsed)) < len(parsed):
        raise SmartcabError("seeds must be a count, or a list of different seeds.")
    return parsed

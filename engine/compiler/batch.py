"""One compiled function, run on many copies of a model's structs in one call."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import SmartcabError
from ..structs import Struct
from .backend import Backend
from .datatypes import Array
from .markers import assignments
from .program import Program
from .runtime import GaveUp
from .translation import field_name


class Batch:
    """Of `function(root, number) -> tuple`. The members share all of the root but the `originals`."""

    def __init__(self, backend: Backend, function: Any, root: Any, originals: Sequence[Struct], advice: str) -> None:
        self._backend, self._function, self._root, self._advice = backend, function, root, advice
        self._originals = originals
        self._members: Sequence[Sequence[Struct]] = ()
        self._bind()

    def __getstate__(self) -> dict[str, Any]:
        unbound = ("_program", "_holds", "_worlds", "_machine_code")
        return vars(self) | dict.fromkeys(unbound) | {"_assignments": -1}

    def set_members(self, members: Sequence[Sequence[Struct]]) -> None:
        self._members, self._assignments = members, -1

    def run(self, arguments: np.ndarray, leave_out: Sequence[int] = ()) -> np.ndarray:
        """The results, by [place in the tuple, member]."""
        if self._assignments != assignments.count or not self._holds():
            self._bind()
        program, addresses = self._program, self._addresses
        if leave_out:
            addresses = np.where(np.isin(range(len(addresses)), leave_out), 0, addresses)
        results = np.empty((len(program.translation.result.items), len(addresses)))
        for column in program.columns:
            column.copy_in()
        try:
            self._machine_code(program.world, addresses, np.ascontiguousarray(arguments, np.int64), results)
        except GaveUp:
            site = next(world.site for world in self._worlds if world.site >= 0)
            raise self._refusal(program.translation.sites[site].obstacle) from None
        return results

    def _bind(self) -> None:
        self._assignments = assignments.count
        translation, graph = self._backend.translate(self._function, self._root)
        if why := self._backend.why_not_compiling or translation.obstacle:
            raise self._refusal(why)
        self._program = program = Program(translation, graph)  # pyright: ignore[reportArgumentType]
        own = {id(struct) for struct in self._originals}
        for key, found in translation.found.items():
            value = getattr(program.world, field_name(key), None)
            shared_struct = isinstance(value, Struct) and id(value) not in own
            if key in translation.written or shared_struct or (isinstance(found, Array) and translation.changes_arrays):
                raise self._refusal(f"they would share {type(graph.groups[key[0]][0]).__name__}.{key[1]}")  # pyright: ignore
        self._holds, self._machine_code = translation.watch.still_holds, translation.machine_code(for_each=True)
        if translation.obstacle:
            raise self._refusal(translation.obstacle)
        shared = {name: getattr(program.world, name) for name in program.world.layout} | {"site": -1}
        self._worlds = []
        for structs in self._members:
            own = {id(original): struct for original, struct in zip(self._originals, structs, strict=True)}
            self._worlds.append(type(program.world)(**{name: own.get(id(each), each) for name, each in shared.items()}))
        self._addresses = np.array([ctypes.addressof(world) for world in self._worlds], np.int64)

    def _refusal(self, why: object) -> SmartcabError:
        return SmartcabError(f"The cities cannot be stepped together, because {why}: {self._advice}.")

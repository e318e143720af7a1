"""A translation, bound to the objects of one model."""

import copy
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .datatypes import Array, Several, Value
from .objects import Column, Graph, Numbers, field_for
from .runtime import GaveUp
from .translation import Translation, class_field_name, field_name

_BYTES_A_STEP = 20_000  # are copied in the time that Python takes to step one agent


class Undone(Exception):
    """Compiled code gave up at this obstacle, and all is as it was before the call."""


class Program:
    def __init__(self, translation: Translation, graph: Graph) -> None:
        self.translation = translation
        self.columns: list[Column] = []
        self.world: Any = translation.world_class(one=1.0)
        for key, found in translation.found.items():
            if isinstance(found, Numbers):
                self.columns.append(column := Column(graph.groups[key[0]], key[1], found, translation.written.get(key)))
                setattr(self.world, field_name(key), column.array)
                if key in translation.written:
                    setattr(self.world, class_field_name(key), column.classes_set)
            elif field_for(found):
                value = graph.value(*key)
                setattr(self.world, field_name(key), len(value) if isinstance(found, Several) else value)
        memory = self.world.changeable_memory()[1:] if translation.replays else []
        blocks = [np.frombuffer(block, np.uint8).data for block in {id(block): block for block in memory}.values()]
        self._copies = [(block, memoryview(bytearray(len(block)))) for block in blocks]
        self._held = [
            (graph.groups[group][0], name, graph.value(group, name))
            for (group, name), found in translation.found.items()
            if isinstance(found, Array | Value)
        ]
        arrays = (value for _, _, value in self._held if isinstance(value, np.ndarray) and value.flags.writeable)
        copied = sum(array.nbytes for array in arrays) if translation.replays else 0
        # For fewer ticks than this, Python is quicker than copying the arrays in case the call must be undone.
        self.least_ticks = copied // (_BYTES_A_STEP * sum(map(len, graph.groups)))

    def replaced(self) -> Iterator[tuple[str, bool]]:
        """The name of each array or constant that its object no longer holds, and whether it is an array."""
        for owner, name, value in self._held:
            now, is_array = getattr(owner, name, None), isinstance(value, np.ndarray)
            if now is not value and (is_array or repr(now) != repr(value)):
                yield name, is_array

    def runner(self, machine_code: Any) -> Callable[..., Any]:
        """It may raise Outdated before it starts, Undone, or GaveUp: then see `error`."""
        if self.columns or self.translation.replays:
            return functools.partial(self._run, machine_code)
        return functools.partial(machine_code, self.world)

    def _run(self, machine_code: Any, *arguments: int) -> Any:
        for column in self.columns:
            column.copy_in()
        for block, saved in self._copies:
            saved[:] = block
        try:
            result = machine_code(self.world, *arguments)
        except GaveUp:
            if not self.translation.replays:
                self._copy_out()
                raise
            for block, saved in self._copies:
                block[:] = saved
            raise Undone(self.translation.sites[self.world.site].obstacle) from None
        self._copy_out()
        return result

    def _copy_out(self) -> None:
        for column in self.columns:
            column.copy_out()

    def error(self) -> Exception:
        """What Python would have raised where compiled code gave up."""
        obstacle, error = self.translation.sites[self.world.site]
        raised: Any = copy.copy(error)
        raised.compiled_at = obstacle.file, obstacle.line
        raised.add_note(
            f"It was raised in compiled code, by {obstacle.function} ({obstacle.file}, line {obstacle.line})."
        )
        return raised

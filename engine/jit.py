"""How the engine is compiled: `inline` for its small functions, `entry` for those that Python calls too."""

import contextlib
import functools
import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.extending import overload, register_jitable

from .struct_types import SCALARS

Function = TypeVar("Function", bound=Callable[..., Any])

DISABLED = bool(vars(config)["DISABLE_JIT"])

# Compiled code allocates nothing, so it needs no reference counts.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: Any = {"forceinline": True, **_OPTIONS}

primitives: set[Callable[..., Any]] = set()  # every `inline` and `entry` function of the engine
seconds_compiling = 0.0


def _digest_of_engine() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(sources + repr(vars(config)["BOUNDSCHECK"]).encode()).hexdigest()[:12]


_ENGINE_DIGEST = _digest_of_engine()  # now, in case a file is edited while its older code is loaded


def inlined(function: Function) -> Function:
    """Let compiled code call `function`, at no cost. From Python it stays a plain function."""
    return cast(Function, register_jitable(**_INLINED)(function))


def inline(function: Function) -> Function:
    """The same, for a primitive that agents' methods may call. It must be annotated."""
    primitives.add(function)
    return inlined(function)


def compiled_as(machine_version: Callable[..., Any]) -> Callable[[Function], Function]:
    """For the few primitives that machine integers get for free, and Python's must spell out."""

    def register(function: Function) -> Function:
        overload(function, jit_options=_INLINED, strict=False)(lambda *arguments: machine_version)
        return function

    return register


def entry(function: Function) -> Function:
    """A primitive that is compiled at its first call from Python.

    Later calls skip Numba's type dispatch, which costs more than a tick. So numbers are converted as
    annotated, and every other argument must keep the type that it had in the first call.
    """
    if DISABLED:
        return function
    compiled: Any = None
    defaults = function.__defaults__ or ()  # which are never passed from Python

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            annotated = zip(function.__annotations__.values(), arguments + defaults, strict=False)
            signature = tuple(SCALARS.get(kind) or numba.typeof(value) for kind, value in annotated)
            compiled = compile_function(function, signature)
        return compiled(*arguments + defaults)

    overload(call, jit_options=_INLINED, strict=False)(lambda *arguments: function)
    primitives.add(call)
    return cast(Function, call)


class _NotCached(Exception):
    pass


class _CompileListener(event.Listener):
    """Numba tells it only when the cache has nothing."""

    def __init__(self, dispatcher: Any, cached_only: bool) -> None:
        self._dispatcher, self._cached_only = dispatcher, cached_only

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] is self._dispatcher:
            if self._cached_only:
                raise _NotCached
            _announce()

    def on_end(self, event: Any) -> None:
        pass


@functools.cache
def _announce() -> None:
    with contextlib.suppress(OSError):  # the terminal may be gone
        print("Compiling the simulation. This takes a few seconds, once for each version of the code.", file=sys.stderr)


def compile_function(function: Any, signature: tuple[Any, ...], cached_only: bool = False) -> Any:
    """Its machine code, from the cache if that has it. With `cached_only`, None if it has not."""
    global seconds_compiling
    started = time.perf_counter()
    # Numba's cache watches one file. With the digest in the name, an edit to any engine file is noticed.
    function.__qualname__ = f"{function.__name__}_{_ENGINE_DIGEST}"
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # with no writable folder anywhere, run uncached
        dispatcher.enable_caching()
    try:
        with event.install_listener("numba:compile", _CompileListener(dispatcher, cached_only)):
            try:
                return dispatcher.compile(signature)
            except (pickle.UnpicklingError, EOFError):
                dispatcher.recompile()  # which empties a damaged cache
                return dispatcher.compile(signature)
    except _NotCached:
        return None
    finally:
        seconds_compiling += time.perf_counter() - started

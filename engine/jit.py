"""How the engine is compiled: `inline` for its small functions, `entry` for those that Python calls."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# The engine allocates nothing, so it needs no reference counts; without them an array passes for free.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: Any = {"forceinline": True, **_OPTIONS}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


@functools.cache
def _engine_digest() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(sources + repr(vars(config)["BOUNDSCHECK"]).encode()).hexdigest()[:12]


@functools.cache
def _announce() -> None:
    print("Compiling the simulation. This takes a few seconds and is done once.", file=sys.stderr)


class _Announcer(event.Listener):
    def on_start(self, event: event.Event) -> None:
        _announce()

    def on_end(self, event: event.Event) -> None:
        pass


def inline(function: Function) -> Function:
    """Let compiled code call `function`, at no cost. From Python it stays a plain function."""
    return cast(Function, register_jitable(**_INLINED)(function))


def entry(function: Function) -> Function:
    """Compile `function` at its first call from Python. Compiled code can call it too.

    Later calls skip Numba's type dispatch, which costs more than a tick. So scalars are converted as
    annotated, and every other argument must keep the type it had in the first call.
    """
    compiled: Callable[..., Any] | None = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = _compile(function, arguments)
        return compiled(*arguments)

    overload(call, jit_options=_INLINED, strict=False)(lambda *arguments: function)
    # Numba's cache watches one file. With the digest in its name, an edit to any engine file is noticed.
    function.__qualname__ += f"_{_engine_digest()}"
    return cast(Function, call)


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # with no writable folder anywhere, run uncached
        dispatcher.enable_caching()
    annotated = zip(function.__annotations__.values(), arguments, strict=False)
    signature = tuple(_SCALARS.get(kind) or numba.typeof(value) for kind, value in annotated)
    with event.install_listener("numba:compile", _Announcer()):
        return dispatcher.compile(signature)

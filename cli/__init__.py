"""The `smartcab` command. Nothing heavy is imported until the arguments have been read."""

import contextlib
import gc
import importlib
import json
import sys
from argparse import Namespace
from collections.abc import Sequence

from .console import Console
from .parser import build_parser

BAD_INPUT, INTERRUPTED = 2, 130


def script() -> None:
    """As `main`, but quicker to start and stop."""
    # The imports make a million objects that live to the end, and searching them for garbage takes half a second.
    gc.set_threshold(100_000)
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help()
        return 0
    out, err = Console(sys.stdout), Console(sys.stderr)
    # With --json, all else that is printed, by us or by a user's code, goes to standard error.
    as_json = getattr(arguments, "json", False)
    with contextlib.redirect_stdout(err if as_json else out), contextlib.redirect_stderr(err):
        status, result = _run(arguments)
    if as_json and result is not None:
        print(json.dumps(result), file=out)
    out.flush()
    if out.error and not out.reader_left:
        print(f"smartcab: error: Cannot write the output: {out.error.strerror}.", file=err)
    err.flush()
    return status or int(out.error is not None)


def _run(arguments: Namespace) -> tuple[int, dict[str, object] | None]:
    try:
        result = importlib.import_module(f".{arguments.command}", __name__).run(arguments)
    except KeyboardInterrupt:
        print("smartcab: interrupted", file=sys.stderr)
        return INTERRUPTED, {"interrupted": True}
    except (Exception, SystemExit) as error:
        from .advice import explain

        if (message := explain(error)) is None:
            raise
        sys.stdout.flush()  # so that in a shared log the error comes last
        print(f"smartcab: error: {message}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        return BAD_INPUT, None
    return INTERRUPTED if result.get("interrupted") else int(bool(result.get("failed"))), result

"""The `smartcab` command. Nothing heavy is imported until the arguments have been read."""

import contextlib
import gc
import importlib
import json
import os
import sys
from collections.abc import Sequence

from .parser import build_parser

INTERRUPTED = 130


def script() -> None:
    """As `main`, but quicker to start and stop."""
    # The imports make a million objects that live to the end, and searching them for garbage takes half a second.
    gc.set_threshold(100_000)
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help()
        return 0
    as_json = getattr(arguments, "json", False)
    try:
        # With --json, all else that is printed, by us or by a user's code, goes to standard error.
        with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            result = importlib.import_module(f".{arguments.command}", __name__).run(arguments)
        if as_json:
            print(json.dumps(result))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("smartcab: interrupted", file=sys.stderr)
        if as_json:
            print(json.dumps({"interrupted": True}))
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        from .advice import explain

        if (message := explain(error)) is None:
            raise
        print(f"smartcab: error: {message}", file=sys.stderr)
        return 2
    return INTERRUPTED if result.get("interrupted") else int(bool(result.get("failed")))

"""Printing that cannot fail. A terminal closes, a pipe breaks, a name is not in the locale: the work goes on."""

import contextlib
import errno
import os
from typing import Any, TextIO


class Console:
    """Stands in for standard output or standard error."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream  # None if the process was started without it
        self.error: OSError | None = None

    def write(self, text: str) -> int:
        """Write, with escapes for what the encoding lacks."""
        try:
            self._call("write", text)
        except UnicodeEncodeError:
            self._call("write", text.encode(self.encoding, "backslashreplace").decode(self.encoding))
        return len(text)

    def flush(self) -> None:
        """Flush, unless writing has failed."""
        self._call("flush")

    def isatty(self) -> bool:
        """Whether a person is watching."""
        return self._stream is not None and self._stream.isatty()

    @property
    def reader_left(self) -> bool:
        """Whether the error only means that nobody is reading any more, as under `| head`."""
        return self.error is not None and self.error.errno in (errno.EPIPE, errno.EIO, errno.EINVAL)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _call(self, method: str, *arguments: str) -> None:
        if self._stream is None or self.error:
            return
        try:
            getattr(self._stream, method)(*arguments)
        except OSError as error:
            self.error = error
            # What is still in the buffer would fail again when Python exits.
            with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())

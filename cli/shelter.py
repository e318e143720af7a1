"""Nothing may end a command between the start of training and the save: no signal, and no error in a user's code."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class Shelter:
    """Holds back the signals that ask us to stop, and what is raised in an `attempt`."""

    def __init__(self) -> None:
        self.stop = threading.Event()  # set by the first signal
        self._errors: list[BaseException] = []
        self._signals_in_attempt: int | None = None

    @contextlib.contextmanager
    def from_signals(self) -> Iterator[None]:
        """People press Ctrl-C twice, and a closing terminal hangs up twice."""
        previous = {number: signal.signal(number, self._on_signal) for number in _stop_signals()}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """For work that runs a user's code. That may never return, so a second signal breaks it off."""
        try:
            try:
                self._signals_in_attempt = 0
                yield
            finally:
                self._signals_in_attempt = None
        except KeyboardInterrupt:
            self.stop.set()
        except (Exception, SystemExit) as error:
            self._errors.append(error)

    def raise_first(self, note: str = "") -> None:
        """Raise what was held back, if anything, with a note on what was saved."""
        if self._errors:
            if note:
                self._errors[0].add_note(note)
            raise self._errors[0]

    def _on_signal(self, *_: object) -> None:
        self.stop.set()
        if self._signals_in_attempt == 0:
            self._signals_in_attempt = 1
        elif self._signals_in_attempt == 1:
            self._signals_in_attempt = None
            raise KeyboardInterrupt


def _stop_signals() -> list[int]:
    """A closing terminal sends SIGHUP, or SIGBREAK on Windows. Under nohup it is ignored, and must stay so."""
    closing = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    return [signal.SIGINT, signal.SIGTERM, *(each for each in closing if signal.getsignal(each) != signal.SIG_IGN)]

"""Nothing may end a command between the start of training and the save: no signal, and no error in a user's code."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator

from ..engine import jit

GRACE_SECONDS = 5.0  # for an attempt to end by itself, after a `kill` or a hangup
_POLL_SECONDS = 0.1


class Shelter:
    """Holds back the signals that ask us to stop, and what is raised in an `attempt`."""

    def __init__(self) -> None:
        self.stop = threading.Event()  # set by the first signal
        self._errors: list[BaseException] = []
        self._signals_in_attempt: int | None = None
        self._unattended = False  # a signal came that nobody may be there to repeat
        self._seconds_overdue = 0.0  # of this attempt

    @contextlib.contextmanager
    def from_signals(self) -> Iterator[None]:
        """People press Ctrl-C twice, and a closing terminal hangs up twice."""
        previous = {number: signal.signal(number, self._on_signal) for number in _stop_signals()}
        done = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=(done,), daemon=True)  # as Windows has no SIGALRM
        watchdog.start()
        try:
            yield
        finally:
            done.set()
            watchdog.join()
            for number, handler in previous.items():
                signal.signal(number, handler)

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """For work that runs a user's code. That may never return, so a second signal, or time, breaks it off."""
        try:
            try:
                self._seconds_overdue, self._signals_in_attempt = 0.0, 0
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

    def _on_signal(self, number: int, _: object) -> None:
        self._unattended |= number != signal.SIGINT
        self.stop.set()
        if self._signals_in_attempt == 0:
            self._signals_in_attempt = 1
        elif self._signals_in_attempt == 1:
            self._signals_in_attempt = None
            raise KeyboardInterrupt

    def _watch(self, done: threading.Event) -> None:
        """Send the second signal that a closed terminal, or a single `kill`, never does."""
        while not done.wait(_POLL_SECONDS):
            if self._unattended and self._signals_in_attempt is not None and not _is_compiling():
                self._seconds_overdue += _POLL_SECONDS
                if self._seconds_overdue >= GRACE_SECONDS:
                    _interrupt_main_thread()


def _is_compiling() -> bool:
    frames = traceback.walk_stack(sys._current_frames()[_main_thread()])
    return any(frame.f_code is jit.compile_function.__code__ for frame, _ in frames)


def _interrupt_main_thread() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:  # aimed at that thread, so that it also wakes from a sleep or a read
        signal.pthread_kill(_main_thread(), signal.SIGINT)


def _main_thread() -> int:
    return threading.main_thread().ident or 0


def _stop_signals() -> list[int]:
    """A closing terminal sends SIGHUP, or SIGBREAK on Windows. Under nohup it is ignored, and must stay so."""
    closing = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    return [signal.SIGINT, signal.SIGTERM, *(each for each in closing if signal.getsignal(each) != signal.SIG_IGN)]

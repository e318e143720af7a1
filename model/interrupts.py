"""Ctrl-C, held back until the work is in a state that can be saved or resumed."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def patient_interrupt(*signals: int, endless: bool = False) -> Iterator[threading.Event]:
    """The first of these signals only sets the event. A second one interrupts, unless patience is `endless`."""
    asked = threading.Event()

    def handle(*_: object) -> None:
        if asked.is_set() and not endless:
            raise KeyboardInterrupt
        asked.set()

    previous = {number: signal.signal(number, handle) for number in signals}
    try:
        yield asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def interrupt_afterwards() -> Iterator[None]:
    """Raise Ctrl-C when the block ends, unless it is someone else's to handle."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    ours = on_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with patient_interrupt(*[signal.SIGINT] * ours) as asked:
        yield
    if asked.is_set():
        raise KeyboardInterrupt

"""The progress bar of the commands and of sweeps."""

import sys
import threading
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):
    monitor_interval = 0  # no thread of its own: a sweep forks its workers


_Bar.set_lock(threading.RLock())  # its own is a semaphore, which a killed process would leak


def progress_bar(total: int, unit: str, initial: int = 0, shown: bool = True) -> Any:
    """It appears once the work has taken a moment. In a log file, it writes a line now and then."""
    interval = 0.1 if sys.stderr.isatty() else 2
    return _Bar(
        total=total,
        initial=initial,
        unit=f" {unit}",
        leave=False,
        delay=interval,
        mininterval=interval,
        miniters=1,
        disable=not shown,
    )

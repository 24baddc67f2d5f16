"""Letting requests go before bulk work, in the operating system and in the interpreter."""

import contextlib
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

_NICER_BY = 10
# A request lets go of the interpreter lock at each read and write, and by default waits 5 ms to get it back.
_SWITCH_SECONDS = 0.0002
_OVERLOADED_PER_CORE = 2

_this_thread = threading.local()


def favour_requests() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)


def in_background() -> bool:
    return getattr(_this_thread, "in_background", False)


class BackgroundThreads:
    """Two pools, because a thread cannot raise its priority again."""

    def __init__(self, count: int, name: str) -> None:
        self._low = ThreadPoolExecutor(count, name, _begin, (_NICER_BY,))
        self._usual = ThreadPoolExecutor(count, name, _begin, (0,))

    def pool(self) -> ThreadPoolExecutor:
        # Only on Linux has a thread a priority of its own. On an overloaded machine a low one would starve,
        # and hold up requests whenever that happened to it with the interpreter lock in hand.
        if sys.platform == "linux" and os.getloadavg()[0] < _OVERLOADED_PER_CORE * (os.cpu_count() or 1):
            return self._low
        return self._usual


def _begin(nicer_by: int) -> None:
    _this_thread.in_background = True
    if nicer_by and sys.platform == "linux":
        with contextlib.suppress(OSError):
            usual = os.getpriority(os.PRIO_PROCESS, os.getpid())
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), usual + nicer_by)

"""The lock that makes one daemon a home. The system frees it when its holder dies, so it is never stale.

Hooks import this, and `filelock` takes longer to import than a hook takes to run.
"""

from __future__ import annotations

import os
import sys
import time

from ...graph.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FILE_NAME = "daemon.lock"


def acquire(home: Home) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if someone else holds it."""
    home.ensure()
    descriptor = os.open(home.file(_FILE_NAME), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(1000):
        if try_lock(descriptor, shared=False):
            return descriptor
        if is_held(home):
            break
        time.sleep(0.005)  # Someone was only looking.
    os.close(descriptor)
    return None


def is_held(home: Home, while_free: Callable[[Home], None] | None = None) -> bool:
    """If it is free, `while_free` runs before anyone can acquire it."""
    try:
        descriptor = os.open(home.file(_FILE_NAME), os.O_RDONLY)
    except OSError:
        return False
    try:
        free = try_lock(descriptor, shared=True)
        if free and while_free:
            while_free(home)
        return not free
    finally:
        os.close(descriptor)


def still_guards(home: Home, descriptor: int) -> bool:
    """False once the home was deleted or moved away from under its daemon."""
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(home.file(_FILE_NAME)))
    except FileNotFoundError:
        return False


if sys.platform == "win32":
    import msvcrt

    def try_lock(descriptor: int, shared: bool) -> bool:
        # Windows has no shared locks here, so one who only looks can be in the way for a moment.
        for _ in range(3):
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except PermissionError:
                time.sleep(0.001)
                continue
            return True
        return False

else:
    import fcntl

    def try_lock(descriptor: int, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

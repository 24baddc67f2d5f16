"""Starting or nudging the daemon without waiting for it. Hooks import this, so it stays light."""

from __future__ import annotations

import os
import sys
import time

from ...graph.allocator import THRIFTY_MALLOC
from ...graph.home import Home
from ...schema.errors import EverwhenError
from .state import clear_failure, read_failure, read_state, take_home

CONSOLE_LOG = ("logs", "console.log")
_CONSOLE_LOG_BYTES = 1_000_000
# Hooks fire often, and a daemon that cannot start would otherwise be tried by each one.
_SECONDS_AFTER_FAILURE = 60
_NUDGE_SECONDS = 0.05


def wake(home: Home) -> None:
    """Never raises: what was appended to the outbox is safe, and is found whenever a daemon next runs."""
    try:
        state = read_state(home)
        if state is None:
            if read_failure(home, within_seconds=_SECONDS_AFTER_FAILURE) is None:
                start_unless_running(home)
        elif state.is_outdated():
            _spawn(home, ["--replace"])
        elif state.url:
            from .ask import post

            post(state.url, home.token(), "/wake", "", time.monotonic() + _NUDGE_SECONDS)
    except (OSError, EverwhenError):
        pass


def start_unless_running(home: Home) -> bool:
    """The daemon inherits the lock, so of any number of racing callers only one starts a process."""
    descriptor = take_home(home)
    if descriptor is None:
        return False
    clear_failure(home)
    if sys.platform == "win32":  # Locks are not inherited there: the daemons race, and the losers leave.
        os.close(descriptor)
        _spawn(home, [])
        return True
    import fcntl

    # Were our own standard streams closed, the lock would sit where the daemon's streams go.
    inherited = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 3)
    os.close(descriptor)
    try:
        _spawn(home, [f"--lock={inherited}"], inherited)
    finally:
        os.close(inherited)
    return True


def daemon_command() -> list[str]:
    # -P keeps the working folder off the import path.
    return [sys.executable, "-P", "-m", "everwhen.api.daemon"]


def _spawn(home: Home, arguments: list[str], *descriptors: int) -> None:
    import subprocess
    import warnings

    os.makedirs(home.file("logs"), mode=0o700, exist_ok=True)
    path = home.file(*CONSOLE_LOG)
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with open(path, "ab") as console, warnings.catch_warnings():
        if console.tell() > _CONSOLE_LOG_BYTES:
            console.truncate(0)
        warnings.simplefilter("ignore", ResourceWarning)  # It is meant to outlive us.
        subprocess.Popen(
            [*daemon_command(), "--detach", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            cwd=home.path,
            env={**THRIFTY_MALLOC, **os.environ, "EVERWHEN_HOME": home.path, "EVERWHEN_CACHE": home.cache},
            pass_fds=descriptors,
            start_new_session=True,
            creationflags=flags,
        )

"""Starting and stopping a home's daemon from another process."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator

from ...graph.home import Home
from ...schema.errors import DaemonUnavailable
from . import lock
from .state import State, clear_state, read_failure, read_state, take_home

_START_SECONDS = 180
_STOP_GRACE_SECONDS = 45
_PAUSE_SECONDS = 0.03


def running_url(home: Home) -> str | None:
    """The base URL, if a daemon is answering. Starts nothing."""
    state = read_state(home)
    return state.url or None if state else None


def ensure_running(home: Home) -> str:
    """The base URL, as soon as HTTP answers; the graph may still be starting. An older daemon is replaced."""
    state = read_state(home)
    if state and state.url and not state.is_outdated():
        return state.url
    from .downloads import fetch_what_a_start_needs
    from .wake import CONSOLE_LOG, start_unless_running

    fetch_what_a_start_needs(home)
    attempts, deadline = 0, time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        state = read_state(home)
        if state and state.is_outdated():
            end_daemon(state)
        elif state and state.url:
            return state.url
        elif not lock.is_held(home):
            if attempts and (failure := read_failure(home)):
                raise failure
            if attempts == 3:
                raise DaemonUnavailable(f"The daemon ends as soon as it starts. Read {home.file(*CONSOLE_LOG)}.")
            if start_unless_running(home):
                attempts += 1
                _wait_until_held(home)
        time.sleep(_PAUSE_SECONDS)
    raise DaemonUnavailable(
        f"The daemon did not answer within {_START_SECONDS} s: it is stuck, or a command such as `everwhen restore` "
        "has the home to itself. Read `everwhen logs`, then try `everwhen restart`."
    )


def stop(home: Home) -> bool:
    """End the daemon and its Neo4j, also one that a killed daemon left. Says whether anything ran."""
    if not os.path.isdir(home.path):
        return False
    with stopped(home) as was_running:
        return was_running


@contextlib.contextmanager
def stopped(home: Home) -> Iterator[bool]:
    """Stop everything and keep it stopped, hooks notwithstanding, for work that needs the home to itself."""
    from ...graph.server.managed import end_servers

    was_running, deadline = False, time.monotonic() + _START_SECONDS
    while (descriptor := take_home(home)) is None:
        if time.monotonic() > deadline:
            raise DaemonUnavailable(f"Another everwhen command has {home.path} to itself. Try again when it is done.")
        if state := read_state(home):
            was_running = True
            end_daemon(state)
        time.sleep(_PAUSE_SECONDS)
    try:
        yield bool(end_servers(home)) or was_running
    finally:
        clear_state(home)
        os.close(descriptor)


def end_daemon(state: State) -> None:
    import psutil

    from ...graph.server.processes import end

    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(state.pid)
        # From outside a container, the pid of a daemon inside names some other process.
        if not _is_ours(process.cmdline()):
            raise DaemonUnavailable("This home's daemon runs in a container or on another machine. Stop it there.")
        end(process, _STOP_GRACE_SECONDS)


def _is_ours(command_line: list[str]) -> bool:
    """A process that is ending has no command line."""
    return not command_line or any("everwhen" in argument for argument in command_line)


def _wait_until_held(home: Home) -> None:
    """Returns at once where the daemon inherits the lock."""
    deadline = time.monotonic() + 5
    while not lock.is_held(home) and read_failure(home) is None and time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)

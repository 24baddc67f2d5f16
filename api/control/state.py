"""What a daemon tells the other processes of its home, through small files. Hooks import this."""

from __future__ import annotations

import json
import os
import time

from ...graph.home import Home, replace_private_file
from ...schema.errors import EverwhenError, error_for
from ...schema.version import VERSION
from . import lock

_STATE_FILE = "daemon.json"
_FAILURE_FILE = "daemon-failure.json"


class State:
    """Releases read each other's state, so keys are only ever added."""

    def __init__(self, pid: int, version: str, code: str, installed_at: float, **later: object) -> None:
        self.pid = pid
        self.version = version
        # Where the daemon's code is installed, and when it was.
        self.code = code
        self.installed_at = installed_at
        # Empty until HTTP answers.
        self.url = str(later.get("url", ""))
        self.asleep = bool(later.get("asleep"))
        self.settings_digest = str(later.get("settings_digest", ""))

    @classmethod
    def of_this_process(cls) -> State:
        return cls(os.getpid(), VERSION, __file__, os.stat(__file__).st_mtime)

    def is_outdated(self) -> bool:
        """Whether this process has newer code. Two installations of one release leave each other's daemon alone."""
        if self.version != VERSION:
            return _release(self.version) < _release(VERSION)
        return _installation(self.code) == _installation(__file__) and self.installed_at < os.stat(__file__).st_mtime

    def publish(self, home: Home) -> None:
        replace_private_file(home.file(_STATE_FILE), json.dumps(vars(self)))


def read_state(home: Home) -> State | None:
    """None unless a daemon is alive, so that the token is never sent to whoever took over a dead one's port."""
    if not lock.is_held(home):
        return None
    try:
        with open(home.file(_STATE_FILE), encoding="utf-8") as file:
            return State(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def take_home(home: Home) -> int | None:
    """Acquire the lock. What a killed daemon left is cleared first, or it would look alive for a moment."""
    return None if lock.is_held(home, while_free=clear_state) else lock.acquire(home)


def clear_state(home: Home) -> None:
    _remove(home.file(_STATE_FILE))


def record_failure(home: Home, error: EverwhenError) -> None:
    replace_private_file(home.file(_FAILURE_FILE), json.dumps({"code": error.code, "message": str(error)}))


def read_failure(home: Home, within_seconds: float = float("inf")) -> EverwhenError | None:
    """Why the last start failed."""
    try:
        if time.time() - os.stat(home.file(_FAILURE_FILE)).st_mtime > within_seconds:
            return None
        with open(home.file(_FAILURE_FILE), encoding="utf-8") as file:
            return error_for(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def clear_failure(home: Home) -> None:
    _remove(home.file(_FAILURE_FILE))


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(path)
    except OSError:  # It is gone already, or Windows refuses while a reader has it open.
        pass


def _installation(code: str) -> str:
    """The `api` folder: this file has not always been in the same room."""
    return os.path.dirname(os.path.dirname(code))

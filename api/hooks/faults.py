"""A hook must not disturb its host, so its faults go to `logs/hooks.log` in the home. Keep this light."""

from __future__ import annotations

import os
import time

from ...graph.home import Home
from ...schema.errors import EverwhenError

LOG = ("logs", "hooks.log")
_LOG_BYTES = 500_000


class Logged:
    """A fault inside the block is logged and ends only the block."""

    def __init__(self, home: Home, host: str) -> None:
        self._home = home
        self._host = host

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Exception):
            self.log(error)
        return isinstance(error, Exception)

    def log(self, error: Exception) -> None:
        try:
            self._write(error)
        except (OSError, EverwhenError):
            return

    def _write(self, error: Exception) -> None:
        line = f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {self._host} {_described(error)}\n"
        self._home.ensure()
        os.makedirs(self._home.file(LOG[0]), mode=0o700, exist_ok=True)
        path = self._home.file(*LOG)
        with open(path, "a", encoding="utf-8", errors="replace") as log:
            log.write(line)
        if os.path.getsize(path) > _LOG_BYTES:
            os.replace(path, path + ".1")


def _described(error: Exception) -> str:
    if isinstance(error, EverwhenError | OSError) or type(error).__module__.endswith(("sqlite3", "outbox.damage")):
        return str(error)
    # Any other message may quote the payload, which was not redacted.
    place, trace = "", error.__traceback__
    while trace:
        place, trace = f"{trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}", trace.tb_next
    return f"{type(error).__name__} at {place}"

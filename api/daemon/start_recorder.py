"""Has Neo4j's start cache recorded while nobody needs the machine. A process of its own does the work."""

import subprocess
import sys

import psutil

from ...graph.server.processes import end

_QUIET_SECONDS = 300
_IDLE_LOAD_PER_CORE = 0.3
# The recording runs a second Neo4j and a second daemon.
_LEAST_FREE_BYTES = 2_000_000_000
_STOP_GRACE_SECONDS = 15


def machine_is_idle() -> bool:
    is_calm = psutil.getloadavg()[0] < _IDLE_LOAD_PER_CORE * (psutil.cpu_count() or 1)
    return is_calm and psutil.virtual_memory().available > _LEAST_FREE_BYTES


class StartRecorder:
    """It tries once in a daemon's life. The process leaves at once if there is a cache."""

    def __init__(self) -> None:
        self._process: psutil.Popen | None = None

    def consider(self, quiet_seconds: float) -> None:
        """`quiet_seconds` have passed since the daemon's last request or work."""
        if self._process:
            self._process.poll()
        elif quiet_seconds >= _QUIET_SECONDS and machine_is_idle():
            command = [sys.executable, "-P", "-m", "everwhen.api.cli.demo.rehearsal"]
            self._process = psutil.Popen(command, stdin=subprocess.DEVNULL)

    def stop(self) -> None:
        if self._process:
            end(self._process, _STOP_GRACE_SECONDS)

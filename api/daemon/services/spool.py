"""Takes into the outbox what hooks had to leave beside it."""

import logging
import sqlite3
import threading
from collections.abc import Callable

from ....graph.outbox.spool import spooled
from ....schema.errors import OutboxFull
from ...runtime import Runtime

_POLL_SECONDS = 1.0
_FAILURE_PAUSE_SECONDS = 10.0

log = logging.getLogger(__name__)


def start(runtime: Runtime) -> Callable[[], None]:
    stopping = threading.Event()

    def waiting() -> int:
        return len(spooled(runtime.home.outbox_path))

    def run() -> None:
        pause_seconds = 0.0
        while not stopping.wait(pause_seconds):
            pause_seconds = _POLL_SECONDS
            try:
                if waiting():
                    runtime.outbox.append([])
                    runtime.wake()
            except (sqlite3.Error, OSError, OutboxFull) as error:
                log.warning("What hooks left beside the outbox cannot be taken in yet: %s", error)
                pause_seconds = _FAILURE_PAUSE_SECONDS

    runtime.pending_counters.append(waiting)
    threading.Thread(target=run, name="spool", daemon=True).start()

    def stop() -> None:
        stopping.set()
        runtime.pending_counters.remove(waiting)

    return stop

"""What runs behind the HTTP server: started, released when idle, woken, and mended when Neo4j hangs."""

import contextlib
import ctypes
import gc
import logging
import sys
import time

import psutil

from ...graph.server.probe import answers_a_read
from ..control.state import State, read_state
from ..http.activity import Activity
from ..runtime import Runtime
from .services import branches, checkouts, erasure, history, llm, rehearsal, rereading, secrets, upkeep, warming, writes
from .services.service import Service, Shift
from .start_recorder import StartRecorder

log = logging.getLogger(__name__)

_SERVICES: list[Service] = [
    branches.start,
    writes.keep_briefs,
    warming.start,
    writes.link_fixes,
    history.start,
    checkouts.start,
    llm.start,
    rereading.start,
    rehearsal.start,
    writes.drain_spool,
    writes.keep_reserve,
    upkeep.start,
    erasure.start,
    secrets.start,
]
_SECONDS_DOWN_BEFORE_RESTART = 30
_GROWTH_WORTH_RETURNING_BYTES = 24_000_000


class Keeper:
    def __init__(self, runtime: Runtime, state: State, idle_seconds: float) -> None:
        self.activity = Activity(self._sleep, self._resume)
        self._runtime, self._state, self._idle_seconds = runtime, state, idle_seconds
        self._shift = Shift()
        self._start_recorder = StartRecorder()
        self._last_well_at = time.monotonic()
        self._lean_bytes = _resident_bytes()

    def start(self) -> None:
        # Services come first, so that they hear of the writes that were queued meanwhile.
        self._start_services()
        self._runtime.start()

    def stop(self) -> None:
        self._start_recorder.stop()
        self._stop_services()
        self._runtime.stop()

    def look_after(self) -> None:
        """Called every few seconds."""
        try:
            if read_state(self._runtime.home) is None:  # Without that file nobody can reach or stop us.
                self._publish(self._state.asleep)
            self._restart_neo4j_if_hung()
            if not self._runtime.idle:
                self.activity.touch()
                self.activity.wake_up()
                return
            self._slim_after_work()
            if self._runtime.server:
                self._start_recorder.consider(self.activity.quiet_seconds)
            if self._idle_seconds and not any(reason() for reason in list(self._runtime.reasons_to_stay_awake)):
                self.activity.sleep_if_idle_for(self._idle_seconds)
        except Exception:
            log.exception("The daemon's upkeep failed, and will be tried again.")

    def _slim_after_work(self) -> None:
        """An import leaves free memory scattered through the heap."""
        self._lean_bytes = min(self._lean_bytes, resident := _resident_bytes())
        if resident > self._lean_bytes + _GROWTH_WORTH_RETURNING_BYTES:
            _return_free_memory()
            self._lean_bytes = _resident_bytes()

    def _restart_neo4j_if_hung(self) -> None:
        """After a full disk, or when frozen, the process lives on and serves nothing."""
        server = self._runtime.server
        if server is None or not server.listening or self._runtime.graph_up:
            self._last_well_at = time.monotonic()
        elif time.monotonic() - self._last_well_at > _SECONDS_DOWN_BEFORE_RESTART:
            if not answers_a_read(server.address):
                log.warning("Neo4j is running but does not answer. Restarting it.")
                server.restart()
            self._last_well_at = time.monotonic()

    def _sleep(self) -> None:
        log.info("Idle: releasing Neo4j and the models.")
        self._publish(asleep=True)
        self._stop_services()
        self._runtime.sleep()
        if self._runtime.server:
            self._runtime.server.stop()
        _return_free_memory()

    def _resume(self) -> None:
        log.info("Waking.")
        if self._runtime.server:
            self._runtime.server.start()
        self._start_services()
        self._runtime.resume()
        self._publish(asleep=False)

    def _publish(self, asleep: bool) -> None:
        self._state.asleep = asleep
        with contextlib.suppress(OSError):
            self._state.publish(self._runtime.home)

    def _start_services(self) -> None:
        self._shift = Shift()
        for start in _SERVICES:
            start(self._runtime, self._shift)

    def _stop_services(self) -> None:
        try:
            self._shift.end()
        except Exception:
            log.exception("A background service did not stop cleanly.")


def _resident_bytes() -> int:
    return psutil.Process().memory_info().rss


def _return_free_memory() -> None:
    gc.collect()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).malloc_trim(0)

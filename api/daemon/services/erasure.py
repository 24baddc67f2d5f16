"""Rewrites the private Neo4j's store after a `forget`, so that the text leaves the disk with no further command."""

import logging
import threading
import time

from ....graph.apply.forgetting.purge import purge_outbox
from ....graph.outbox.connection import QUEUED
from ....graph.server.erasure import LATEST_SECONDS, QUIET_SECONDS, pending_notice, pending_since
from ....graph.server.managed import ManagedNeo4j
from ....graph.store.pulse import LOCK_CLOCK, read_pulse
from ....graph.transfer.rebuild import clear_the_rest, copy_store, require_room
from ....graph.transfer.staging import discard_staging, running, staging_home, swap_in
from ....schema.errors import EverwhenError, SetupError
from ...runtime import Runtime
from .service import Shift

_POLL_SECONDS = 1
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 30, 1_800
_STOP_SECONDS = 20

log = logging.getLogger(__name__)


class _Stopping(Exception):
    pass


class _Eraser:
    """Reads go on during the copy, and writes wait in the outbox. Until the last rename the old store is the store."""

    def __init__(self, runtime: Runtime, server: ManagedNeo4j, stopping: threading.Event) -> None:
        self._runtime, self._server, self._stopping = runtime, server, stopping
        self._state = ""
        self._applied, self._applied_at = -1, 0.0

    def notices(self) -> list[str]:
        since = pending_since(self._runtime.home)
        return [] if since is None else [pending_notice(since, self._state)]

    def run(self) -> None:
        discard_staging(self._runtime.home)
        pause_seconds, retry_seconds = _POLL_SECONDS, _FIRST_RETRY_SECONDS
        while not self._stopping.wait(pause_seconds):
            pause_seconds = _POLL_SECONDS
            try:
                if self._is_due():
                    self._state = "The daemon is rewriting them now."
                    self._rewrite()
                    self._state, retry_seconds = "", _FIRST_RETRY_SECONDS
            except Exception as error:
                if self._stopping.is_set():
                    return
                log.error("The store could not be rewritten", exc_info=error)
                reason = str(error) if isinstance(error, EverwhenError | OSError) else "Read `everwhen logs`."
                self._state = f"Rewriting them has failed, and will be tried again. {reason}"
                pause_seconds, retry_seconds = retry_seconds, min(2 * retry_seconds, _LONGEST_RETRY_SECONDS)

    def _is_due(self) -> bool:
        runtime = self._runtime
        if self._applied != runtime.applier.applied:
            self._applied, self._applied_at = runtime.applier.applied, time.monotonic()
        if (since := pending_since(runtime.home)) is None or not runtime.graph_up:
            return False
        is_quiet = time.monotonic() > self._applied_at + QUIET_SECONDS and not runtime.outbox.count(QUEUED)
        return is_quiet or abs(time.time() - since) > LATEST_SECONDS

    def _rewrite(self) -> None:
        runtime = self._runtime
        home, graph, worker = runtime.home, runtime.graph, runtime.worker
        require_room(home)
        with staging_home(home) as staging, worker.holding() as hold:
            with running(staging, self._go_on) as new:
                hold()
                purge_outbox(runtime.backend)
                before = read_pulse(graph, runtime.outbox.id)
                copy_store(graph, new, lambda done, total: self._go_on())
            runtime.outbox.compact()
            runtime.backend.fallback.compact()
            with graph.write() as transaction:  # An export holds the clock until it is whole.
                transaction.run(LOCK_CLOCK)
            worker.let_requests_finish()
            if read_pulse(graph, runtime.outbox.id) != before:
                raise SetupError("Something else wrote to the store meanwhile.")
            self._go_on()
            graph.disconnect()
            self._server.stop()
            try:
                clear_the_rest(home, staging)
                swap_in(home, staging)
            finally:
                if not self._stopping.is_set():
                    self._server.start()
        log.info("Rewrote the store, so what was forgotten has left the disk.")

    def _go_on(self) -> None:
        if self._stopping.is_set():
            raise _Stopping


def start(runtime: Runtime, shift: Shift) -> None:
    if runtime.server is None:
        return
    eraser = _Eraser(runtime, runtime.server, shift.over)
    shift.enlist(runtime.notice_sources, eraser.notices)
    shift.enlist(runtime.reasons_to_stay_awake, lambda: pending_since(runtime.home) is not None)
    shift.callback(shift.spawn("erasure", eraser.run).join, _STOP_SECONDS)

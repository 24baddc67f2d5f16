"""The thread that keeps this home's own files in step: purging, pruning and filling the fallback."""

import logging
import threading
import time
from collections.abc import Callable

from ...schema.errors import GraphUnavailable
from ...schema.settings import Outages
from ..fallback.mirror import refresh
from ..fallback.queued import catch_up
from ..outbox.connection import PARKED, QUEUED
from ..outbox.inspection import drop_parked, retry_parked
from ..outbox.pruning import prune, set_size_limit
from ..store.backend import Backend
from ..work.offline import snapshot
from .forgetting.purge import purge_outbox

_ROUND_SECONDS = 1.0
_PRUNE_SECONDS = 600
# While events are being applied, copying each would slow them; the outbox stands in for what is not copied yet.
_BUSY_MIRROR_SECONDS = 15
_FAILURE_PAUSE_SECONDS = 10
_LONGEST_GIVING_WAY_SECONDS = 5
_TARGETS = """
UNWIND $rows AS row RETURN row[0] AS event, EXISTS { (:Tombstone {id: row[1]}) } AND row[2] AS moot,
  EXISTS { (:Assertion {id: row[1], project: row[3]}) }
    OR EXISTS { (:Observation {id: row[1], project: row[3]}) } AS arrived
"""

log = logging.getLogger(__name__)


class Chores:
    def __init__(self, backend: Backend, settings: Outages, nudge_applier: Callable[[], None]) -> None:
        self._backend = backend
        self._settings = settings
        self._nudge_applier = nudge_applier
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="chores", daemon=True)
        # The graph's last recorded time, set by whoever reads it.
        self.clock = 0
        self._purged: object = None
        self._mirrored = self._pruned = object()
        self._mirrored_at = self._pruned_at = float("-inf")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(2)

    def _run(self) -> None:
        pause_seconds = 0.0
        while not self._stopping.wait(pause_seconds):
            pause_seconds = _ROUND_SECONDS
            try:
                self._backend.outbox.check()
                if self._backend.outbox.unscrubbed:
                    self._backend.outbox.scrub()
                self._prune()
                if self._backend.graph.up:
                    self._give_way()
                    self._follow_other_machines()
                    self._mirror()
                elif (self.clock or self._backend.fallback.wanted) and not catch_up(self._backend, 0):
                    # Not during a start that nobody has asked anything of, which would only be slowed.
                    pause_seconds = 0.01
            except GraphUnavailable:
                pass
            except Exception:
                if not self._stopping.is_set():
                    log.exception("Tidying the outbox and the fallback failed, and will be tried again")
                pause_seconds = _FAILURE_PAUSE_SECONDS

    def _give_way(self) -> None:
        """To requests. After a start, planning a statement takes up to a second of a core that they need."""
        latest = time.monotonic() + _LONGEST_GIVING_WAY_SECONDS
        while self._backend.graph.in_use and time.monotonic() < latest:
            if self._stopping.wait(_ROUND_SECONDS / 10):
                return

    def _prune(self) -> None:
        outbox = self._backend.outbox
        if self._pruned != outbox.delivered_through or time.monotonic() > self._pruned_at + _PRUNE_SECONDS:
            self._pruned, self._pruned_at = outbox.delivered_through, time.monotonic()
            set_size_limit(outbox, self._settings)
            prune(outbox, self._settings)

    def _follow_other_machines(self) -> None:
        if self._purged != (state := (self.clock, self._backend.outbox.id)):
            purge_outbox(self._backend)
            self._release_parked()
            self._purged = state

    def _release_parked(self) -> None:
        """The record that an event named may since have come from another machine, or have been forgotten."""
        outbox = self._backend.outbox
        rows = outbox.select(
            "SELECT id, waits_for, kind, project FROM events WHERE state = ? AND waits_for IS NOT NULL LIMIT 1000",
            PARKED,
        )
        if rows:
            asked = [
                [event, target, kind in ("end_fact", "retract_fact"), project] for event, target, kind, project in rows
            ]
            found = self._backend.graph.read(_TARGETS, rows=asked)
            if moot := [row["event"] for row in found if row["moot"] and not row["arrived"]]:
                drop_parked(outbox, moot)
            if arrived := [row["event"] for row in found if row["arrived"]]:
                retry_parked(outbox, arrived)
                self._nudge_applier()

    def _mirror(self) -> None:
        fallback, outbox = self._backend.fallback, self._backend.outbox
        state, imported = (self.clock, fallback.generation, len(fallback.wanted)), fallback.imports_behind
        if state == self._mirrored and not imported:
            return
        if time.monotonic() < self._mirrored_at + _BUSY_MIRROR_SECONDS and outbox.count(QUEUED):
            return
        done = True
        try:
            if done := refresh(self._backend, self._settings, snapshot):
                self._mirrored, self._mirrored_at = state, time.monotonic()
        finally:
            # A copy that cannot be made, as on a full disk, must not keep an import from finishing.
            fallback.imports_behind -= imported * done

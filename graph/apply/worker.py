"""The thread that connects to the graph, sets right what happened to it meanwhile, and keeps the applier going."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ...schema.errors import GraphUnavailable, OutboxFull, SetupError
from ...schema.settings import Outages
from ..outbox.connection import QUEUED
from ..server.managed import ManagedNeo4j
from ..server.watchdog import Watchdog
from ..store.backend import Backend
from ..store.database import Refused, StoreFull, WrongCredentials
from ..store.migrations.runner import MigrationNeeded, current_format, migrate, open_store
from ..store.pulse import STORE_CHANGED, Pulse, read_pulse
from ..transfer.before_migration import back_up_before_migrating
from .applier import Applier
from .chores import Chores
from .forgetting.again import forget_again
from .refill import AFTER_REPLAY, BEFORE_REPLAY, DONE, REFILL_STAGE, reconcile

# Hooks write to the outbox from other processes, and their nudge can be lost.
_POLL_SECONDS = 1.0
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0
_SETUP_PAUSE_SECONDS = 10.0
# While the applier is held, a caller waits this long for its write before it is told that the write is queued.
_HELD_WRITE_SECONDS = 60
_LULL_SECONDS, _LONGEST_WAIT_FOR_LULL_SECONDS = 0.3, 20

log = logging.getLogger(__name__)


class Worker:
    """`server` gives the managed Neo4j, if there is one."""

    def __init__(
        self, backend: Backend, applier: Applier, settings: Outages, server: Callable[[], ManagedNeo4j | None]
    ) -> None:
        self._backend = backend
        self._applier = applier
        self._server = server
        self._stopping = threading.Event()
        self._hurried = threading.Event()
        self._thread = threading.Thread(target=self._run, name="applier", daemon=True)
        self._chores = Chores(backend, settings, applier.nudged.set)
        self._watchdog = Watchdog(backend.graph, self._probe, settings.notice_seconds, server)
        self._pulse: Pulse | None = None
        self._refill_stage = DONE
        self._last_failure = ""
        self.tried_connecting = False
        self.has_connected = False
        self._migrating = False
        self._turning = threading.Lock()
        self._held = False
        # From when requests are to wait for a planned restart of Neo4j, until it answers again.
        self.restarting = False
        self.busy = True
        # What stands in the way that waiting will not cure.
        self.problem: str | None = None

    def start(self) -> None:
        for part in (self._thread, self._watchdog, self._chores):
            part.start()

    def hurry(self) -> None:
        """Cut the back-off short."""
        self._hurried.set()
        self._applier.nudged.set()

    def stop(self, patience_seconds: float = 5) -> None:
        """A batch that is cut short is applied by the next run."""
        self._stopping.set()
        self.hurry()
        self._thread.join(patience_seconds)
        self._chores.stop()
        self._watchdog.stop()

    @contextmanager
    def holding(self) -> Iterator[Callable[[], None]]:
        """Gives a function. From its return until the block ends, this daemon changes nothing in the graph."""

        def hold() -> None:
            self._held, self._applier.patient_until = True, time.monotonic() + _HELD_WRITE_SECONDS
            self.hurry()
            stack.enter_context(self._turning)

        with ExitStack() as stack:
            try:
                yield hold
            finally:
                if self._backend.graph.up:
                    self.restarting, self._applier.patient_until = False, None
                self._held = False
                self.hurry()

    def let_requests_finish(self) -> None:
        """Before a planned restart. New ones that can wait for a start do so."""
        self.restarting = True
        began = used_at = time.monotonic()
        while time.monotonic() < min(used_at + _LULL_SECONDS, began + _LONGEST_WAIT_FOR_LULL_SECONDS):
            used_at = time.monotonic() if self._backend.graph.in_use else used_at
            time.sleep(_LULL_SECONDS / 30)

    def _run(self) -> None:
        pause_seconds = _FIRST_PAUSE_SECONDS
        while not self._stopping.is_set():
            self._applier.nudged.clear()
            self._hurried.clear()
            if self._held:
                self._pause(_POLL_SECONDS)
                continue
            try:
                with self._turning:
                    self._turn()
                pause_seconds, self._last_failure = _FIRST_PAUSE_SECONDS, ""
            except (SetupError, WrongCredentials) as error:
                if self.problem != f"{error}.":
                    log.error("%s.", error)
                self._backend.graph.problem, self.problem = str(error), f"{error}."
                self._pause(_SETUP_PAUSE_SECONDS)
            except StoreFull as error:
                self._applier.stalled = str(error)
                self._pause(_SETUP_PAUSE_SECONDS)
            except Exception as error:
                self._note(error)
                if self.awaits_server:
                    pause_seconds = _FIRST_PAUSE_SECONDS
                self._pause(pause_seconds)
                pause_seconds = min(pause_seconds * 2, _LONGEST_PAUSE_SECONDS)

    def _turn(self) -> None:
        if not self._backend.graph.up:
            self._connect()
        self.busy = True
        if self._refill_stage == BEFORE_REPLAY:
            self._forget_again(then=AFTER_REPLAY)
        if self._applier.step():
            self._watchdog.worked_at = time.monotonic()
            return
        self._applier.stalled = None
        awaits_reading = self._applier.text_first.has_begun
        if self._refill_stage == AFTER_REPLAY and not (awaits_reading or self._backend.outbox.count(QUEUED)):
            self._forget_again(then=DONE)
        self.busy = False
        self._applier.nudged.wait(_POLL_SECONDS)

    @property
    def awaits_server(self) -> bool:
        """The managed Neo4j is on its way up, and nothing has gone wrong with it."""
        server = self._server()
        if self.restarting and server and not server.problem:
            return True
        return bool(server and (server.starting or self._migrating or (server.listening and not self.has_connected)))

    @property
    def refilling(self) -> bool:
        return self._refill_stage != DONE

    def _forget_again(self, then: int) -> None:
        forget_again(self._backend)
        self._backend.outbox.set_meta(REFILL_STAGE, then)
        self._refill_stage = then

    def _pause(self, seconds: float) -> None:
        self._applier.tell_waiters()
        if not self._stopping.is_set():
            self._hurried.wait(seconds)

    def _note(self, error: Exception) -> None:
        if isinstance(error, GraphUnavailable) or self._stopping.is_set():
            return
        if isinstance(error, OutboxFull):
            self._applier.stalled = str(error)
        elif isinstance(error, sqlite3.Error):
            self._applier.stalled = f"The outbox cannot be written ({error}). Free some disk space."
        else:
            self._applier.stalled = f"Nothing can be applied ({error}). Read `everwhen logs`."
        if repr(error) != self._last_failure:
            log.error("The applier failed, and will try again", exc_info=error)
        self._last_failure = repr(error)

    def _connect(self) -> None:
        graph = self._backend.graph
        graph.drop_bookmarks()
        self._watchdog.connecting_since = time.monotonic()
        try:
            self._open_store()
            self._pulse = read_pulse(graph, self._backend.outbox.id)
            reconcile(self._backend, self._pulse)
            self._refill_stage = self._backend.outbox.meta(REFILL_STAGE, DONE)
            self._backend.models.store_changed()
            self._applier.recount_vectors()
            self._applier.placing = self._pulse.placing
            self._applier.text_first.has_begun = self._pulse.awaits_reading
            self._applier.stalled = self.problem = None
            graph.up = self.has_connected = True
            self.restarting, self._applier.patient_until = False, None
        except Refused as error:
            raise SetupError(f"Neo4j at {graph.address.uri} refuses to be set up: {error}") from error
        finally:
            self.tried_connecting, self._watchdog.connecting_since = True, None
        self._watchdog.worked_at = time.monotonic()
        self._chores.clock = self._pulse.clock
        log.info("Connected to %s", graph.address.uri)

    def _open_store(self) -> None:
        graph, server = self._backend.graph, self._server()
        try:
            open_store(graph)
        except MigrationNeeded as needed:
            if server is None:
                raise
            self._migrating, self._watchdog.connecting_since = True, None
            try:
                back_up_before_migrating(self._backend.home, server, needed.stored_format)
                migrate(graph)
            finally:
                self._migrating = False
            open_store(graph)

    def _probe(self) -> None:
        backend, before = self._backend, self._pulse
        delivered_through = backend.outbox.delivered_through
        pulse = self._pulse = read_pulse(backend.graph, backend.outbox.id)
        if before is None:
            return
        models = backend.models
        is_our_first_claim = not before.vectors and pulse.vectors == models.name and not models.vector_problem
        went_back = pulse.watermark < delivered_through or pulse.clock < before.clock
        if went_back or pulse.identity != before.identity or pulse.format != current_format():
            backend.graph.outage(STORE_CHANGED)
            self.hurry()
        elif pulse.vectors != before.vectors and not is_our_first_claim:
            models.store_changed()
            self._applier.recheck_vectors()
        if pulse.placing:
            self._applier.placing = True
        self._chores.clock = pulse.clock

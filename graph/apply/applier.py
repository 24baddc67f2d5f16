"""Drains the outbox into the graph, and tells those who wait."""

import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...schema.errors import EverwhenError, GraphUnavailable, LimitExceeded, OutboxFull
from ...schema.events import Event
from ..outbox.connection import QUEUED
from ..outbox.lanes import next_live, next_slow
from ..outbox.store import Outcome
from ..records.passages import count_missing_vectors, fill_missing_vectors
from ..records.write import MissingTarget
from ..store.backend import Backend
from ..store.database import Refused, TimedOut
from .ahead import Ahead
from .backfill import place_some
from .batch import Unfinished, apply_batch, tick
from .handlers.observe import prepare_text
from .handlers.table import HANDLERS
from .pace import Pace
from .sharing import SharedProjects, Sharing
from .text_first import TextFirst

_RECHECK_SECONDS = 0.25
# How often an event is tried when it is unclear whether it or the server is at fault.
_TRIES = 3
_PATIENT_TRIES = 10
_BURST_EVENTS = 5
_LEAVE_UNPLACED = ("finish_restore", "move_project")

Listener = Callable[[Sequence[Event], int], None]

log = logging.getLogger(__name__)


class Applier:
    """One thread calls `step`; any may call the rest."""

    def __init__(self, backend: Backend, shared_projects: SharedProjects) -> None:
        self._backend = backend
        self.sharing = Sharing(backend, shared_projects)
        self._progress = threading.Condition()
        self._awaited: Counter[str] = Counter()
        self._vectors_checked = False
        self._failures: Counter[str] = Counter()
        self._setbacks: Counter[str] = Counter()
        # Set when there may be something new for `step`.
        self.nudged = threading.Event()
        self._ahead = Ahead(backend, self.nudged.set)
        self._pace = Pace()
        self.text_first = TextFirst(backend, self.sharing.allows)
        self.missing_vectors = 0
        # Whether some observations may lack their exchange, as after a migration, a merge or a restore.
        self.placing = False
        self.applied = 0
        # Why nothing can be applied although the graph is up, such as a full disk under the outbox.
        self.stalled: str | None = None
        # Set during a planned pause, which those who wait sit out until this moment.
        self.patient_until: float | None = None
        # Called with each committed batch and its recorded time, before its writers are answered. Keep them quick.
        # If one raises, all may be called with the batch again.
        self.listeners: list[Listener] = []

    def step(self) -> bool:
        """Apply one batch, or else fill in vectors or exchanges. False when there is nothing to do until `nudged`."""
        self.sharing.sort_queue()
        if events := self._one_batch(next_live(self._backend.outbox)):
            if self._is_stopped(events):
                return True
            self._apply(events, self._ahead.at_low_priority(events) if self._is_burst(events) else None)
        elif self._ahead.working:
            return False
        elif events := self._one_batch(next_slow(self._backend.outbox)):
            if self._is_stopped(events):
                return True
            self._apply_slow(events)
        else:
            self._ahead.discard()
            return self._fill_vectors() or self._follow_vectors()
        models = self._backend.models
        self._vectors_checked &= models.vector_problem is None and not models.loading
        return True

    def recheck_vectors(self) -> None:
        self._vectors_checked = False

    def reembed(self) -> int:
        """Returns how many passages now wait for a vector."""
        self._backend.models.reembed()
        waiting = self.recount_vectors()
        self.nudged.set()
        return waiting

    def recount_vectors(self) -> int:
        """So that they count as pending before the applier has come to them."""
        enabled = self._backend.models.settings.enabled
        waiting = self.missing_vectors = count_missing_vectors(self._backend.graph) if enabled else 0
        self.recheck_vectors()
        return waiting

    @contextmanager
    def awaiting(self, ids: Sequence[str]) -> Iterator[None]:
        """Enter before the events are stored. They then share a recorded time with no other write."""
        with self._progress:
            self._awaited += Counter(ids)
        try:
            yield
        finally:
            with self._progress:
                self._awaited -= Counter(ids)

    def wait(self, ids: Sequence[str]) -> dict[str, Outcome]:
        """Blocks until none of the events is queued, or they cannot be applied for now."""
        with self._progress:
            while True:
                outcomes = self._backend.outbox.outcomes(ids)
                if self._is_in_vain() or all(each.state != QUEUED for each in outcomes.values()):
                    return outcomes
                self._progress.wait(_RECHECK_SECONDS)

    def tell_waiters(self) -> None:
        with self._progress:
            self._progress.notify_all()

    def _apply_slow(self, events: list[Event]) -> None:
        if events[0].id not in self._awaited and self.text_first.takes(events):
            self._ahead.discard()
            self._apply(events, prepare_text(events))
            self.missing_vectors += len(events)
            self.recheck_vectors()
        elif not Ahead.handles(events):
            self._apply(events)
        elif taken := self._ahead.take(events, lambda head: self._pace.cut(self._one_batch(head))):
            began = time.monotonic()
            self._apply(*taken)
            self._pace.note(len(taken[0]), time.monotonic() - began)

    def _is_in_vain(self) -> bool:
        if (until := self.patient_until) is not None:
            return time.monotonic() > until
        return bool(self.stalled) or not self._backend.graph.up

    def _is_stopped(self, events: list[Event]) -> bool:
        if stopped := self.sharing.stops(events[0]):
            self.tell_waiters()
        return stopped

    def _is_burst(self, events: list[Event]) -> bool:
        """Writes are coming faster than they are applied, so acknowledging the next comes first."""
        return len(events) >= _BURST_EVENTS and Ahead.handles(events) and events[0].id not in self._awaited

    def _one_batch(self, head: list[Event]) -> list[Event]:
        if not head or (head[0].kind in HANDLERS and HANDLERS[head[0].kind].alone):
            return head[:1]
        first = head[0]
        for count, event in enumerate(head):
            if (event.id in self._awaited or first.id in self._awaited) and event.accepted_at != first.accepted_at:
                return head[:count]
        return head

    def _apply(self, events: Sequence[Event], prepared: Any = None) -> None:
        outbox_id = self._backend.outbox.id
        try:
            recorded = apply_batch(self._backend, events, prepared)
        except Unfinished as unfinished:
            if isinstance(unfinished.error, sqlite3.OperationalError):
                raise unfinished.error from None
            self._try_again_after(unfinished.error, events)
            self._deliver(events, unfinished.recorded, outbox_id)
        except Exception as error:  # Whatever is wrong with one event must not hold up the rest.
            if _will_pass(error) and not isinstance(error, TimedOut):
                raise
            if len(events) == 1:
                self._refuse(events[0], error)
            else:
                self._apply(events[: len(events) // 2])
                self._apply(events[len(events) // 2 :])
        else:
            self._deliver(events, recorded, outbox_id)
        self.tell_waiters()

    def _deliver(self, events: Sequence[Event], recorded: dict[str, int], outbox_id: str) -> None:
        self.placing |= events[0].kind in _LEAVE_UNPLACED
        self.text_first.has_begun |= events[0].kind in _LEAVE_UNPLACED
        for listener in list(self.listeners):
            try:
                listener(events, max(recorded.values()))
            except Exception as error:
                self._try_again_after(error, events)
        # An outbox that has replaced a damaged one has no watermark in the graph yet. It delivers them again.
        if self._backend.outbox.id == outbox_id:
            self._backend.outbox.mark_delivered(recorded)
        self.applied += len(events)
        self.stalled = None
        self._setbacks.clear()

    def _try_again_after(self, error: Exception, events: Sequence[Event]) -> None:
        """Something that follows their commit has failed. They stay queued, and applying them again repeats it.

        An outage or a full disk is waited out. Any other fault gets a few tries, and never has the events refused.
        """
        if isinstance(error, OutboxFull) or (isinstance(error, GraphUnavailable) and not isinstance(error, TimedOut)):
            raise error
        self._setbacks[events[0].id] += 1
        if self._setbacks[events[0].id] < (_PATIENT_TRIES if isinstance(error, TimedOut) else _TRIES):
            raise GraphUnavailable("What follows the commit will be tried again.") from error
        log.error("What follows the commit of %r has failed", events[0], exc_info=error)

    def _refuse(self, event: Event, error: Exception) -> None:
        if isinstance(error, MissingTarget) and self._backend.outbox.wait_for(event, error.target_id):
            return
        if isinstance(error, Refused | LimitExceeded):
            self._rule_out_the_server(event)
        if not isinstance(error, EverwhenError):
            log.error("Could not apply %r", event, exc_info=error)
            error = EverwhenError(f"The {event.kind} event could not be applied: {error!r}. See `everwhen logs`.")
        log.warning("Parked %r (%s)", event, error.code)
        self._backend.outbox.park(event.id, error, error.target_id if isinstance(error, MissingTarget) else None)

    def _rule_out_the_server(self, event: Event) -> None:
        """A server that is failing, or short of memory or time, must not get good events parked."""
        graph = self._backend.graph
        try:
            with graph.write() as transaction:
                tick(self._backend, transaction)
        except (Refused, LimitExceeded) as error:
            raise graph.outage(f"Neo4j at {graph.address.uri} takes no writes ({error})") from error
        self._failures = Counter({event.id: self._failures[event.id] + 1})
        if self._failures[event.id] < _TRIES:
            raise GraphUnavailable("The event will be tried again.")
        self._failures.clear()

    def _follow_vectors(self) -> bool:
        # While the model loads, passages lack the vectors by which turns are cut.
        if self.missing_vectors:
            return False
        if self.text_first.queue_reading():
            return True
        self.placing = self.placing and place_some(self._backend)
        return self.placing

    def _fill_vectors(self) -> bool:
        if not self._vectors_checked:
            models = self._backend.models
            if models.embedder(patience_seconds=0) is None and not models.loading:
                self.missing_vectors = 0
                return False
            self.missing_vectors = count_missing_vectors(self._backend.graph)
            if models.loading:
                return False
            self._vectors_checked = True
        if not self.missing_vectors:
            return False
        filled = fill_missing_vectors(self._backend)
        self.missing_vectors = max(self.missing_vectors - filled, 0) if filled else 0
        self._vectors_checked = self._backend.models.vector_problem is None
        return True


def _will_pass(error: Exception) -> bool:
    """It is no fault of the event's."""
    return isinstance(error, GraphUnavailable | OutboxFull | sqlite3.OperationalError)

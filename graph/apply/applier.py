"""Drains the outbox into the graph, and tells those who wait."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...schema.errors import EverwhenError, GraphUnavailable
from ...schema.events import Event
from ..backend import Backend
from ..outbox.connection import QUEUED
from ..outbox.store import Outcome
from .batch import apply_batch, handler_for
from .passages import count_missing_vectors, fill_missing_vectors
from .write import MissingTarget

# A live write waits for at most one batch, so a batch is about half a second of work.
_BATCH_EVENTS = 400
_BATCH_CHARS = 70_000
_RECHECK_SECONDS = 0.25

Listener = Callable[[Sequence[Event], int], None]

log = logging.getLogger(__name__)


class Applier:
    """One thread calls `step`; any may call the rest."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._progress = threading.Condition()
        self._awaited: Counter[str] = Counter()
        self._vectors_checked = False
        self.missing_vectors = 0
        # Called with each committed batch and its recorded time, before its writers are answered. Keep them quick.
        self.listeners: list[Listener] = []

    def step(self) -> bool:
        """Apply one batch, or else fill in some vectors. False when there was nothing to do."""
        if events := self._next_batch():
            self._apply(events)
            self._vectors_checked &= self._backend.models.vector_problem is None
            return True
        return self._fill_vectors()

    def recheck_vectors(self) -> None:
        self._vectors_checked = False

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
        """Blocks until none of the events is queued, or the graph cannot be reached."""
        with self._progress:
            while True:
                outcomes = self._backend.outbox.outcomes(ids)
                if not self._backend.graph.up or all(outcome.state != QUEUED for outcome in outcomes.values()):
                    return outcomes
                self._progress.wait(_RECHECK_SECONDS)

    def _next_batch(self) -> list[Event]:
        head = self._backend.outbox.head(_BATCH_EVENTS, _BATCH_CHARS)
        if not head or getattr(handler_for(head[0].kind), "ALONE", False):
            return head[:1]
        first = head[0]
        for count, event in enumerate(head):
            awaited = event.id in self._awaited or first.id in self._awaited
            if (event.kind, event.project) != (first.kind, first.project) or (
                awaited and event.accepted_at != first.accepted_at
            ):
                return head[:count]
        return head

    def _apply(self, events: Sequence[Event]) -> None:
        try:
            recorded = apply_batch(self._backend, events)
        except GraphUnavailable:
            raise
        except Exception as error:  # Whatever is wrong with one event must not hold up the rest.
            if len(events) == 1:
                self._refuse(events[0], error)
            else:
                self._apply(events[: len(events) // 2])
                self._apply(events[len(events) // 2 :])
        else:
            self._announce(events, max(recorded.values()))
            self._backend.outbox.mark_delivered(recorded)
        with self._progress:
            self._progress.notify_all()

    def _announce(self, events: Sequence[Event], recorded_at: int) -> None:
        for listener in list(self.listeners):
            try:
                listener(events, recorded_at)
            except Exception:
                log.exception("A listener failed after a commit")

    def _refuse(self, event: Event, error: Exception) -> None:
        if isinstance(error, MissingTarget) and self._backend.outbox.wait_for(event, error.target_id):
            return
        if not isinstance(error, EverwhenError):
            log.error("Could not apply %r", event, exc_info=error)
            error = EverwhenError(f"The {event.kind} event could not be applied: {error!r}. See `everwhen logs`.")
        log.warning("Parked %r (%s)", event, error.code)
        self._backend.outbox.park(event.id, error)

    def _fill_vectors(self) -> bool:
        if not self._vectors_checked:
            if self._backend.models.embedder() is None:
                self.missing_vectors = 0
                return False
            self.missing_vectors, self._vectors_checked = count_missing_vectors(self._backend.graph), True
        if not self.missing_vectors:
            return False
        filled = fill_missing_vectors(self._backend)
        self.missing_vectors = max(self.missing_vectors - filled, 0) if filled else 0
        self._vectors_checked = self._backend.models.vector_problem is None
        return True

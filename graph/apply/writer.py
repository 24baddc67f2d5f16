"""Storing accepted events in the outbox and, on request, waiting for the graph to apply them."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...schema.errors import EverwhenError, GraphUnavailable, error_for
from ...schema.events import Event
from ..accept import Accepted
from ..outbox.connection import HELD, PARKED, QUEUED
from ..records.keys import applied_among
from ..store.backend import Backend
from .applier import Applier
from .handlers.table import HANDLERS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Receipt:
    ids: list[str]
    known: list[str]
    applied: bool = False
    recorded_at: int | None = None


class Writer:
    def __init__(self, backend: Backend, applier: Applier) -> None:
        self._backend = backend
        self._applier = applier
        # Called with the events once they are durable, before they are acknowledged. Keep them quick.
        self.listeners: list[Callable[[Sequence[Event]], None]] = []

    def submit(self, accepted: Accepted, wait: bool) -> Receipt:
        """Once the events are stored, only the graph's refusal is an error."""
        self._applier.sharing.require(accepted.events)
        queued = Receipt(accepted.ids, list(accepted.known))
        if not wait:
            self._store(accepted.events)
            return queued
        new_ids, outbox_id = [event.id for event in accepted.events], self._backend.outbox.id
        with self._applier.awaiting(new_ids):
            self._store(accepted.events)
            awaited = new_ids + [each for each, at in accepted.known.items() if at is None]
            try:
                outcomes = self._applier.wait(awaited)
            except (sqlite3.Error, EverwhenError):
                return queued
        # The file was found damaged meanwhile, and these were not among what could be saved.
        lost = [event for event in accepted.events if event.id not in outcomes]
        if lost and self._backend.outbox.id != outbox_id:
            return self.submit(Accepted(accepted.ids, lost, accepted.known), wait)
        if refused := {each: outcome for each, outcome in outcomes.items() if outcome.state == PARKED}:
            # The caller hears of the error, so there is nothing to keep for later.
            self._backend.outbox.drop([each for each in new_ids if each in refused])
            first = next(iter(refused.values()))
            others = len(set(new_ids) - refused.keys())
            rest = f" Of the {len(new_ids):,} writes in this request, {others:,} were stored." if others else ""
            raise error_for(first.error_code or "", (first.error or "") + rest)
        if any(outcome.state in (QUEUED, HELD) for outcome in outcomes.values()):
            return queued
        times = [at for at in (*accepted.known.values(), *(each.recorded_at for each in outcomes.values())) if at]
        return Receipt(queued.ids, queued.known, True, max(times, default=None))

    def unless_sent_before(self, events: Sequence[Event]) -> Accepted:
        """For events of one kind whose ids follow from a key or their content: a second sending adds nothing."""
        if not events:
            return Accepted()
        ids = [event.id for event in events]
        known = {event_id: outcome.recorded_at for event_id, outcome in self._backend.outbox.outcomes(ids).items()}
        with suppress(GraphUnavailable):  # The applier checks again.
            applied = self._backend.graph.read(applied_among(HANDLERS[events[0].kind].label), ids=ids)
            known |= {row["id"]: row["at"] for row in applied}
        return Accepted(ids, [event for event in events if event.id not in known], known)

    def _store(self, events: Sequence[Event]) -> None:
        if events:
            self._backend.outbox.append(events)
            for listener in list(self.listeners):
                try:
                    listener(events)
                except Exception:
                    log.exception("A listener failed after a write was stored")

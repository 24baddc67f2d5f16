"""Applying consecutive events exactly once, in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...schema.errors import StoreTooNew
from ...schema.events import EVENT_VERSION, Event
from ..records.keys import applied_among
from ..records.write import Write
from ..store.backend import Backend
from ..store.database import Transaction
from ..store.migrations.runner import current_format
from ..store.pulse import FORMAT, STORE_CHANGED
from ..upkeep.audit import audit_entry
from .handlers.table import APPLIED, HANDLERS, Handler

# Setting a property first takes the lock, so the time is read only after earlier writers have committed.
_TICK = f"""
MATCH (clock:Clock {{id: 'clock'}}) SET clock.id = 'clock'
WITH clock, datetime.realtime() AS moment
WITH clock, moment.epochSeconds * 1000000 + moment.microsecond AS micros
SET clock.at = CASE WHEN micros > clock.at THEN micros ELSE clock.at + 1 END
MERGE (outbox:Outbox {{id: $outbox}})
WITH clock, outbox, coalesce(outbox.recorded_at, 0) AS watermark
SET outbox.recorded_at = clock.at, outbox.machine = $machine
FOREACH (name IN $projects |
  MERGE (project:Project {{name: name}}) ON CREATE SET project.recorded_at = clock.at SET project.changed_at = clock.at)
WITH clock, watermark MATCH (store:Store {{id: 'store'}})
RETURN clock.at AS at, watermark, {FORMAT} AS format
"""


class Unfinished(Exception):
    """The events were committed, and then their handler's `committed` failed."""

    def __init__(self, error: Exception, recorded: dict[str, int]) -> None:
        super().__init__(repr(error))
        self.error, self.recorded = error, recorded


def tick(backend: Backend, transaction: Transaction, *projects: str) -> int:
    """Takes the clock and gives this transaction's recorded time, unless the store has changed under the daemon."""
    delivered_through = backend.outbox.delivered_through
    rows = transaction.run(_TICK, projects=projects, outbox=backend.outbox.id, machine=backend.home.machine)
    if not rows or rows[0]["watermark"] < delivered_through or rows[0]["format"] != current_format():
        raise backend.graph.outage(STORE_CHANGED)
    return int(rows[0]["at"])


@contextmanager
def writing(backend: Backend, project: str) -> Iterator[Write]:
    """A transaction that holds the clock."""
    with backend.graph.write() as transaction:
        yield Write(transaction, backend, project, tick(backend, transaction, project))


def prepare_batch(backend: Backend, events: Sequence[Event]) -> Any:
    handler = _handler_of(events)
    return handler.prepare(backend, events) if handler.prepare else None


def _handler_of(events: Sequence[Event]) -> Handler:
    handler = HANDLERS.get(events[0].kind)
    if handler is None or any(event.version > EVENT_VERSION for event in events):
        raise StoreTooNew(f"This {events[0].kind!r} event comes from a newer everwhen. Upgrade, then retry it.")
    return handler


def apply_batch(backend: Backend, events: Sequence[Event], prepared: Any = None) -> dict[str, int]:
    """Returns each event's recorded time: the earlier one, for those that were applied before."""
    handler = _handler_of(events)
    prepared = prepare_batch(backend, events) if prepared is None else prepared
    while True:
        with writing(backend, events[0].project) as write:
            write.prepared = prepared
            earlier = _applied_before(write, handler.label, events)
            if fresh := [event for event in events if event.id not in earlier]:
                handler.apply(write, fresh)
            if handler.label == APPLIED and not write.unfinished:
                write.each(
                    [audit_entry(event) for event in fresh],
                    "CREATE (a:Applied {project: $project, recorded_at: $now}) SET a += row",
                )
        if not write.unfinished:
            break
    recorded = {event.id: earlier.get(event.id, write.recorded_at) for event in events}
    if handler.committed:
        try:
            handler.committed(backend, events)
        except Exception as error:
            raise Unfinished(error, recorded) from error
    return recorded


def _applied_before(write: Write, label: str, events: Sequence[Event]) -> dict[str, int]:
    rows = write.run(applied_among(label), ids=[event.id for event in events])
    if forgotten := [row["id"] for row in rows if row["forgotten"]]:
        write.backend.outbox.erase(forgotten)
    return {row["id"]: row["at"] for row in rows}

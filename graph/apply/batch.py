"""Applying consecutive events exactly once, in one transaction."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import ModuleType

from ...schema.discovery import module_names
from ...schema.errors import StoreTooNew
from ...schema.events import EVENT_VERSION, Event
from ..backend import Backend
from . import handlers
from .write import Write

# Setting a property first takes the lock, so the time is read only after earlier writers have committed.
_TICK = """
MATCH (clock:Clock {id: 'clock'}) SET clock.id = 'clock'
WITH clock, datetime.realtime() AS moment
WITH clock, moment.epochSeconds * 1000000 + moment.microsecond AS micros
SET clock.at = CASE WHEN micros > clock.at THEN micros ELSE clock.at + 1 END
MERGE (project:Project {name: $project}) ON CREATE SET project.recorded_at = clock.at
RETURN clock.at AS at
"""


@cache
def handler_for(kind: str) -> ModuleType | None:
    return importlib.import_module(f"{handlers.__name__}.{kind}") if kind in module_names(handlers) else None


@contextmanager
def writing(backend: Backend, project: str) -> Iterator[Write]:
    """A transaction that holds the clock."""
    with backend.graph.write() as transaction:
        yield Write(transaction, backend, project, transaction.run(_TICK, project=project)[0]["at"])


def apply_batch(backend: Backend, events: Sequence[Event]) -> dict[str, int]:
    """Returns each event's recorded time: the earlier one, for those that were applied before."""
    handler = handler_for(events[0].kind)
    if handler is None or any(event.version > EVENT_VERSION for event in events):
        raise StoreTooNew(f"This {events[0].kind!r} event comes from a newer everwhen. Upgrade, then retry it.")
    label = getattr(handler, "RECORD_LABEL", "Applied")
    prepared = handler.prepare(backend, events) if hasattr(handler, "prepare") else None
    while True:
        with writing(backend, events[0].project) as write:
            write.prepared = prepared
            earlier = _applied_before(write, label, events)
            if fresh := [event for event in events if event.id not in earlier]:
                handler.apply(write, fresh)
            if label == "Applied" and not write.unfinished:
                write.each(
                    [event.id for event in fresh], "CREATE (:Applied {id: row, project: $project, recorded_at: $now})"
                )
        if not write.unfinished:
            break
    if hasattr(handler, "committed"):
        handler.committed(backend, events)
    return {event.id: earlier.get(event.id, write.recorded_at) for event in events}


def _applied_before(write: Write, label: str, events: Sequence[Event]) -> dict[str, int]:
    rows = write.run(
        f"MATCH (n:{label}) WHERE n.id IN $ids RETURN n.id AS id, coalesce(n.recorded_at, n.recorded_from) AS at, false AS forgotten "
        "UNION ALL MATCH (n:Tombstone) WHERE n.id IN $ids RETURN n.id AS id, n.recorded_at AS at, true AS forgotten",
        ids=[event.id for event in events],
    )
    if forgotten := [row["id"] for row in rows if row["forgotten"]]:
        write.backend.outbox.erase(forgotten)
    return {row["id"]: row["at"] for row in rows}

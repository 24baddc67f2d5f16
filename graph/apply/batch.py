"""Applying consecutive events exactly once, in one transaction."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

from ...schema.errors import StoreTooNew
from ...schema.events import EVENT_VERSION, Event
from ..records.write import Write
from ..store.backend import Backend
from ..store.database import Transaction
from ..store.migrations.runner import current_format
from ..store.pulse import FORMAT, STORE_CHANGED
from ..upkeep.audit import audit_entry

# Kinds are stored in outboxes, so none is ever renamed or dropped.
_HANDLERS = {
    "checkpoint": "..work.handlers.checkpoint",
    "consolidate": ".handlers.consolidate",
    "describe_entity": ".handlers.describe_entity",
    "end_fact": ".handlers.end_fact",
    "feedback": ".handlers.feedback",
    "finish_restore": ".handlers.finish_restore",
    "fix": "..work.handlers.fix",
    "forget": ".handlers.forget",
    "forget_project": ".handlers.forget_project",
    "goal": "..work.handlers.goal",
    "merge_entities": ".handlers.merge_entities",
    "model_findings": ".handlers.model_findings",
    "move_project": ".handlers.move_project",
    "observe": ".handlers.observe",
    "open_record": ".handlers.open_record",
    "pin": ".handlers.pin",
    "propose": "..work.handlers.propose",
    "reextract": ".handlers.reextract",
    "remember": ".handlers.remember",
    "replace_records": ".handlers.replace_records",
    "resolve_conflict": ".handlers.resolve_conflict",
    "restore": ".handlers.restore",
    "retention": ".handlers.retention",
    "retract_fact": ".handlers.retract_fact",
    "review": "..work.handlers.review",
    "step": "..work.handlers.step",
    "task": "..work.handlers.task",
    "undo_consolidation": ".handlers.undo_consolidation",
    "unmerge_entity": ".handlers.unmerge_entity",
    "unpin": ".handlers.unpin",
}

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


@cache
def handler_for(kind: str) -> ModuleType | None:
    return importlib.import_module(_HANDLERS[kind], __package__) if kind in _HANDLERS else None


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
    return handler.prepare(backend, events) if hasattr(handler, "prepare") else None


def _handler_of(events: Sequence[Event]) -> ModuleType:
    handler = handler_for(events[0].kind)
    if handler is None or any(event.version > EVENT_VERSION for event in events):
        raise StoreTooNew(f"This {events[0].kind!r} event comes from a newer everwhen. Upgrade, then retry it.")
    return handler


def apply_batch(backend: Backend, events: Sequence[Event], prepared: Any = None) -> dict[str, int]:
    """Returns each event's recorded time: the earlier one, for those that were applied before."""
    handler = _handler_of(events)
    label = getattr(handler, "RECORD_LABEL", "Applied")
    prepared = prepare_batch(backend, events) if prepared is None else prepared
    while True:
        with writing(backend, events[0].project) as write:
            write.prepared = prepared
            earlier = _applied_before(write, label, events)
            if fresh := [event for event in events if event.id not in earlier]:
                handler.apply(write, fresh)
            if label == "Applied" and not write.unfinished:
                write.each(
                    [audit_entry(event) for event in fresh],
                    "CREATE (a:Applied {project: $project, recorded_at: $now}) SET a += row",
                )
        if not write.unfinished:
            break
    if hasattr(handler, "committed"):
        handler.committed(backend, events)
    return {event.id: earlier.get(event.id, write.recorded_at) for event in events}


def _applied_before(write: Write, label: str, events: Sequence[Event]) -> dict[str, int]:
    rows = write.run(
        f"MATCH (n:{label}) WHERE n.id IN $ids "
        "RETURN n.id AS id, coalesce(n.recorded_at, n.recorded_from) AS at, false AS forgotten "
        "UNION ALL MATCH (n:Tombstone) WHERE n.id IN $ids RETURN n.id AS id, n.recorded_at AS at, true AS forgotten",
        ids=[event.id for event in events],
    )
    if forgotten := [row["id"] for row in rows if row["forgotten"]]:
        write.backend.outbox.erase(forgotten)
    return {row["id"]: row["at"] for row in rows}

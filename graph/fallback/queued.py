"""Taking into the fallback the events that the copy of the graph does not show yet. It runs only in an outage."""

import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from ...schema.bodies import draft_of
from ...schema.branches import BranchState, label, waits_for_landing
from ...schema.claims import value_key
from ...schema.drafts import FactDraft
from ...schema.events import Event
from ...schema.ids import derived_id
from ...schema.kinds import Role, Tier, Trust
from ...schema.names import entity_key
from ...schema.settings import Vocabulary
from ...schema.times import OPEN
from ..outbox.connection import DELIVERED, QUEUED
from ..outbox.store import AMONG, EVENT_COLUMNS, as_json, event_from
from ..records.facts.statements import Statement, assertion_row
from ..records.findings import interpret
from ..settings import load
from ..store.backend import Backend
from ..store.database import Row
from ..store.fallback_file import Doc, encode, mark_stale, put, remove_linked, scrub, set_cursor
from ..upkeep.working import expiry
from .branches import retired_for, take_outcome

_UNMIRRORED = f"(state = {QUEUED} OR state = {DELIVERED} AND recorded_at > ?)"
_FIRST_UNMIRRORED = f"""
SELECT min(position) FROM (SELECT min(position) AS position FROM events WHERE state = {QUEUED} UNION ALL
SELECT min(position) FROM events INDEXED BY events_by_delivery WHERE state = {DELIVERED} AND recorded_at > ?)
"""
# There can be very many of these, and their order does not matter, so the rest do not wait for them.
_IMPORTED = "(kind = 'observe' AND bulk > 0)"
_EVENTS_PER_PASS = 100


def catch_up(backend: Backend, seconds: float) -> bool:
    """Takes in every live write, and imported ones for about this long. True when nothing is left."""
    deadline = time.monotonic() + seconds
    # With a full disk the fallback answers from what it has.
    with backend.fallback.catching_up, suppress(sqlite3.OperationalError):
        while _take_in(backend, "live", f"NOT {_IMPORTED}", OPEN):
            pass
        while _take_in(backend, "imported", _IMPORTED, OPEN):
            if time.monotonic() > deadline:
                return False
    return True


def unmirrored_events(backend: Backend, project: str, kinds: Sequence[str]) -> list[Event]:
    """What is queued, or was applied after the fallback's copy and snapshots were taken, in order."""
    return _unmirrored(backend, 0, f"project = ? AND kind {AMONG}", -1, project, as_json(kinds))


def _unmirrored(backend: Backend, after: int, condition: str, most: int, *parameters: object) -> list[Event]:
    through = backend.fallback.cursor("through")
    start = after + 1 if after else backend.outbox.select(_FIRST_UNMIRRORED, through)[0][0]
    rows = backend.outbox.select(
        f"SELECT {EVENT_COLUMNS} FROM events NOT INDEXED WHERE position >= ? AND {_UNMIRRORED} AND {condition} "
        "ORDER BY position LIMIT ?",
        *(start, through, *parameters, most),
    )
    return [event_from(row) for row in rows]


def _take_in(backend: Backend, cursor: str, condition: str, before: int) -> bool:
    """One pass. False when there was nothing to take."""
    fallback = backend.fallback
    taken = fallback.cursor(cursor)
    last = min(backend.outbox.select("SELECT coalesce(max(position), 0) FROM events")[0][0], before - 1)
    if taken >= last:
        return False
    events = _unmirrored(backend, taken, f"{condition} AND position <= ?", _EVENTS_PER_PASS, last)
    if not events:
        with fallback.open() as sql:
            set_cursor(sql, cursor, last)
        return False
    erasing = next((index for index, event in enumerate(events) if event.kind in _ERASING), None)
    if erasing is not None:
        events = events[: erasing or 1]
        while erasing == 0 and _take_in(backend, "imported", _IMPORTED, events[0].position):
            pass
    docs = [_doc_of(backend, event) for event in events]
    with fallback.open() as sql:
        fallback.generation += 1
        for event, doc in zip(events, docs, strict=True):
            if doc and not sql.execute("SELECT 1 FROM links WHERE id = ? AND own", (event.id,)).fetchone():
                put(sql, doc, queued=True)
            if change := _CHANGES.get(event.kind):
                change(sql, event)
        set_cursor(sql, cursor, events[-1].position)
    return True


def _doc_of(backend: Backend, event: Event) -> Doc | None:
    if event.kind == "observe":
        row = _observation_row(backend, event)
        # Until the graph cuts it, all that a session has queued counts as one exchange.
        row["exchange"] = row.get("session") and derived_id("queued", event.project, row["session"])
        return Doc.of(_labelled(row), other_ids=[row["exchange"]])
    if event.kind == "remember":
        row = _fact_row(backend, event)
        return Doc.of(_labelled(row), other_ids=row["evidence"])
    return None


def _labelled(row: Row) -> Row:
    return row | label([row["branch"]], BranchState.OPEN) if row.get("unlanded") and row.get("branch") else row


def _linked(sql: sqlite3.Connection, project: str, ids: Sequence[str], condition: str) -> dict[int, Row]:
    rows = sql.execute(
        f"SELECT number, row FROM links JOIN docs ON doc = number WHERE id {AMONG} AND project = ? AND {condition}",
        (as_json(ids), project),
    )
    return {number: json.loads(row) for number, row in rows}


def _same_facts(sql: sqlite3.Connection, project: str, ids: Sequence[str]) -> dict[int, Row]:
    """The named facts, with each queued statement that only says one of them again."""
    found = {}
    for named in _linked(sql, project, ids, "is_fact AND own").values():
        for number, text in sql.execute(
            "SELECT number, row FROM docs WHERE project = ? AND slot = ?", (project, named["slot"])
        ):
            row = json.loads(text)
            if all(row.get(name) == named.get(name) for name in ("object_key", "value", "negated")):
                found[number] = row
    return found


def _end(
    sql: sqlite3.Connection, project: str, fact_id: str, at: int, branch: str | None, also_later_starts: bool = False
) -> None:
    for number, row in _same_facts(sql, project, [fact_id]).items():
        if row["valid_from"] < at or also_later_starts:
            if branch and waits_for_landing(row) and branch not in (row.get("unlanded_on") or ()):
                row = retired_for(branch, row, at)
            else:
                row["ended_at"] = min(at, row.get("ended_at", OPEN))
            sql.execute("UPDATE docs SET row = ? WHERE number = ?", (encode(row), number))
    mark_stale(sql, [project])


def _end_fact(sql: sqlite3.Connection, event: Event) -> None:
    _end(sql, event.project, event.body["id"], event.body.get("at", event.accepted_at), event.body.get("branch"))


def _supersede(sql: sqlite3.Connection, event: Event) -> None:
    if replaced := event.body.get("supersedes"):
        start = event.body.get("valid_from", event.body.get("said_at", event.accepted_at))
        branch = event.body.get("branch") if event.body.get("unlanded") else None
        _end(sql, event.project, replaced, start, branch, also_later_starts=True)


def _retract(sql: sqlite3.Connection, event: Event) -> None:
    _remove(sql, event.project, list(_same_facts(sql, event.project, [event.body["id"]])))


def _forget(sql: sqlite3.Connection, event: Event) -> None:
    """The graph will cut out single sentences. Here the whole observation that a fact came from goes."""
    named = _linked(sql, event.project, event.body["ids"], "1")
    facts = _same_facts(sql, event.project, [row["id"] for row in named.values()])
    observations = [row["id"] for row in named.values() if "version_id" not in row]
    remove_linked(sql, observations + [source for row in facts.values() for source in row["evidence"]])
    _remove(sql, event.project, list(facts))
    sql.execute("DELETE FROM snapshots WHERE project = ?", (event.project,))
    scrub(sql)


def _forget_project(sql: sqlite3.Connection, event: Event) -> None:
    for table in ("docs", "snapshots"):
        sql.execute(f"DELETE FROM {table} WHERE project = ?", (event.project,))
    mark_stale(sql, [event.project])
    scrub(sql)


def _remove(sql: sqlite3.Connection, project: str, numbers: Sequence[int]) -> None:
    sql.executemany("DELETE FROM docs WHERE number = ?", [(number,) for number in numbers])
    mark_stale(sql, [project])


_ERASING = {"forget": _forget, "forget_project": _forget_project}
_CHANGES: dict[str, Callable[[sqlite3.Connection, Event], None]] = {
    "remember": _supersede,
    "end_fact": _end_fact,
    "retract_fact": _retract,
    "branch_outcome": take_outcome,
    **_ERASING,
}


def _observation_row(backend: Backend, event: Event) -> Row:
    """As the graph will give it. Here and for a fact, when it was accepted stands in for recorded time."""
    row: Row = {"role": Role.USER, "tier": Tier.EPISODIC, "at": event.accepted_at, **event.body, **_origin(event)}
    expires_at = expiry(backend.home, row["tier"], row["at"])
    return row | {"expires_at": expires_at, "recorded_at": event.accepted_at, "recorded_to": OPEN}


def _fact_row(backend: Backend, event: Event) -> Row:
    draft = draft_of(FactDraft, event.body)
    said_at = event.accepted_at if draft.said_at is None else draft.said_at
    # A request must not wait for a model to load, or for a whole import to be read.
    if backend.models.has_extracted and not event.bulk:
        draft = interpret(backend, draft, said_at).draft
    statement = Statement(event.id, draft, said_at, event.position, Trust(event.body.get("trust", Trust.USER)))
    row = assertion_row(statement, event.project, event.accepted_at, load(backend.home, Vocabulary)) | _origin(event)
    if draft.value is not None:
        row["object_key"] = value_key(draft.value)
    for end, name in (("subject", draft.subject), ("object", draft.object)):
        if name is not None:
            row |= {f"{end}_key": entity_key(name), f"{end}_id": derived_id("ent", event.project, entity_key(name))}
    evidence = [draft.evidence] if draft.evidence else []
    return row | {"version_id": event.id, "evidence": evidence, "recorded_from": event.accepted_at, "recorded_to": OPEN}


def _origin(event: Event) -> Row:
    return {
        "id": event.id,
        "project": event.project,
        "machine": event.machine,
        "recorded_by": event.author or None,
        "position": event.position,
    }

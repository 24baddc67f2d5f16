"""Carrying the graph's tombstones into this home's outbox and fallback, whichever machine did the forgetting."""

import threading

from ....extractors.known_secrets import KnownSecrets, secrets_in
from ....extractors.redact_record import redacted
from ....schema.bodies import fingerprint
from ....schema.names import entity_key
from ...context.journal import erase_texts
from ...outbox.connection import DELIVERED
from ...outbox.store import EVENT_COLUMNS, event_from
from ...queries.view import PROBE_PREFIX
from ...server.erasure import last_erased, note_erased
from ...store.backend import Backend
from ...store.database import Row
from ...transfer.leaks import TOMBSTONE_PREFIX
from ..refill import PURGED_THROUGH
from .traces import erase_traces

# Whole transactions, up to about this many tombstones.
_NEXT_TOMBSTONES = """
MATCH (t:Tombstone) WHERE t.recorded_at > $since WITH t.recorded_at AS at ORDER BY at LIMIT 5000
WITH max(at) AS through
MATCH (t:Tombstone) WHERE t.recorded_at > $since AND t.recorded_at <= through
RETURN t.id AS id, t.project AS project, t.key_digest AS key_digest, t.recorded_at AS at,
  COLLECT { UNWIND coalesce(t.trimmed, []) AS id MATCH (o:Observation {id: id}) RETURN [o.id, o.text] } AS trimmed
"""

_purging = threading.Lock()


def purge_outbox(backend: Backend) -> None:
    outbox = backend.outbox
    with _purging:
        if last_erased(backend.home) is None:  # What an earlier release forgot may be in the files too.
            _note(backend, outbox.select("SELECT project, max(recorded_at) FROM tombstones GROUP BY project"), True)
        since = outbox.meta(PURGED_THROUGH, 0)
        while tombstones := backend.graph.read(_NEXT_TOMBSTONES, since=outbox.meta(PURGED_THROUGH, 0)):
            _purge(backend, tombstones)
            _note(backend, [(tombstone["project"], tombstone["at"]) for tombstone in tombstones], since > 0)
            outbox.scrub()
            outbox.set_meta(PURGED_THROUGH, max(tombstone["at"] for tombstone in tombstones))


def _note(backend: Backend, erasures: list[tuple[str, int]], surely_new: bool) -> None:
    """After a restore or a salvage all tombstones are read again, and the old ones call for nothing more."""
    latest = max((at for project, at in erasures if not project.startswith(PROBE_PREFIX)), default=0)
    known = last_erased(backend.home)
    if latest and (surely_new or known is None or latest > known.through):
        erase_traces(backend.home, latest)
        note_erased(backend.home, latest)
    elif known is None:
        note_erased(backend.home, 0)


def _purge(backend: Backend, tombstones: list[Row]) -> None:
    outbox, ids = backend.outbox, [tombstone["id"] for tombstone in tombstones]
    with outbox.transaction() as sql:
        sql.executemany("INSERT OR IGNORE INTO tombstones VALUES (:id, :project, :key_digest, :at)", tombstones)
        outbox.erase(ids)
    for project in {each["project"] for each in tombstones if each["id"].startswith(TOMBSTONE_PREFIX)}:
        _mask_copies(backend, project)
    texts = {observation: text for tombstone in tombstones for observation, text in tombstone["trimmed"]}
    for event in outbox.events(list(texts)):
        if event.body:
            outbox.replace_body(
                event.id, event.body | {"text": texts[event.id], "fingerprint": fingerprint(event.body)}
            )
    projects = sorted({tombstone["project"] for tombstone in tombstones})
    backend.fallback.erase(projects, [*ids, *texts])
    for project in projects:
        erase_texts(backend.home, project)
    _erase_events_naming_lost_entities(backend)


def _mask_copies(backend: Backend, project: str) -> None:
    """The fallback is made again, from the graph."""
    outbox = backend.outbox
    events = [
        event_from(row) for row in outbox.select(f"SELECT {EVENT_COLUMNS} FROM events WHERE project = ?", project)
    ]
    known = KnownSecrets(secret for event in events for secret in secrets_in(event.body))
    for event in events:
        if (body := redacted(event.body, known.mask)) != event.body:
            is_keyed = event.kind in ("observe", "remember")
            outbox.replace_body(event.id, body | ({"fingerprint": fingerprint(event.body)} if is_keyed else {}))
    backend.fallback.discard()


def _erase_events_naming_lost_entities(backend: Backend) -> None:
    rows = backend.outbox.select(
        f"SELECT {EVENT_COLUMNS} FROM events WHERE state = ? "
        "AND kind IN ('describe_entity', 'merge_entities', 'unmerge_entity')",
        DELIVERED,
    )
    named = [[event.id, event.project, entity_key(event.body["name"])] for event in map(event_from, rows)]
    lost = backend.graph.read(
        "UNWIND $rows AS row WITH row WHERE NOT EXISTS { (:Entity {project: row[1], key: row[2]}) } "
        "RETURN row[0] AS id",
        rows=named,
    )
    backend.outbox.erase([row["id"] for row in lost])

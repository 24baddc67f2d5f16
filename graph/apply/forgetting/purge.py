"""Carrying the graph's tombstones into this home's outbox, whichever machine did the forgetting."""

from ....schema.bodies import fingerprint
from ....schema.names import entity_key
from ...backend import Backend
from ...outbox.connection import DELIVERED
from ...outbox.store import EVENT_COLUMNS, event_from

_PURGED_THROUGH = "purged_through"


def purge_outbox(backend: Backend) -> None:
    outbox = backend.outbox
    tombstones = backend.graph.read(
        "MATCH (t:Tombstone) WHERE t.recorded_at > $since RETURN t.id AS id, t.recorded_at AS at, "
        "COLLECT { MATCH (o:Observation) WHERE o.id IN coalesce(t.trimmed, []) RETURN [o.id, o.text] } AS trimmed",
        since=outbox.meta(_PURGED_THROUGH, 0),
    )
    if not tombstones:
        return
    outbox.erase([tombstone["id"] for tombstone in tombstones])
    texts = {observation: text for tombstone in tombstones for observation, text in tombstone["trimmed"]}
    for event in outbox.events(list(texts)):
        if event.body:
            outbox.replace_body(
                event.id, event.body | {"text": texts[event.id], "fingerprint": fingerprint(event.body)}
            )
    _erase_events_naming_lost_entities(backend)
    outbox.set_meta(_PURGED_THROUGH, max(tombstone["at"] for tombstone in tombstones))
    outbox.scrub()


def _erase_events_naming_lost_entities(backend: Backend) -> None:
    rows = backend.outbox.select(
        f"SELECT {EVENT_COLUMNS} FROM events WHERE state = ? AND kind IN ('describe_entity', 'merge_entities', 'unmerge_entity')",
        DELIVERED,
    )
    named = [[event.id, event.project, entity_key(event.body["name"])] for event in map(event_from, rows)]
    lost = backend.graph.read(
        "UNWIND $rows AS row WITH row WHERE NOT EXISTS { (:Entity {project: row[1], key: row[2]}) } RETURN row[0] AS id",
        rows=named,
    )
    backend.outbox.erase([row["id"] for row in lost])

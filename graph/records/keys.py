"""Recognising what was written before: by its event's id, or by the caller's key.

A key is unique in its project, also after the project was renamed and the id no longer follows from it.
"""

from collections.abc import Sequence

from ...schema.events import Event
from ...schema.ids import digest
from .write import Write


def applied_among(label: str) -> str:
    """Those of `$ids` that have a record or a tombstone, with its recorded time."""
    return (
        f"MATCH (n:{label}) WHERE n.id IN $ids "
        "RETURN n.id AS id, coalesce(n.recorded_at, n.recorded_from) AS at, false AS forgotten "
        "UNION ALL MATCH (n:Tombstone) WHERE n.id IN $ids RETURN n.id AS id, n.recorded_at AS at, true AS forgotten"
    )


def key_digest(label: str, key: str) -> str:
    return digest(label, key)


def stored_under_keys(label: str) -> str:
    """For each `row` of key and digest, the record that has the key or the tombstone of the one that had it."""
    return (
        f"CALL (row) {{ MATCH (n:{label} {{project: $project, key: row[0]}}) RETURN n "
        "UNION ALL MATCH (n:Tombstone {project: $project, key_digest: row[1]}) RETURN n } "
        "RETURN row[0] AS key, n.id AS id, n.fingerprint AS fingerprint, n.recorded_at AS recorded_at"
    )


def without_known_keys(write: Write, label: str, events: Sequence[Event]) -> list[Event]:
    keys = [event.body["key"] for event in events if "key" in event.body]
    known = {
        row["key"] for row in write.each([(key, key_digest(label, key)) for key in keys], stored_under_keys(label))
    }
    return [event for event in events if event.body.get("key") not in known]

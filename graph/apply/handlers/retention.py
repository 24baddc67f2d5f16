"""Erases observations that have outlived the rules of retention, as `forget` would."""

from collections.abc import Sequence

from ....schema.events import Event
from ...records.write import Write
from ...store.backend import Backend
from ...upkeep.retention import SPARED
from ..forgetting.doomed import find_doomed
from ..forgetting.erase import erase
from ..forgetting.purge import purge_outbox

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    event = events[0]
    # Since the preview, one of them may have been pinned or have become evidence.
    rows = write.each(
        event.body["ids"],
        f"MATCH (o:Observation {{id: row}}) WHERE o.project = $project AND NOT {SPARED} RETURN o.id AS id",
        v=event.accepted_at,
    )
    # The audit log is to name what went, and no more.
    event.body["ids"] = [row["id"] for row in rows]
    if rows:
        erase(write, find_doomed(write.run, event.body["ids"]))


def committed(backend: Backend, events: Sequence[Event]) -> None:
    purge_outbox(backend)

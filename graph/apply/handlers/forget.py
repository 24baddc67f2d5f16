"""Erases the records with the given ids, and what was derived from them."""

from collections.abc import Sequence

from ....schema.events import Event
from ...outbox.connection import QUEUED
from ...records.facts.targets import require_changeable
from ...records.write import MissingTarget, Write
from ...store.backend import Backend
from ..forgetting.doomed import find_doomed
from ..forgetting.erase import bury, erase
from ..forgetting.purge import purge_outbox

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    outbox = write.backend.outbox
    for event in events:
        doomed = find_doomed(write.run, event.body["ids"])
        _require_known(write, doomed.unknown)
        require_changeable(doomed.assertions.values(), event.body.get("reviewer", False))
        # What a session still has in the queue must not arrive after the session is forgotten.
        queued = [
            each for key in doomed.session_keys for each in outbox.records_before(event.position, write.project, key)
        ]
        bury(
            write,
            "",
            [{"id": each} for each in {*event.body["ids"], *queued} - {*doomed.observations, *doomed.assertions}],
        )
        erase(write, doomed)


def committed(backend: Backend, events: Sequence[Event]) -> None:
    purge_outbox(backend)


def _require_known(write: Write, ids: Sequence[str]) -> None:
    """An id that the graph lacks may still name a parked event, or something forgotten before."""
    outbox = write.backend.outbox
    buried = write.each(ids, "MATCH (t:Tombstone {id: row}) WHERE t.project = $project RETURN t.id AS id")
    outcomes = outbox.outcomes(ids)
    known = {row["id"] for row in buried}
    known.update(
        each.id for each in outbox.events(ids) if each.project == write.project and outcomes[each.id].state != QUEUED
    )
    for record_id in ids:
        if record_id not in known:
            raise MissingTarget(f"The record {record_id!r} was not found in project {write.project!r}.", record_id)

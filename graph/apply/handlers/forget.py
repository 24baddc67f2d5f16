"""Erasing for good: named records, a whole project, or what retention lets go."""

from collections.abc import Sequence

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.events import Event
from ....schema.kinds import Trust
from ...outbox.connection import QUEUED
from ...queries.view import PROBE_PREFIX
from ...records.facts.targets import require_changeable
from ...records.write import MissingTarget, Write
from ...store.backend import Backend
from ...store.migrations.declared import project_labels
from ...upkeep.retention import SPARED
from ..forgetting.doomed import find_doomed
from ..forgetting.erase import bury, erase
from ..forgetting.purge import purge_outbox
from ..forgetting.traces import erase_set_aside
from .read_imported import read_what_may_repeat

_NODES_PER_PASS = 5_000
# Their ids follow from other records, so nothing can bring them back by itself.
_DERIVED = ("Passage", "Fact", "Ending", "Entity", "Session", "Exchange", "Gist")


def forget_records(write: Write, events: Events[bodies.Records]) -> None:
    """Erases the records with the given ids, and what was derived from them."""
    outbox = write.backend.outbox
    for event in events:
        doomed = find_doomed(write.run, event.body["ids"])
        _require_known(write, doomed.unknown)
        require_changeable(doomed.assertions.values(), event.body.get("reviewer", False))
        if read_what_may_repeat(write, doomed):
            write.unfinished = True
            return
        # What a session still has in the queue must not arrive after the session is forgotten.
        queued = [
            each for key in doomed.session_keys for each in outbox.records_before(event.position, write.project, key)
        ]
        without_records = {*event.body["ids"], *queued} - {*doomed.observations, *doomed.assertions}
        bury(write, "", [{"id": each} for each in without_records])
        erase(write, doomed)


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


def forget_project(write: Write, events: Events[bodies.Sent]) -> None:
    """Erases a whole project, a few thousand nodes a transaction. Only tombstones stay."""
    approved = write.run(
        "MATCH (a:Assertion {project: $project, trust: $trust}) WHERE a.slot IS NOT NULL RETURN properties(a) AS a",
        trust=int(Trust.APPROVED),
    )
    require_changeable([row["a"] for row in approved], events[0].body.get("reviewer", False))
    room = _NODES_PER_PASS
    for label in sorted(set(project_labels()) - {"Tombstone"}, key=lambda each: each not in _DERIVED):
        gone = write.run(
            f"MATCH (n:{label} {{project: $project}}) WITH n LIMIT $room WITH n, n {{.id, .key}} AS was "
            "DETACH DELETE n RETURN was",
            room=room,
        )
        if label not in _DERIVED:
            bury(write, label, [row["was"] for row in gone if row["was"]["id"]])
        room -= len(gone)
        if not room:
            write.unfinished = True
            return
    write.run("MATCH (p:Project {name: $project}) DETACH DELETE p")


def purge(backend: Backend, events: Sequence[Event]) -> None:
    purge_outbox(backend)
    # The purge itself may have been what met the damage, and the file was then set aside with the text in it.
    if not events[0].project.startswith(PROBE_PREFIX):
        erase_set_aside(backend.home)


def purge_project(backend: Backend, events: Events[bodies.Sent]) -> None:
    backend.outbox.erase(backend.outbox.records_before(events[0].position, events[0].project))
    purge(backend, events)
    backend.outbox.scrub()


def forget_expired(write: Write, events: Events[bodies.Records]) -> None:
    """Erases observations that have outlived the rules of retention, as `forget` would."""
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

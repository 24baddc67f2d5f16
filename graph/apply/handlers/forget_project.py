"""Erases a whole project, a few thousand nodes a transaction. Only tombstones stay."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.kinds import Trust
from ...records.facts.targets import require_changeable
from ...records.write import Write
from ...store.backend import Backend
from ...store.migrations.declared import project_labels
from ..forgetting.erase import bury
from ..forgetting.purge import purge_outbox

ALONE = True

_NODES_PER_PASS = 5_000
# Their ids follow from other records, so nothing can bring them back by itself.
_DERIVED = ("Passage", "Fact", "Ending", "Entity", "Session", "Exchange", "Gist")


def apply(write: Write, events: Sequence[Event]) -> None:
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


def committed(backend: Backend, events: Sequence[Event]) -> None:
    backend.outbox.erase(backend.outbox.records_before(events[0].position, events[0].project))
    purge_outbox(backend)
    backend.outbox.scrub()

"""Follows the last batch of an export."""

from collections.abc import Sequence

from ....schema.events import Event
from ...outbox.restores import drop_delivered_batches
from ...records.exchanges.placing import place_later
from ...records.write import Write
from ...store.backend import Backend
from ..forgetting.erase import delete_unused_entities
from ..forgetting.purge import purge_outbox

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    write.run("MATCH (p:Project {name: $project}) REMOVE p.restoring")
    place_later(write)
    if events[0].body.get("staged"):
        # Those of skipped records. One may have been forgotten here, and even its name must not come back.
        keys = write.run("MATCH (e:Entity) WHERE e.project = $project AND e.key = e.canonical RETURN e.key AS key")
        delete_unused_entities(write, [row["key"] for row in keys])


def committed(backend: Backend, events: Sequence[Event]) -> None:
    drop_delivered_batches(backend.outbox, events[0].project)
    purge_outbox(backend)

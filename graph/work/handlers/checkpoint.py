"""Records where work stands."""

from collections.abc import Sequence

from ....schema.events import Event
from ...records.write import Write

RECORD_LABEL = "Checkpoint"

_STORED = ("cause", "summary", "next", "questions", "files", "session", "host", "branch", "source")
# A session that was opened and closed again has nothing to come back to.
_CREATE = """
WITH row WHERE row.summary IS NOT NULL OR EXISTS { (:Session {project: $project, key: row.session}) }
CREATE (c:Checkpoint {project: $project, recorded_at: $now}) SET c += row
"""


def apply(write: Write, events: Sequence[Event]) -> None:
    write.each(
        [
            {name: event.body.get(name) for name in _STORED}
            | {"id": event.id, "by": event.author, "at": event.body.get("at", event.accepted_at)}
            for event in events
        ],
        _CREATE,
    )

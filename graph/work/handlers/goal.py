"""Starts a goal."""

from collections.abc import Sequence

from ....schema.events import Event
from ...records.write import Write
from ..queries.tasks import only_id, resolve_names

RECORD_LABEL = "Goal"

_STORED = ("title", "done_when", "max_iterations", "max_failures")
_CREATE = """
CREATE (g:Goal {project: $project, recorded_at: $now, status: 'ACTIVE'}) SET g += row
WITH g MATCH (t:Task {id: g.task}) CREATE (g)-[:SERVES]->(t)
"""


def apply(write: Write, events: Sequence[Event]) -> None:
    named = resolve_names(write.run, [event.body["task"] for event in events if "task" in event.body])
    rows = []
    for event in events:
        name = event.body.get("task")
        task = name and only_id(write.run, write.project, name, named[name], name)
        origin = {"id": event.id, "by": event.author, "at": event.accepted_at, "task": task}
        rows.append({field: event.body.get(field) for field in _STORED} | origin)
    write.each(rows, _CREATE)

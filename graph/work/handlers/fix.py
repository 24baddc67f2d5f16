"""Links an error to what changed before its command passed."""

from collections.abc import Sequence

from ....schema.events import Event
from ...records.write import Write

RECORD_LABEL = "Fix"

# The failure may have been forgotten in the meantime.
_CREATE = """
MATCH (failure:Observation {id: row.failure}) WHERE failure.project = $project
CREATE (x:Fix {project: $project, recorded_at: $now})-[:FIXES]->(failure) SET x += row
WITH x UNWIND x.changes AS id MATCH (change:Observation {id: id}) CREATE (x)-[:CHANGED]->(change)
"""


def apply(write: Write, events: Sequence[Event]) -> None:
    write.each([event.body | {"id": event.id} for event in events], _CREATE)

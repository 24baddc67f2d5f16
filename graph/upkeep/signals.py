"""Recording feedback, pins and openings."""

from ...schema.bodies import Events, MarkTold, Signal
from ...schema.events import Event
from ...schema.ids import derived_id
from ...schema.weight import SignalKind
from ..queries.view import View, shown_project
from ..records.write import MissingTarget, Write

# A fact's signals go under the id that it has now, which outlives any one of its statements.
_RECORD = """
WITH row, head(COLLECT {
  MATCH (o:Observation {id: row.id}) WHERE o.project = $project RETURN o.id AS id
  UNION ALL MATCH (f:Fact {id: row.id}) WHERE f.project = $project RETURN f.id AS id
  UNION ALL MATCH (a:Assertion {id: row.id})<-[:STATED_BY]-(f:Fact) WHERE a.project = $project
            RETURN f.id AS id ORDER BY f.recorded_to DESC
}) AS record
CALL (row, record) {
  WITH row, record WHERE record IS NOT NULL
  CREATE (s:Signal {project: $project, record: record, kind: $kind, recorded_at: $now}) SET s += row.signal
}
WITH row, record WHERE record IS NULL RETURN row.id AS missing
"""
# It need not name a record: a line of the brief has only its words. An exchange is marked by its first turn, which
# outlasts its being cut anew.
_MARK = """
CREATE (s:Signal {project: $project, recorded_at: $now, record: head(COLLECT {
  MATCH (:Exchange {id: row.id})-[:HOLDS]->(o) WHERE o.role <> 'TOOL' RETURN o.id AS id ORDER BY o.at, o.position
  UNION ALL MATCH (f:Fact {id: row.id}) RETURN f.id AS id
  UNION ALL MATCH (:Assertion {id: row.id})<-[:STATED_BY]-(f:Fact) RETURN f.id AS id ORDER BY f.recorded_to DESC
} + row.id)}) SET s += row.signal
"""
_LAST_PINNING = """
MATCH (s:Signal {record: $id}) WHERE s.kind IN ['PIN', 'UNPIN']
RETURN s.kind AS kind ORDER BY s.recorded_at DESC, s.position DESC LIMIT 1
"""


def record_signals(kind: SignalKind, write: Write, events: Events[Signal]) -> None:
    rows = [
        {
            "id": event.body["id"],
            "signal": {
                "id": event.id,
                "score": event.body.get("score"),
                "at": event.accepted_at,
                "position": event.position,
            },
        }
        for event in events
    ]
    for row in write.each(rows, _RECORD, kind=kind):
        if kind != SignalKind.OPEN:  # Nobody asked for that one, so its loss is no error.
            raise MissingTarget(
                f"No observation or fact {row['missing']!r} was found in project {shown_project(write.project)!r}.",
                row["missing"],
            )


def record_marks(write: Write, events: Events[MarkTold]) -> None:
    rows = [
        {
            "id": event.body["id"],
            "signal": {
                "id": event.id,
                "kind": event.body.get("verdict", SignalKind.UNMARK),
                "at": event.accepted_at,
                "position": event.position,
            },
        }
        for event in events
    ]
    write.each(rows, _MARK)


def carry_pin(write: Write, correction: Event, fact_id: str) -> None:
    """The fact that a correction states is pinned if the corrected one was."""
    last = write.run(_LAST_PINNING, id=fact_id)
    if last and last[0]["kind"] == SignalKind.PIN:
        signal = {"id": derived_id("pin", correction.id), "at": correction.accepted_at, "position": correction.position}
        write.each([{"id": correction.id, "signal": signal}], _RECORD, kind=SignalKind.PIN)


def project_of(view: View, record_id: str) -> str | None:
    projects = view.column(
        "MATCH (n:Observation {id: $id}) RETURN n.project AS project UNION MATCH (n:Fact {id: $id}) RETURN n.project "
        "AS project UNION MATCH (n:Assertion {id: $id}) RETURN n.project AS project",
        id=record_id,
    )
    return projects[0] if projects else None

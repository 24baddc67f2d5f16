"""Checking that what several facts refer to exists before they are queued, so that none goes in without the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from ...schema.errors import GraphUnavailable, NotFound
from ...schema.events import Event
from ...schema.times import OPEN
from ..outbox.connection import QUEUED
from ..outbox.store import AMONG, as_json
from ..store.backend import Backend
from .view import shown_project

_MISSING = """
UNWIND $rows AS row WITH row[0] AS field, row[1] AS id
WHERE NOT CASE field
  WHEN 'evidence' THEN EXISTS { (:Observation {id: id, project: $project}) }
  ELSE EXISTS { (:Assertion {id: id, project: $project}) } OR EXISTS { (:Fact {id: id, project: $project}) } END
RETURN field, id
"""
_OWNERS = """
UNWIND $ids AS id CALL (id) {
  MATCH (f:Fact {id: id}) RETURN f UNION MATCH (:Assertion {id: id})<-[:STATED_BY]-(f:Fact) RETURN f
}
WITH id, f WHERE f.project IN $projects WITH id, f ORDER BY f.recorded_to
RETURN id, f.project AS project, f.trust AS trust, f.recorded_to = $OPEN AS is_believed
"""
_OWNERS_IN_FALLBACK = (
    "SELECT id, project, json_extract(row, '$.trust') FROM links JOIN docs ON doc = number "
    f"WHERE id {AMONG} AND project {AMONG} AND own AND is_fact"
)


class Owned(NamedTuple):
    project: str
    # None in an outage, if the fallback does not have the fact.
    trust: int | None
    is_believed: bool = True


def owners_of(backend: Backend, projects: Sequence[str], fact_ids: Sequence[str]) -> dict[str, Owned]:
    """Which of the projects has each fact. In an outage, one that is not found is taken to be of the first."""
    try:
        rows = backend.graph.read(_OWNERS, ids=list(fact_ids), projects=list(projects), OPEN=OPEN)
    except GraphUnavailable:
        copied = backend.fallback.select(_OWNERS_IN_FALLBACK, as_json(fact_ids), as_json(projects))
        return dict.fromkeys(fact_ids, Owned(projects[0], None)) | {each: Owned(*rest) for each, *rest in copied}
    found = {row["id"]: Owned(row["project"], row["trust"], row["is_believed"]) for row in rows}
    for missing in (each for each in fact_ids if each not in found):
        raise NotFound(f"The fact {missing!r} was not found in project {shown_project(projects[0])!r}.")
    return found


def require_targets(backend: Backend, project: str, events: Sequence[Event]) -> None:
    targets = [
        (field, event.body[field]) for event in events for field in ("supersedes", "evidence") if field in event.body
    ]
    if not targets:
        return
    outcomes = backend.outbox.outcomes([target for _, target in targets])
    coming = {event.id for event in events} | {each for each, outcome in outcomes.items() if outcome.state == QUEUED}
    try:
        missing = backend.graph.read(_MISSING, rows=[row for row in targets if row[1] not in coming], project=project)
    except GraphUnavailable:
        return
    for row in missing:
        raise NotFound(f"The id {row['id']!r} in `{row['field']}` was not found in project {shown_project(project)!r}.")

"""Checking that what several facts refer to exists before they are queued, so that none goes in without the rest."""

from collections.abc import Sequence

from ...schema.errors import GraphUnavailable, NotFound
from ...schema.events import Event
from ..outbox.connection import QUEUED
from ..store.backend import Backend
from .view import shown_project

_MISSING = """
UNWIND $rows AS row WITH row[0] AS field, row[1] AS id
WHERE NOT CASE field
  WHEN 'evidence' THEN EXISTS { (:Observation {id: id, project: $project}) }
  ELSE EXISTS { (:Assertion {id: id, project: $project}) } OR EXISTS { (:Fact {id: id, project: $project}) } END
RETURN field, id
"""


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

"""Recognising events whose ids derive from their content, so that a second import adds nothing."""

from collections.abc import Sequence
from contextlib import suppress

from ...schema.errors import GraphUnavailable
from ...schema.events import Event
from ..store.backend import Backend
from .batch import handler_for

_APPLIED = """
MATCH (n:{label}) WHERE n.id IN $ids RETURN n.id AS id, n.recorded_at AS at
UNION ALL MATCH (n:Tombstone) WHERE n.id IN $ids RETURN n.id AS id, n.recorded_at AS at
"""


def sent_before(backend: Backend, events: Sequence[Event]) -> dict[str, int | None]:
    """The recorded time of each event that was accepted earlier; None while it is queued. They are of one kind."""
    if not events:
        return {}
    label = getattr(handler_for(events[0].kind), "RECORD_LABEL", "Applied")
    ids = [event.id for event in events]
    seen = {event_id: outcome.recorded_at for event_id, outcome in backend.outbox.outcomes(ids).items()}
    with suppress(GraphUnavailable):  # The applier checks again.
        seen |= {row["id"]: row["at"] for row in backend.graph.read(_APPLIED.format(label=label), ids=ids)}
    return seen

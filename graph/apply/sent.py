"""Recognising events whose ids derive from their content, so that a second import adds nothing."""

from collections.abc import Sequence
from contextlib import suppress

from ...schema.errors import GraphUnavailable
from ...schema.events import Event
from ..records.keys import applied_among
from ..store.backend import Backend
from .handlers.table import HANDLERS


def sent_before(backend: Backend, events: Sequence[Event]) -> dict[str, int | None]:
    """The recorded time of each event that was accepted earlier; None while it is queued. They are of one kind."""
    if not events:
        return {}
    query = applied_among(HANDLERS[events[0].kind].label)
    ids = [event.id for event in events]
    seen = {event_id: outcome.recorded_at for event_id, outcome in backend.outbox.outcomes(ids).items()}
    with suppress(GraphUnavailable):  # The applier checks again.
        seen |= {row["id"]: row["at"] for row in backend.graph.read(query, ids=ids)}
    return seen

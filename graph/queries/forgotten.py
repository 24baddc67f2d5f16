"""Which observations the user has forgotten, wholly or a sentence of."""

from collections.abc import Sequence
from contextlib import suppress

from ...schema.errors import GraphUnavailable
from ...schema.forgotten import MARK
from ..outbox.store import AMONG, as_json
from ..store.backend import Backend

_GONE_OR_CUT = """
UNWIND $ids AS id WITH id WHERE EXISTS { (:Tombstone {id: id}) }
  OR EXISTS { MATCH (o:Observation {id: id}) WHERE o.text CONTAINS $mark }
RETURN id
"""


def forgotten_among(backend: Backend, ids: Sequence[str]) -> set[str]:
    """In an outage, as far as this home's copy of the tombstones tells."""
    found = {row[0] for row in backend.outbox.select(f"SELECT id FROM tombstones WHERE id {AMONG}", as_json(ids))}
    with suppress(GraphUnavailable):
        found.update(row["id"] for row in backend.graph.read(_GONE_OR_CUT, ids=list(ids), mark=MARK))
    return found

"""Exchanges for what came without them: a store or an export of an earlier format, or a merged project."""

from ..records.exchanges.placing import TAKES_PART, place_in_exchanges
from ..records.exchanges.revisits import renew_gists
from ..records.write import Write
from ..store.backend import Backend
from ..store.pulse import AWAITS_PLACING
from .batch import tick

_PER_PASS = 300

_NEXT_PROJECT = f"{AWAITS_PLACING} WITH p LIMIT 1 SET p.changed_at = $now RETURN p.name AS name"
_UNPLACED = f"""
MATCH (p:Project {{name: $project}}) MATCH (o:Observation) USING INDEX o:Observation(project, at)
WHERE o.project = $project AND o.at >= p.placing_from AND {TAKES_PART} AND o.awaits_reading IS NULL
  AND NOT EXISTS {{ (o)<-[:HOLDS]-() }}
WITH o ORDER BY o.project, o.at, o.position, o.id LIMIT {_PER_PASS} RETURN o.id AS id, o.at AS at
"""
_RESTORED = f"""
MATCH (x:Exchange) WHERE x.project = $project AND x.at IS NOT NULL AND NOT EXISTS {{ (x)<-[:OF]-() }}
RETURN x.id AS id LIMIT {_PER_PASS}
"""
# `placed_at` has every machine copy the project into its fallback afresh.
_DONE = "MATCH (p:Project {name: $project}) SET p.placed_at = $now REMOVE p.placing_from"


def place_some(backend: Backend) -> bool:
    """One short transaction, so that live writes get in between. False when nothing is left."""
    with backend.graph.write() as transaction:
        # Chosen under the clock's lock, since another machine may finish, move or forget the project.
        now = tick(backend, transaction)
        if not (waiting := transaction.run(_NEXT_PROJECT, now=now)):
            return False
        write = Write(transaction, backend, waiting[0]["name"], now)
        if restored := write.run(_RESTORED):
            renew_gists(write, [row["id"] for row in restored])
        elif rows := write.run(_UNPLACED):
            # First, so that none of them is left to wait for the backfill.
            write.run("MATCH (p:Project {name: $project}) REMOVE p.placing_from")
            place_in_exchanges(write, [row["id"] for row in rows])
            write.run("MATCH (p:Project {name: $project}) SET p.placing_from = $at", at=rows[-1]["at"])
        else:
            write.run(_DONE)
    return True

"""Exchanges for what came without them: a store or an export of an earlier format, or a merged project."""

from ...backend import Backend
from ...database import Graph
from ..batch import writing
from .mending import mend_exchanges
from .placing import TAKES_PART, place_in_exchanges

_PER_PASS = 300

_UNPLACED = f"""
MATCH (p:Project {{name: $project}}) MATCH (o:Observation) USING INDEX o:Observation(project, at)
WHERE o.project = $project AND o.at >= p.placing_from AND {TAKES_PART} AND NOT EXISTS {{ (o)<-[:HOLDS]-() }}
WITH o ORDER BY o.project, o.at, o.position, o.id LIMIT {_PER_PASS} RETURN o.id AS id, o.at AS at
"""
_RESTORED = f"""
MATCH (x:Exchange) WHERE x.project = $project AND x.at IS NOT NULL AND NOT EXISTS {{ (x)<-[:OF]-() }}
RETURN x.id AS id LIMIT {_PER_PASS}
"""


def awaits_placing(graph: Graph) -> str | None:
    """The name of a project that does."""
    rows = graph.administer(
        "MATCH (p:Project) WHERE p.placing_from IS NOT NULL AND p.restoring IS NULL "
        "AND NOT p.name STARTS WITH '@restoring:' RETURN p.name AS name LIMIT 1"
    )
    return rows[0]["name"] if rows else None


def place_some(backend: Backend) -> bool:
    """One short transaction, so that live writes get in between. False when nothing is left."""
    if (project := awaits_placing(backend.graph)) is None:
        return False
    with writing(backend, project) as write:
        if restored := write.run(_RESTORED):
            mend_exchanges(write, [row["id"] for row in restored])
            return True
        rows = write.run(_UNPLACED)
        place_in_exchanges(write, [row["id"] for row in rows])
        write.run("MATCH (p:Project {name: $project}) SET p.placing_from = $at", at=rows[-1]["at"] if rows else None)
    backend.fallback.reload(project)
    return True

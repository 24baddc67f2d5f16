"""The next exchange that a language model has yet to read. A "yes" means nothing without the turns around it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...schema.model_findings import Excerpt
from ...schema.rows import ObservationRow
from ...schema.times import OPEN, SECOND
from ..store.database import Graph
from .excerpts import READABLE, WORTH_READING, excerpts_of

# An exchange is over once its session has gone on to another, or has been silent for this long.
_AT_REST_AFTER = 600 * SECOND
_READ_AGAIN = 2

_UNDER_WAY = """
MATCH (s:Session) WHERE s.project = $project AND s.key IS NOT NULL AND abs(s.last_at - $now) < $rest
CALL (s) { MATCH (s)-[:HAS]->(x:Exchange) RETURN x ORDER BY x.at DESC LIMIT 1 }
RETURN x.id AS id
"""
_NEWEST = f"""
MATCH (o:Observation) USING INDEX o:Observation(project, at)
WHERE o.project = $project AND o.at IS NOT NULL AND {WORTH_READING} AND NOT o.id IN $skipped
  AND NOT EXISTS {{ (x:Exchange)-[:HOLDS]->(o) WHERE x.id IN $skipped }}
WITH o AS newest ORDER BY o.project DESC, o.at DESC LIMIT 1
OPTIONAL MATCH (x:Exchange)-[:HOLDS]->(newest)
CALL (x, newest) {{ MATCH (x)-[:HOLDS]->(o) WHERE {READABLE} RETURN o UNION RETURN newest AS o }}
WITH coalesce(x.id, newest.id) AS id, o ORDER BY o.at, o.position, o.id
RETURN id, properties(o) AS observation,
  [(a:Assertion)-[:SAID_IN]->(o) WHERE a.retracted_at IS NULL | a.text] AS known
"""


@dataclass(frozen=True)
class Unread:
    # The exchange's, or that of an observation which stands alone.
    id: str
    # In order, with a little of what was read before.
    passages: list[tuple[ObservationRow, Excerpt]]
    # The facts that were already found in them.
    known: list[str]


def exchanges_under_way(graph: Graph, project: str, now: int) -> list[str]:
    return [row["id"] for row in graph.read(_UNDER_WAY, project=project, now=now, rest=_AT_REST_AFTER)]


def next_unread(graph: Graph, project: str, skipped: Collection[str], most_chars: int) -> Unread | None:
    """The newest. One of over `most_chars` comes in parts, from its start."""
    rows = graph.read(_NEWEST, project=project, skipped=list(skipped), OPEN=OPEN)
    if not rows:
        return None
    passages = [(row["observation"], excerpt) for row in rows for excerpt in excerpts_of(row["observation"])]
    part = _next_part(passages, most_chars)
    shown = {observation["id"] for observation, _ in part}
    known = [text for row in rows if row["observation"]["id"] in shown for text in row["known"]]
    return Unread(rows[0]["id"], part, known)


def is_unread(observation: ObservationRow, excerpt: Excerpt) -> bool:
    return not observation.get("extracted_all") and excerpt.hash not in observation.get("extracted", ())


def _next_part(
    passages: Sequence[tuple[ObservationRow, Excerpt]], most_chars: int
) -> list[tuple[ObservationRow, Excerpt]]:
    first = next((place for place, each in enumerate(passages) if is_unread(*each)), None)
    if first is None:
        return []
    part = list(passages[max(first - _READ_AGAIN, 0) : first + 1])
    for following in passages[first + 1 :]:
        if sum(len(excerpt.text) for _, excerpt in (*part, following)) > most_chars:
            break
        part.append(following)
    return part

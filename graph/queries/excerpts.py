"""The passages that no model has read yet. Tool output is never among them, since it yields no facts."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...extractors.chunk import passage_spans
from ...schema.errors import Conflict, NotFound
from ...schema.model_findings import Excerpt
from ...schema.rows import ObservationRow
from ...schema.times import OPEN
from ..store.database import Graph

_EXCERPT_CHARS = 6_000
# "ok, continue" is not worth a call.
_SHORTEST_CHARS = 20
READABLE = "o.role <> 'TOOL' AND coalesce(o.extract, true) AND o.recorded_to = $OPEN AND o.awaits_reading IS NULL"
WORTH_READING = f"o.extracted_all IS NULL AND {READABLE} AND size(o.text) >= {_SHORTEST_CHARS}"

_AWAITING = f"""
MATCH (o:Observation) USING INDEX o:Observation(project, at)
WHERE o.project = $project AND o.at IS NOT NULL AND {WORTH_READING}
WITH o ORDER BY o.project DESC, o.at DESC LIMIT $first
RETURN properties(o) AS observation, [(a:Assertion)-[:SAID_IN]->(o) WHERE a.retracted_at IS NULL | a.text] AS known
"""


@dataclass(frozen=True)
class Awaiting:
    excerpt: Excerpt
    observation: ObservationRow
    # The facts that were already found in the observation.
    known: list[str]


def excerpts_of(observation: ObservationRow) -> list[Excerpt]:
    text, spans = observation["text"], list[tuple[int, int]]()
    for start, end in passage_spans(text):
        if spans and end - spans[-1][0] <= _EXCERPT_CHARS:
            start = spans.pop()[0]
        spans.append((start, end))
    return [Excerpt(observation["id"], start, text[start:end]) for start, end in spans]


def awaiting(graph: Graph, project: str, first: int) -> list[Awaiting]:
    """Newest first."""
    rows = graph.read(_AWAITING, project=project, first=first, OPEN=OPEN)
    return [
        Awaiting(excerpt, row["observation"], row["known"])
        for row in rows
        for excerpt in excerpts_of(row["observation"])
        if excerpt.hash not in row["observation"].get("extracted", ())
    ][:first]


def find_excerpt(graph: Graph, project: str, observation_id: str, excerpt_hash: str) -> tuple[Excerpt, ObservationRow]:
    rows = graph.read(
        f"MATCH (o:Observation {{id: $id}}) WHERE o.project = $project AND {READABLE} RETURN properties(o) AS o",
        id=observation_id,
        project=project,
        OPEN=OPEN,
    )
    if not rows:
        raise NotFound(f"No observation {observation_id!r} in this project is open to extraction.")
    for excerpt in excerpts_of(rows[0]["o"]):
        if excerpt.hash == excerpt_hash:
            return excerpt, rows[0]["o"]
    raise Conflict(f"The observation {observation_id} has no passage with that hash. Fetch its passages again.")


def observation_ids(graph: Graph, project: str, since: int | None) -> Sequence[str]:
    """Oldest first, without the replaced versions of documents."""
    rows = graph.read(
        "MATCH (o:Observation) WHERE o.project = $project AND o.at >= $since AND o.recorded_to = $OPEN "
        "WITH o ORDER BY o.at RETURN collect(o.id) AS ids",
        project=project,
        since=-OPEN if since is None else since,
        OPEN=OPEN,
    )
    return list(rows[0]["ids"])

"""The observations that are still to be read by today's extractor."""

from collections.abc import Iterator, Sequence

from ..store.database import Graph, Row
from .write import Write

_OBSERVATIONS_PER_EVENT = 100


def leave_unread(write: Write, since: int) -> None:
    write.run(
        "MATCH (p:Project {name: $project}) WHERE coalesce(p.unread_from, $OPEN) > $since SET p.unread_from = $since",
        since=since,
    )


def unread_projects(graph: Graph) -> dict[str, int]:
    """Each with the time from which it is unread."""
    rows = graph.read(
        "MATCH (p:Project) WHERE p.unread_from IS NOT NULL AND p.restoring IS NULL "
        "RETURN p.name AS name, p.unread_from AS since"
    )
    return {row["name"]: row["since"] for row in rows}


def mark_read(graph: Graph, project: str, since: int) -> None:
    with graph.write() as transaction:
        transaction.run(
            "MATCH (p:Project {name: $project, unread_from: $since}) REMOVE p.unread_from", project=project, since=since
        )


def reextractions(observation_ids: Sequence[str]) -> Iterator[Row]:
    """The bodies of the events that read them again."""
    for start in range(0, len(observation_ids), _OBSERVATIONS_PER_EVENT):
        yield {"observations": list(observation_ids[start : start + _OBSERVATIONS_PER_EVENT])}

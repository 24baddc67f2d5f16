"""Putting observations into their sessions, in order of `at` and then of sending, however late they arrive."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ...schema.ids import derived_id
from ...schema.rows import ObservationRow
from ..store.database import Row
from .write import Write

_MOST_AUTHORS = 500
# Dozens of tool calls can stand between a question and its answer, so recall follows a chain without them.
_CHAINS = {"NEXT": "true", "NEXT_TURN": "o.role <> 'TOOL'"}


def link_into_sessions(write: Write, observations: Sequence[ObservationRow]) -> None:
    by_session: dict[str, list[ObservationRow]] = defaultdict(list)
    for observation in observations:
        if observation.get("session") is not None:
            by_session[observation["session"]].append(observation)
    sessions: list[Row] = [
        {
            "key": key,
            "id": derived_id("ses", write.project, key, str(write.recorded_at)),
            "host": members[0].get("host"),
            "first": min(member["at"] for member in members),
            "last": max(member["at"] for member in members),
            "members": [member["id"] for member in members],
        }
        for key, members in by_session.items()
    ]
    write.each(
        sessions,
        """
        MERGE (s:Session {project: $project, key: row.key})
        ON CREATE SET s.id = row.id, s.recorded_at = $now, s.started_at = row.first, s.last_at = row.last
        SET s.host = coalesce(s.host, row.host),
            s.started_at = CASE WHEN row.first < s.started_at THEN row.first ELSE s.started_at END,
            s.last_at = CASE WHEN row.last > s.last_at THEN row.last ELSE s.last_at END
        WITH s, row UNWIND row.members AS member
        MATCH (o:Observation {id: member}) CREATE (s)-[:HAS]->(o)
        """,
    )
    relink(write, [(session["key"], session["first"], session["last"]) for session in sessions])


def relink(write: Write, stretches: Sequence[tuple[str, int, int]]) -> None:
    """Mend both chains of each session between two times, and one step beyond on each side."""
    for link, member in _CHAINS.items():
        # Planned on a young store without the hint, it would read the whole project for each session.
        in_chain = (
            "MATCH (o:Observation) USING INDEX o:Observation(project, session, at) "
            f"WHERE o.project = $project AND o.session = key AND {member}"
        )
        chains = write.each(
            stretches,
            f"""
            WITH row[0] AS key, row[1] AS first, row[2] AS last
            WITH key,
              coalesce(head(COLLECT {{ {in_chain} AND o.at < first
                RETURN o.at ORDER BY o.project DESC, o.session DESC, o.at DESC LIMIT 1 }}), first) AS first,
              coalesce(head(COLLECT {{ {in_chain} AND o.at > last
                RETURN o.at ORDER BY o.project, o.session, o.at LIMIT 1 }}), last) AS last
            RETURN COLLECT {{
              {in_chain} AND first <= o.at <= last
              RETURN [o.id, head([(o)-[:{link}]->(next) | next.id])] ORDER BY o.at, o.position, o.id
            }} AS chain
            """,
        )
        write.each(
            [(one, other) for row in chains for (one, now), (other, _) in pairwise(row["chain"]) if now != other],
            "MATCH (one:Observation {id: row[0]}), (other:Observation {id: row[1]}) "
            f"OPTIONAL MATCH (one)-[stale:{link}]->() DELETE stale CREATE (one)-[:{link}]->(other)",
        )


def note_authors(write: Write, observations: Sequence[Mapping[str, Any]]) -> None:
    """Recall reads this list to notice when a query names someone."""
    if authors := sorted({each["author"] for each in observations if each.get("author")}):
        write.run(
            "MATCH (p:Project {name: $project}) WITH p, coalesce(p.authors, []) AS known "
            "SET p.authors = (known + [author IN $authors WHERE NOT author IN known])[..$most]",
            authors=authors,
            most=_MOST_AUTHORS,
        )

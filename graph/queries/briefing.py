"""The reads behind `context`."""

from collections.abc import Mapping, Sequence

from ...schema.claims import ordinal
from ..database import Graph, Row
from .provenance import retired_statements
from .view import View

_SAID = "o.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before"
_RECENT_TURNS = 200


def newest_facts(view: View, kinds: Sequence[str], each: int) -> list[Row]:
    """The latest facts of each kind that hold, in each of the view's projects."""
    rows = view.read(
        "UNWIND $projects AS project UNWIND $kinds AS kind CALL (project, kind) { MATCH (f:Fact) "
        f"WHERE f.project = project AND f.kind = kind AND f.ordinal < $end AND {view.visible('f')} "
        "RETURN f ORDER BY f.project DESC, f.kind DESC, f.ordinal DESC LIMIT $each } RETURN properties(f) AS fact",
        kinds=list(kinds),
        end=ordinal(view.valid_at + 1),
        each=each,
    )
    return [row["fact"] for row in rows]


def facts_by_id(view: View, ids: Sequence[str]) -> list[Row]:
    """Those that hold."""
    rows = view.read(
        f"UNWIND $ids AS id MATCH (f:Fact {{id: id}}) WHERE f.project IN $projects AND {view.visible('f')} "
        "RETURN properties(f) AS fact",
        ids=list(ids),
    )
    return [row["fact"] for row in rows]


def facts_about(view: View, keys: Sequence[str], first: int) -> list[Row]:
    """The facts that hold and name, or affect, one of these entities. Newest first."""
    rows = view.read(
        "UNWIND $keys AS key MATCH (:Entity {project: $project, key: key})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) "
        f"WHERE {view.visible('f')} WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f) AS fact",
        keys=list(keys),
        first=first,
    )
    return [row["fact"] for row in rows]


def last_conversation(view: View) -> Row | None:
    """The latest session in which the user spoke.

    `turns` are the user's and the agent's last, newest first. `retired` is what was stated in it and no longer holds.
    """
    rows = view.read(
        f"MATCH (o:Observation) WHERE o.project = $project AND {_SAID} AND o.role = 'USER' AND o.session IS NOT NULL "
        "WITH o ORDER BY o.project DESC, o.at DESC LIMIT 1 WITH o.session AS session RETURN COLLECT { "
        f"  MATCH (o:Observation) WHERE o.project = $project AND o.session = session AND {_SAID} "
        "   AND o.role IN ['USER', 'ASSISTANT'] WITH o ORDER BY o.at DESC, o.position DESC LIMIT $turns "
        "   RETURN o {.id, .role, .at, .host, .branch, text: left(o.text, 2000)} } AS turns, COLLECT { "
        "  MATCH (:Session {project: $project, key: session})-[:HAS]->(o:Observation) "
        f"  {retired_statements('o')} RETURN a {{.object, .value, said_in: o.id}} }} AS retired",
        before=view.happened_before,
        turns=_RECENT_TURNS,
    )
    return rows[0] if rows else None


def changed_projects(graph: Graph, since: Mapping[str, int]) -> list[str]:
    """Those with something recorded or forgotten after the time given for each, by whichever machine."""
    work = "".join(
        f"OR EXISTS {{ MATCH (n:{label}) WHERE n.project = project AND n.recorded_at > since }} "
        for label in ("TaskChange", "Proposal", "Review", "Goal")
    )
    rows = graph.read(
        "UNWIND $since AS row WITH row[0] AS project, row[1] AS since "
        "WHERE EXISTS { MATCH (f:Fact) WHERE f.project = project AND f.changed_at > since } "
        "OR EXISTS { MATCH (o:Observation) WHERE o.project = project AND o.recorded_at > since } "
        "OR EXISTS { MATCH (t:Tombstone) WHERE t.recorded_at > since AND t.project = project } "
        f"{work}OR NOT EXISTS {{ MATCH (:Project {{name: project}}) }} RETURN project",
        since=[list(pair) for pair in since.items()],
    )
    return [row["project"] for row in rows]


def project_exists(graph: Graph, project: str) -> bool:
    return bool(graph.read("MATCH (p:Project {name: $name}) RETURN p.name AS name", name=project))

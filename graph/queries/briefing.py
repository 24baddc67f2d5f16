"""The reads behind `context`."""

from collections.abc import Mapping, Sequence

from ...schema.claims import ordinal
from ...schema.rows import FactRow
from ..store.database import Graph
from .view import View

# A brief is rewritten after every burst of writes, so its cost must not grow with the store.
_SCANNED_OF_A_KIND = 3_000
_CANDIDATES = """
WITH COLLECT {
  MATCH (s:Signal) WHERE s.project IN $projects AND s.kind = 'FEEDBACK' AND s.recorded_at <= $k
  WITH s.record AS id, avg(s.score) AS score WHERE score > 0.5 RETURN id
  UNION MATCH (s:Signal) WHERE s.project IN $projects AND s.kind IN ['KEEP', 'UNKEEP'] AND s.recorded_at <= $k
  WITH s ORDER BY s.recorded_at, s.position WITH s.record AS id, last(collect(s.kind)) AS kind
  WHERE kind = 'KEEP' RETURN id
} AS confirmed
UNWIND $projects AS project UNWIND $kinds AS kind
CALL (project, kind, confirmed) {
  MATCH (f:Fact) WHERE f.project = project AND f.kind = kind AND f.ordinal < $end AND {visible}
    AND (NOT coalesce(f.rule, '') IN $unwanted
      OR COUNT { (f)-[stated:STATED_BY WHERE stated.recorded_at <= $k]->() } > 1)
  WITH f ORDER BY f.project DESC, f.kind DESC, f.ordinal DESC LIMIT $scanned
  WITH f, CASE
    WHEN f.id IN confirmed OR f.trust = 2 THEN 'vouched for'
    WHEN f.role = 'USER' AND NOT coalesce(f.rule, '') IN $unwanted AND coalesce(f.confidence, 1) >= $least
      THEN CASE WHEN f.confidence IS NULL THEN coalesce(f.rule, 'given') ELSE 'said' END
    WHEN f.role = 'USER' AND f.rule IS NULL THEN 'given'
    WHEN COUNT { (f)-[stated:STATED_BY WHERE stated.recorded_at <= $k]->() } > 1 THEN 'repeated'
  END AS origin WHERE origin IS NOT NULL
  WITH f, origin ORDER BY f.ordinal DESC
  WITH origin, collect(f)[..$each] AS newest UNWIND newest AS f RETURN f
}
RETURN f {.*, confirmed: f.id IN confirmed, sayings: COLLECT {
  MATCH (f)-[stated:STATED_BY]->(a) WHERE stated.recorded_at <= $k
  RETURN a {.role, .rule, .confidence, .said_at, origin: coalesce(a.session, a.source), extracted: a.span IS NOT NULL,
    message_chars: head([(a)-[:SAID_IN]->(o) | size(o.text)])}
}} AS fact
"""


def newest_facts(view: View, kinds: Sequence[str], each: int) -> list[FactRow]:
    """The latest facts of each kind that hold, in each of the view's projects."""
    return view.column(
        "UNWIND $projects AS project UNWIND $kinds AS kind CALL (project, kind) { MATCH (f:Fact) "
        f"WHERE f.project = project AND f.kind = kind AND f.ordinal < $end AND {view.visible('f')} "
        "RETURN f ORDER BY f.project DESC, f.kind DESC, f.ordinal DESC LIMIT $each } RETURN properties(f) AS fact",
        kinds=list(kinds),
        end=ordinal(view.valid_at + 1),
        each=each,
    )


def candidate_facts(
    view: View, kinds: Sequence[str], unwanted_rules: Sequence[str], least_confidence: float, each: int
) -> list[FactRow]:
    """The facts that hold and may earn a place in the brief, each with its `sayings` and whether it is `confirmed`.

    They are the latest `each` of every project, kind and origin, so that no origin crowds out another.
    """
    return view.column(
        _CANDIDATES.replace("{visible}", view.visible("f")),
        kinds=list(kinds),
        unwanted=list(unwanted_rules),
        least=least_confidence,
        end=ordinal(view.valid_at + 1),
        each=each,
        scanned=_SCANNED_OF_A_KIND,
    )


def texts_found_by(view: View, rule: str, most: int) -> list[str]:
    """Of the project's latest facts that hold and that this extraction rule or importer found."""
    return view.column(
        f"MATCH (f:Fact) WHERE f.project = $project AND f.ordinal < $end AND f.rule = $rule AND {view.visible('f')} "
        "RETURN f.text AS text ORDER BY f.ordinal DESC LIMIT $most",
        rule=rule,
        end=ordinal(view.valid_at + 1),
        most=most,
    )


def changed_projects(graph: Graph, since: Mapping[str, int]) -> list[str]:
    """Those with something recorded or forgotten after the time given for each, by whichever machine."""
    work = "".join(
        f"OR EXISTS {{ MATCH (n:{label}) WHERE n.project = project AND n.recorded_at > since }} "
        for label in ("TaskChange", "Proposal", "Review", "Goal", "Signal")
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

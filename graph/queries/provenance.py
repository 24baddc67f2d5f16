"""Where facts came from, and what replaced what. Each function answers for many facts in one statement."""

from collections.abc import Sequence

from ...schema.rows import AssertionRow, EntityRow, FactRow, ObservationRow
from .entities import ENTITY
from .view import View, believed, holds

# A link to a closed version counts only if nothing of that version was left.
_STANDING_LINK = "link.recorded_at <= $k AND old.recorded_from <= $k AND (link.displaced OR old.recorded_to > $k)"


def evidence(view: View, version_ids: Sequence[str], first: int) -> dict[str, list[ObservationRow]]:
    return view.collect(
        version_ids,
        "MATCH (f:Fact {version_id: id})-[link:STATED_BY]->(a)-[:SAID_IN|DRAWS_ON]->(o) "
        "WHERE link.recorded_at <= $k "
        "WITH DISTINCT o RETURN properties(o) ORDER BY o.at, o.position, o.id",
        first,
    )


def statements(view: View, version_ids: Sequence[str], first: int) -> dict[str, list[AssertionRow]]:
    return view.collect(
        version_ids,
        "MATCH (:Fact {version_id: id})-[link:STATED_BY]->(a) WHERE link.recorded_at <= $k "
        "RETURN a {.*, observation_id: head([(a)-[:SAID_IN]->(o) | o.id])} ORDER BY a.said_at, a.position, a.id",
        first,
    )


def replaced(view: View, fact_ids: Sequence[str], first: int) -> dict[str, list[FactRow]]:
    return view.collect(
        fact_ids,
        f"MATCH (:Fact {{id: id}})-[link:SUPERSEDES]->(old) WHERE {_STANDING_LINK} "
        "WITH DISTINCT old RETURN properties(old) ORDER BY old.ordinal DESC",
        first,
    )


def replaced_by(view: View, version_ids: Sequence[str], first: int) -> dict[str, list[FactRow]]:
    """Of each successor, the first version that is still believed and reaches past the replaced one's start."""
    return view.collect(
        version_ids,
        f"MATCH (successor:Fact)-[link:SUPERSEDES]->(old:Fact {{version_id: id}}) WHERE {_STANDING_LINK} "
        "WITH DISTINCT successor.id AS successor, old "
        f"CALL (successor, old) {{ MATCH (f:Fact {{id: successor}}) WHERE {believed('f')} "
        "  RETURN f ORDER BY f.valid_to <= old.valid_from, f.ordinal LIMIT 1 } "
        "RETURN properties(f) ORDER BY f.ordinal",
        first,
    )


def about(view: View, version_ids: Sequence[str], first: int) -> dict[str, list[EntityRow]]:
    return view.collect(
        version_ids, f"MATCH (:Fact {{version_id: id}})-[:ABOUT]->(e) RETURN {ENTITY} ORDER BY e.key", first
    )


def facts_from(view: View, observation_ids: Sequence[str], first: int) -> dict[str, list[FactRow]]:
    """The versions that each observation is evidence for, as believed at the view's time, ended ones included."""
    return view.collect(
        observation_ids,
        f"MATCH (f:Fact)-[link:EVIDENCE]->(:Observation {{id: id}}) WHERE link.recorded_at <= $k AND {believed('f')} "
        "RETURN properties(f) ORDER BY f.ordinal",
        first,
    )


def retired_statements(observation: str) -> str:
    """Cypher: matches each assertion `a` of the observation that has begun and no longer holds."""
    return (
        f"MATCH (a:Assertion)-[:SAID_IN]->({observation}) WHERE a.recorded_at <= $k AND a.valid_from <= $v "
        "AND coalesce(a.mended_at > $k, true) "
        "AND NOT EXISTS { MATCH (a)<-[stated:STATED_BY]-(live:Fact) WHERE stated.recorded_at <= $k "
        f"AND {holds('live')} }}"
    )


def outdated(view: View, observation_ids: Sequence[str]) -> dict[str, bool]:
    query = f"MATCH (o:Observation {{id: id}}) RETURN id, EXISTS {{ {retired_statements('o')} }} AS found"
    return view.by_id(observation_ids, query)

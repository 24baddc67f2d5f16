"""Entities, with their merges, aliases and kinds as they were known at the view's time."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...schema.names import entity_key
from ...schema.rows import EntityRow, ObservationRow
from ..store.database import Graph, Row
from .paging import Page, counting, page, resume
from .view import View, believed

_MERGED = f"(()-[link:MERGED_INTO WHERE {believed('link')}]->())"
_NOT_MERGED = f"NOT EXISTS {{ (e)-[out:MERGED_INTO]->() WHERE {believed('out')} }}"
# Cypher: `e` is the entity that `named` stands for.
STANDS_FOR = f"MATCH (named) {_MERGED}* (e) WHERE {_NOT_MERGED}"
ENTITY = (
    "e {.id, .key, .name, .project, "
    "kind: last([i IN range(0, size(coalesce(e.kinds, [])) - 1) WHERE e.kinds_since[i] <= $k | e.kinds[i]])}"
)


def resolve(view: View, names: Sequence[str]) -> list[list[EntityRow]]:
    """For each name, the entity it stands for in each of the view's projects, the project's own first."""
    rows = view.read(
        "UNWIND $keys AS key RETURN COLLECT { UNWIND $projects AS project "
        f"MATCH (named:Entity {{project: project, key: key}}) WHERE named.recorded_at <= $k "
        f"{STANDS_FOR} RETURN {ENTITY} }} AS entities",
        keys=[entity_key(name) for name in names],
    )
    return [sorted(row["entities"], key=lambda entity: entity["project"] != view.project) for row in rows]


def entity_at(fact: Mapping[str, Any], end: str) -> EntityRow:
    return {"id": fact[f"{end}_id"], "key": fact[f"{end}_key"], "name": fact[end], "project": fact["project"]}


def list_entities(view: View, prefix: str, kind: str | None, first: int, after: str | None) -> Page[EntityRow]:
    view, (last,) = resume(view, first, after, [""])
    matching = (
        "MATCH (e:Entity) WHERE e.project = $project AND e.key STARTS WITH $prefix AND e.key > $last "
        f"AND e.recorded_at <= $k AND {_NOT_MERGED} WITH e ORDER BY e.project, e.key "
        f"WITH {ENTITY} AS entity WHERE $kind IS NULL OR entity.kind = $kind"
    )
    wanted = {"prefix": entity_key(prefix), "kind": kind}
    rows = view.read(f"{matching} RETURN entity LIMIT $most", last=last, most=first + 1, **wanted)
    total = counting(view, matching, last="", **wanted)
    return page(view, [row["entity"] for row in rows], first, lambda entity: [entity["key"]], total)


def mentioning(
    view: View, groups: Sequence[tuple[str, ...]], first: int
) -> dict[tuple[str, ...], list[ObservationRow]]:
    """The newest observations that name any entity of each group of ids."""
    found = view.column(
        "UNWIND $groups AS ids RETURN COLLECT { UNWIND ids AS id "
        "MATCH (o:Observation)-[m:MENTIONS]->(:Entity {id: id}) WHERE m.recorded_at <= $k AND o.recorded_to > $k "
        "AND o.at < $before WITH DISTINCT o ORDER BY o.at DESC, o.id LIMIT $first RETURN properties(o) } AS found",
        groups=list(map(list, groups)),
        first=first,
    )
    return dict(zip(groups, found, strict=True))


def mentioned_in(view: View, observation_ids: Sequence[str], first: int) -> dict[str, list[EntityRow]]:
    named = "MATCH (:Observation {id: id})-[m:MENTIONS]->(named) WHERE m.recorded_at <= $k"
    return view.collect(observation_ids, f"{named} {STANDS_FOR} WITH DISTINCT e ORDER BY e.key RETURN {ENTITY}", first)


def find_entity(view: View, entity_id: str) -> EntityRow | None:
    rows = view.read(
        "MATCH (named:Entity {id: $id}) WHERE named.project IN $projects AND named.recorded_at <= $k "
        f"{STANDS_FOR} RETURN {ENTITY} AS entity",
        id=entity_id,
    )
    return rows[0]["entity"] if rows else None


def two_names_of_late(graph: Graph) -> Row | None:
    """The `project` that changed last, with `one` and an `other` of its entities."""
    rows = graph.read(
        "MATCH (p:Project) WHERE NOT p.name STARTS WITH '@' WITH p ORDER BY p.changed_at DESC LIMIT 1 "
        "MATCH (e:Entity) WHERE e.project = p.name AND e.key IS NOT NULL WITH p, e LIMIT 2 "
        "WITH p, collect(e.name) AS names RETURN p.name AS project, head(names) AS one, last(names) AS other"
    )
    return rows[0] if rows else None

"""Paths and neighbourhoods, a level a statement. Entities are taken by key, so a chain can pass through `@user`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple

from ...schema import limits
from ...schema.errors import LimitExceeded
from ...schema.names import predicate_key
from ...schema.rows import EntityRow, FactRow
from .entities import resolve
from .view import View

_MOST_EDGES = 200_000


class Direction(StrEnum):
    OUT = "OUT"
    IN = "IN"
    BOTH = "BOTH"


_STEPS = {Direction.OUT: "-[:SUBJECT_OF]->", Direction.IN: "<-[:OBJECT]-", Direction.BOTH: "-[:SUBJECT_OF|OBJECT]-"}
_FRONTIER = "UNWIND $keys AS key UNWIND $projects AS project MATCH (e:Entity {project: project, key: key})"


class Edge(NamedTuple):
    ordinal: str
    version_id: str
    near: str
    far: str


@dataclass
class Subgraph:
    entities: list[EntityRow] = field(default_factory=list)
    facts: list[FactRow] = field(default_factory=list)
    truncated: bool = False


class _Side:
    """One end of a search from both ends: each key reached, with the edges that reach it by a shortest way."""

    def __init__(self, key: str) -> None:
        self.reached: dict[str, list[Edge]] = {key: []}
        self.frontier = [key]
        self.cost = 0

    def edges_back_from(self, keys: set[str]) -> Iterator[Edge]:
        while keys:
            edges = [edge for key in keys for edge in self.reached[key]]
            yield from edges
            keys = {edge.near for edge in edges}


def shortest_paths(view: View, source: str, target: str, max_hops: int, first: int) -> list[Subgraph]:
    limits.check_count("maxHops", max_hops, limits.HOPS, least=1)
    limits.check_count("first", first)
    ends = resolve(view, [source, target])
    if not all(ends) or ends[0][0]["key"] == ends[1][0]["key"]:
        return []
    start, goal = ends[0][0], ends[1][0]["key"]
    onward = _shortest_edges(view, start["key"], goal, max_hops)
    chains = list(islice(_chains(onward, start["key"], goal), first))
    ids = list({edge.version_id for chain in chains for edge in chain})
    facts = view.by_id(ids, "MATCH (f:Fact {version_id: id}) RETURN id, properties(f) AS found") if ids else {}
    return [
        Subgraph(
            [start, *(end_of(facts[edge.version_id], edge.far) for edge in chain)],
            [facts[edge.version_id] for edge in chain],
        )
        for chain in chains
    ]


def end_of(fact: FactRow, key: str) -> EntityRow:
    return entity_at(fact, "subject" if fact["subject_key"] == key else "object")


def entity_at(fact: Mapping[str, Any], end: str) -> EntityRow:
    return {"id": fact[f"{end}_id"], "key": fact[f"{end}_key"], "name": fact[end], "project": fact["project"]}


def _shortest_edges(view: View, start: str, goal: str, max_hops: int) -> dict[str, list[Edge]]:
    """The edges of all the shortest paths, by the key that they leave. The cheaper end grows, which avoids hubs."""
    forward, backward = _Side(start), _Side(goal)
    degrees = view.read(
        f"{_FRONTIER} RETURN key, sum(COUNT {{ (e)-[:SUBJECT_OF|OBJECT]-() }}) AS degree", keys=[start, goal]
    )
    for row in degrees:
        (forward if row["key"] == start else backward).cost = row["degree"]
    onward: dict[str, list[Edge]] = defaultdict(list)
    for hop in range(1, max_hops + 1):
        side, other = (forward, backward) if forward.cost <= backward.cost else (backward, forward)
        _grow(view, side, other.frontier if hop == max_hops else None)
        if meeting := set(side.frontier) & set(other.frontier):
            for edge in forward.edges_back_from(meeting):
                onward[edge.near].append(edge)
            for edge in backward.edges_back_from(meeting):
                onward[edge.far].append(edge._replace(near=edge.far, far=edge.near))
            break
        if not side.frontier:
            break
    return onward


def _grow(view: View, side: _Side, only_to: Sequence[str] | None) -> None:
    narrowed = "" if only_to is None else "far.key IN $only_to AND"
    edges = view.read(
        f"{_FRONTIER} MATCH (e)-[:SUBJECT_OF|OBJECT]-(f)-[:SUBJECT_OF|OBJECT]-(far) "
        f"WHERE {narrowed} NOT f.negated AND {view.visible('f')} "
        "WITH f, key, far LIMIT $most "
        "RETURN collect([f.ordinal, f.version_id, key, far.key, COUNT { (far)-[:SUBJECT_OF|OBJECT]-() }]) AS edges",
        keys=side.frontier,
        only_to=only_to,
        most=_MOST_EDGES,
    )[0]["edges"]
    if len(edges) == _MOST_EDGES:
        raise LimitExceeded(
            f"One step of this search reaches {_MOST_EDGES:,} facts, which is the limit. Allow fewer hops."
        )
    level: dict[str, list[Edge]] = defaultdict(list)
    degrees = {}
    for *parts, degree in edges:
        edge = Edge(*parts)
        if edge.far not in side.reached:
            level[edge.far].append(edge)
            degrees[edge.far] = degree
    side.reached |= level
    side.frontier, side.cost = list(level), sum(degrees.values())


def _chains(onward: dict[str, list[Edge]], key: str, goal: str) -> Iterator[list[Edge]]:
    if key == goal:
        yield []
    for edge in sorted(onward.get(key, ())):
        for rest in _chains(onward, edge.far, goal):
            yield [edge, *rest]


def neighbourhood(
    view: View, name: str, direction: Direction, predicates: Sequence[str] | None, hops: int, first: int
) -> Subgraph:
    """The affirmed facts within `hops` of an entity, nearest first, and the entities that they join."""
    limits.check_count("hops", hops, limits.HOPS, least=1)
    limits.check_count("first", first)
    entities = {entity["key"]: entity for entity in resolve(view, [name])[0][:1]}
    facts: list[FactRow] = []
    frontier, truncated = list(entities), False
    while frontier and hops and not truncated:
        rows = view.read(
            f"{_FRONTIER} MATCH (e){_STEPS[direction]}(f) WHERE NOT f.negated AND {view.visible('f')} "
            "AND NOT f.version_id IN $seen "
            "AND ($predicates IS NULL OR f.predicate_key IN $predicates) "
            "WITH DISTINCT f ORDER BY f.ordinal LIMIT $most RETURN properties(f) AS fact",
            keys=frontier,
            seen=[fact["version_id"] for fact in facts],
            predicates=predicates and [predicate_key(each) for each in predicates],
            most=first - len(facts) + 1,
        )
        level = [row["fact"] for row in rows[: first - len(facts)]]
        ends = [entity_at(fact, end) for fact in level for end in ("subject", "object") if f"{end}_id" in fact]
        new = {entity["key"]: entity for entity in ends if entity["key"] not in entities}
        facts, entities = facts + level, entities | new
        frontier, truncated, hops = list(new), len(rows) > len(level), hops - 1
    return Subgraph(list(entities.values()), facts, truncated)

"""The statements behind the three lanes. Each returns one collected row, which costs least on the wire."""

from collections.abc import Sequence
from typing import Any

from ...extractors.onnx_model import Floats
from .ranking import Candidate, EntityLinks, Match
from .scope import Scope

_PASSAGE = "[p.record, p.start, p.end, p.session, p.author, p.at, p.role, p.asks]"
_MOST_ENTITY_MENTIONS = 200
_MOST_LINKS_PER_ENTITY = 12
_MOST_ENTITIES_PER_SEED = 30
# For each record, the turns near it with their distance, which is negative for earlier ones.
Turns = dict[str, list[tuple[Candidate, int]]]


def by_text(scope: Scope, terms: Sequence[str], depth: int) -> list[Match]:
    """With Lucene's scores."""
    if not terms:
        return []
    search = f"{scope.matching()} WITH p, score LIMIT $depth"
    return _matches(scope, search, lucene=scope.lucene(terms), depth=depth)


def by_vector(scope: Scope, vector: Floats | None, depth: int) -> list[Match]:
    """With their cosines."""
    if vector is None:
        return []
    search = f"{scope.nearest('$depth')} WITH p, {cosine_from('similarity')} AS score"
    return _matches(scope, search, vector=vector.tolist(), depth=depth)


def cosine_from(similarity: str) -> str:
    """Cypher. Neo4j's similarity is (1 + cosine) / 2."""
    return f"2 * {similarity} - 1"


def _matches(scope: Scope, search: str, **parameters: Any) -> list[Match]:
    found = scope.view.read(f"{search} RETURN collect([{_PASSAGE}, score]) AS found", **parameters, **scope.parameters)
    return [(Candidate(*row), score) for row, score in found[0]["found"] if _is_whole(row)]


def _is_whole(passage: list[Any]) -> bool:
    """Reads are not snapshots: a passage that is forgotten meanwhile comes back without its properties."""
    record, start, end, _, _, at, *_ = passage
    return None not in (record, start, end, at)


def surroundings(
    scope: Scope, near: Sequence[str], seeds: Sequence[str], names: Sequence[str]
) -> tuple[Turns, list[EntityLinks]]:
    """The turns around `near`, and the entities of the `seeds` and of the query, with what else names them."""
    # With its label, a young store's plan would read every passage for each record.
    opening = f"MATCH (p)-[:PART_OF]->(other) WHERE {scope.condition('p')}"
    turns = f"""COLLECT {{
      UNWIND $near AS id MATCH (o:Observation {{id: id}})
      MATCH path = (o)-[:NEXT_TURN*1..2]-(other)
      CALL (other) {{ {opening} RETURN p LIMIT 1 }}
      RETURN [id, {_PASSAGE}, CASE WHEN startNode(relationships(path)[0]) = o THEN 1 ELSE -1 END * length(path)]
    }}"""
    entities = f"""COLLECT {{
      CALL () {{
        UNWIND $seeds AS id MATCH (o:Observation {{id: id}})
        CALL (o) {{ MATCH (o)-[m:MENTIONS]->(e) WHERE m.recorded_at <= $k RETURN e LIMIT {_MOST_ENTITIES_PER_SEED} }}
        RETURN e, id AS seed, null AS name
        UNION ALL UNWIND $seeds AS id MATCH (f:Fact {{id: id}})-[:SUBJECT_OF|OBJECT]-(e) WHERE f.recorded_from <= $k
        RETURN DISTINCT e, id AS seed, null AS name
        UNION ALL UNWIND $names AS name UNWIND $projects AS project
        MATCH (named:Entity {{project: project, key: name}}) WHERE named.recorded_at <= $k
        MATCH (e:Entity {{project: project, key: named.canonical}}) RETURN e, null AS seed, name
      }}
      WITH e, collect(seed) AS seeds, collect(name) AS names, COUNT {{ (e)-[:MENTIONS|SUBJECT_OF|OBJECT]-() }} AS degree
      RETURN [seeds, names, degree, COLLECT {{
        WITH e, degree WHERE degree <= {_MOST_ENTITY_MENTIONS}
        MATCH (e)-[m:MENTIONS|SUBJECT_OF|OBJECT]-(other) WHERE coalesce(m.recorded_at, 0) <= $k
        WITH other, coalesce(m.about, false) AS about ORDER BY about DESC
        CALL (other) {{ {opening} RETURN p LIMIT 1 }} RETURN [{_PASSAGE}, about] LIMIT {_MOST_LINKS_PER_ENTITY}
      }}]
    }}"""
    found = scope.view.read(
        f"RETURN {turns} AS turns, {entities} AS entities",
        near=list(near),
        seeds=list(seeds),
        names=list(names),
        **scope.parameters,
    )[0]
    by_record: Turns = {}
    for record, row, distance in found["turns"]:
        if _is_whole(row):
            by_record.setdefault(record, []).append((Candidate(*row), distance))
    return by_record, [
        EntityLinks(seeds, names, degree, [(Candidate(*row), about) for row, about in records if _is_whole(row)])
        for seeds, names, degree, records in found["entities"]
    ]

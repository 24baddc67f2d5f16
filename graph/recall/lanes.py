"""The statements behind the three lanes. Each returns one collected row, which costs least on the wire."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...extractors.onnx_model import Floats
from ..search_indexes import TEXT_INDEX, VECTOR_INDEX
from .ranking import Candidate, EntityLinks
from .scope import Scope

_PASSAGE = "[p.record, p.start, p.end, p.session, p.author, p.at, p.role, p.asks]"
_MOST_ENTITY_MENTIONS = 200
_MOST_LINKS_PER_ENTITY = 12
_MOST_ENTITIES_PER_SEED = 30


@dataclass(frozen=True)
class Matches:
    # Each with its Lucene score, and its cosine where there is a vector.
    by_text: list[tuple[Candidate, float, float | None]]
    by_vector: list[tuple[Candidate, float]]


@dataclass(frozen=True)
class Surroundings:
    # For each record, the turns near it with their distance, which is negative for earlier ones.
    turns: dict[str, list[tuple[Candidate, int]]]
    entities: list[EntityLinks]


def search_indexes(scope: Scope, terms: Sequence[str], vector: Floats | None, depth: int) -> Matches:
    text = meaning = "[]"
    if terms:
        # With no limit the procedure streams by score, so the times filter before the cut.
        cosine = "null" if vector is None else "vector.similarity.cosine(p.embedding, $vector)"
        text = (
            f"COLLECT {{ CALL db.index.fulltext.queryNodes('{TEXT_INDEX}', $lucene) YIELD node AS p, score "
            f"WHERE score > 0 AND {scope.condition('p')} WITH p, score LIMIT $depth "
            f"RETURN [{_PASSAGE}, score, {cosine}] }}"
        )
    if vector is not None:
        meaning = (
            f"COLLECT {{ MATCH (p:Passage) SEARCH p IN (VECTOR INDEX {VECTOR_INDEX} FOR $vector "
            f"WHERE {scope.condition('p')} LIMIT $depth) SCORE AS score RETURN [{_PASSAGE}, score] }}"
        )
    found = scope.view.read(
        f"RETURN {text} AS text, {meaning} AS meaning",
        lucene=scope.lucene(terms),
        vector=None if vector is None else vector.tolist(),
        depth=depth,
        **scope.parameters,
    )[0]
    return Matches(
        [(Candidate(*row), score, _cosine(similarity)) for row, score, similarity in found["text"] if _is_whole(row)],
        [(Candidate(*row), 2 * similarity - 1) for row, similarity in found["meaning"] if _is_whole(row)],
    )


def _is_whole(passage: list[Any]) -> bool:
    """Reads are not snapshots: a passage that is forgotten meanwhile comes back without its properties."""
    record, start, end, _, _, at, *_ = passage
    return None not in (record, start, end, at)


def _cosine(similarity: float | None) -> float | None:
    """Neo4j gives (1 + cosine) / 2."""
    return None if similarity is None else 2 * similarity - 1


def surroundings(scope: Scope, near: Sequence[str], seeds: Sequence[str], names: Sequence[str]) -> Surroundings:
    """The turns around `near`, and the entities of the `seeds` and of the query, with what else names them."""
    opening = f"MATCH (p:Passage)-[:PART_OF]->(other) WHERE {scope.condition('p')}"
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
    by_record: dict[str, list[tuple[Candidate, int]]] = {}
    for record, row, distance in found["turns"]:
        if _is_whole(row):
            by_record.setdefault(record, []).append((Candidate(*row), distance))
    return Surroundings(by_record, [_links(*entity) for entity in found["entities"]])


def _links(seeds: list[str], names: list[str], degree: int, records: list[Any]) -> EntityLinks:
    return EntityLinks(seeds, names, degree, [(Candidate(*row), about) for row, about in records if _is_whole(row)])

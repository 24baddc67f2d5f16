"""Passages: the nodes that both search indexes hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...extractors.chunk import passage_spans
from ...extractors.terms import terms
from ...schema.rows import ObservationRow
from ...schema.times import OPEN
from ..store.backend import Backend
from ..store.database import Graph, Row
from ..store.pulse import LOCK_CLOCK, VECTORS
from ..store.search_indexes import SCOPE_PROPERTIES, TIME_PROPERTIES, scope_of
from .write import Write

# A live write waits for one such batch.
_FILL_BATCH = 50
_FROM_RECORD = (*SCOPE_PROPERTIES, *TIME_PROPERTIES, "author")
_QUESTION_MARK = re.compile(r"\w\?(?!\S)|[？؟]")
_SET_VECTOR = "CALL db.create.setNodeVectorProperty(p, 'embedding', row.vector)"


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    # What is embedded and searched: the span with its title or author.
    text: str
    terms: str

    @property
    def asks(self) -> bool:
        return bool(_QUESTION_MARK.search(self.text))


def indexed_text(record: Mapping[str, Any], start: int, end: int) -> str:
    text: str = record["text"][start:end]
    if record.get("author"):
        text = f"{record['author']}: {text}"
    if record.get("title"):
        text = f"{record['title']}\n{text}"
    if record.get("reason") and record["reason"] not in text:
        text = f"{text} ({record['reason']})"
    # An extracted triple often says in general words what the sentence does not.
    if (predicate := record.get("predicate")) and predicate.replace("_", " ").casefold() not in text.casefold():
        text = f"{text} ({predicate}: {record.get('object') or record.get('value')})"
    return text


def passages_of(record: Mapping[str, Any]) -> list[Passage]:
    spans = passage_spans(record["text"])
    texts = [indexed_text(record, *span) for span in spans]
    tags = " ".join(record.get("tags") or ())
    return [Passage(*span, text, " ".join(terms(f"{text} {tags}"))) for span, text in zip(spans, texts, strict=True)]


def index_observations(
    write: Write,
    observations: Sequence[ObservationRow],
    passages: Mapping[str, Sequence[Passage]],
    with_vectors: bool = True,
) -> None:
    def times(row: ObservationRow) -> Row:
        # An observation is found from `at` on, which only a search with its own `validAt` tests: clocks differ.
        valid = {"valid_from": -OPEN, "valid_to": row.get("expires_at") or OPEN}
        return valid | {"at": row["at"], "recorded_from": row["recorded_at"], "recorded_to": row["recorded_to"]}

    entries = [(row["id"], {**row, **times(row)}, passages[row["id"]]) for row in observations]
    _create(write, "(record:Observation {id: row.owner})", entries, with_vectors)


def index_facts(write: Write, versions: Sequence[Row]) -> None:
    entries = [(row["version_id"], row | {"at": row["valid_from"]}, passages_of(row)) for row in versions]
    _create(write, "(record:Fact {version_id: row.owner})", entries, with_vectors=True)


def _create(
    write: Write, owner_pattern: str, entries: Sequence[tuple[str, Row, Sequence[Passage]]], with_vectors: bool
) -> None:
    if with_vectors:
        write.embed([passage.text for _, _, passages in entries for passage in passages])
    rows = []
    for owner, record, passages in entries:
        shared = {name: record.get(name) for name in _FROM_RECORD}
        shared |= {"record": record["id"], "scope": scope_of(record)}
        for passage in passages:
            vector = write.vectors.get(passage.text)
            own = {"start": passage.start, "end": passage.end, "terms": passage.terms, "asks": passage.asks or None}
            rows.append(
                {"owner": owner, "properties": shared | own, "vector": None if vector is None else vector.tolist()}
            )
    if rows:
        # The store may have moved to another model since these vectors were made.
        write.run(
            f"MATCH (store:Store {{id: 'store'}}) WITH coalesce({VECTORS} = $model, false) AS fits UNWIND $rows AS row "
            f"MATCH {owner_pattern} CREATE (p:Passage)-[:PART_OF]->(record) SET p = row.properties, "
            "  p.lacks_vector = CASE WHEN NOT fits OR row.vector IS NULL THEN true END "
            f"WITH p, row WHERE fits AND row.vector IS NOT NULL {_SET_VECTOR}",
            rows=rows,
            model=write.backend.models.name,
        )


def count_missing_vectors(graph: Graph) -> int:
    return int(graph.administer("MATCH (p:Passage {lacks_vector: true}) RETURN count(p) AS missing")[0]["missing"])


def fill_missing_vectors(backend: Backend) -> int:
    """One batch, of the newest."""
    found = backend.graph.read(
        "MATCH (p:Passage) USING INDEX p:Passage(lacks_vector, at) WHERE p.lacks_vector = true AND p.at IS NOT NULL "
        "WITH p ORDER BY p.lacks_vector DESC, p.at DESC LIMIT $batch MATCH (p)-[:PART_OF]->(record) "
        "RETURN elementId(p) AS passage, p.record AS id, "
        "  record {.author, .title, .reason, .predicate, .object, .value, "
        "    text: substring(record.text, p.start, p.end - p.start)} AS record",
        batch=_FILL_BATCH,
    )
    texts = [indexed_text(row["record"], 0, len(row["record"]["text"])) for row in found]
    vectors = backend.models.passage_vectors(texts, in_bulk=True)
    rows = [
        {"passage": row["passage"], "id": row["id"], "vector": vectors[text].tolist()}
        for row, text in zip(found, texts, strict=True)
        if text in vectors
    ]
    with backend.graph.write() as transaction:
        transaction.run(LOCK_CLOCK)
        transaction.run(
            f"MATCH (store:Store {{id: 'store'}}) WHERE {VECTORS} = $model "
            "UNWIND $rows AS row MATCH (p:Passage) WHERE elementId(p) = row.passage AND p.record = row.id "
            f"REMOVE p.lacks_vector WITH p, row {_SET_VECTOR}",
            rows=rows,
            model=backend.models.name,
        )
    return len(rows)

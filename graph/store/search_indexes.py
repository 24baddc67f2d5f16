"""The full-text and vector indexes over passages, and the properties that they filter on."""

from collections.abc import Mapping
from typing import Any

from ...schema.errors import SetupError
from ...schema.ids import digest
from .database import Graph
from .dialect import TEXT_INDEX, VECTOR_INDEX
from .pulse import LOCK_CLOCK, STORE_CHANGED, read_store

CREATE_TEXT_INDEX = (
    f"CREATE FULLTEXT INDEX {TEXT_INDEX} IF NOT EXISTS FOR (p:Passage) ON EACH [p.terms, p.scope] "
    "OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}"
)
# Lucene filters on these through tokens in `scope`; the vector index, on them and the times.
SCOPE_PROPERTIES = ("project", "role", "kind", "session", "tier")
TIME_PROPERTIES = ("at", "valid_from", "valid_to", "recorded_from", "recorded_to")
_CLEARED_PER_PASS = 3_000


def scope_token(name: str, value: str) -> str:
    return name[0] + digest(value)


def scope_of(passage: Mapping[str, Any]) -> str:
    return " ".join(scope_token(name, passage[name]) for name in SCOPE_PROPERTIES if passage.get(name) is not None)


def stored_indexes(graph: Graph) -> dict[str, str]:
    """The state of each, by name."""
    return {row["name"]: row["state"] for row in graph.administer("SHOW INDEXES YIELD name, state")}


def claim_vector_index(graph: Graph, model: str, dimensions: int) -> None:
    """Make the index for this model. Raises `SetupError` if the store has another's."""
    if "embedding_model" not in read_store(graph):
        graph.administer(
            "MATCH (store:Store {id: 'store'}) SET store.id = 'store' "
            "SET store.embedding_model = coalesce(store.embedding_model, $model), "
            "    store.dimensions = coalesce(store.dimensions, $dimensions)",
            model=model,
            dimensions=dimensions,
        )
    store = read_store(graph)
    if "embedding_model" not in store:
        raise graph.outage(STORE_CHANGED)
    stored, stored_dimensions = store["embedding_model"], store.get("dimensions")
    if (stored, stored_dimensions) != (model, dimensions):
        raise SetupError(
            f"The stored vectors are from {stored} ({stored_dimensions} dimensions), but the settings name {model} "
            f"({dimensions} dimensions). Run `everwhen reembed`, or set the model back."
        )
    if store.get("clearing"):
        raise SetupError("The last model's vectors are being removed. If that was cut short, run `everwhen reembed`.")
    for index in graph.administer("SHOW INDEXES YIELD name, state, properties WHERE name = $name", name=VECTOR_INDEX):
        if graph.dialect.has_outgrown(index["properties"]):
            graph.administer(f"DROP INDEX {VECTOR_INDEX} IF EXISTS")
        elif index["state"] == "ONLINE":
            return
    graph.administer(graph.dialect.vector_index(dimensions, (*SCOPE_PROPERTIES, *TIME_PROPERTIES)))
    graph.administer("CALL db.awaitIndex($name, 600)", name=VECTOR_INDEX)


def clear_vectors(graph: Graph, model: str, dimensions: int) -> None:
    """Give the store to this model, with every passage waiting for a vector. Meanwhile nobody writes any."""
    with graph.write() as transaction:
        transaction.run(LOCK_CLOCK)
        transaction.run(
            "MATCH (store:Store {id: 'store'}) "
            "SET store.embedding_model = $model, store.dimensions = $dimensions, store.clearing = true",
            model=model,
            dimensions=dimensions,
        )
    graph.administer(f"DROP INDEX {VECTOR_INDEX} IF EXISTS")
    cleared = _CLEARED_PER_PASS
    while cleared:
        with graph.write() as transaction:
            transaction.run(LOCK_CLOCK)
            cleared = transaction.run(
                "MATCH (p:Passage) WHERE p.lacks_vector IS NULL WITH p LIMIT $most "
                "SET p.lacks_vector = true REMOVE p.embedding RETURN count(p) AS cleared",
                most=_CLEARED_PER_PASS,
            )[0]["cleared"]
    graph.administer("MATCH (store:Store {id: 'store'}) REMOVE store.clearing")

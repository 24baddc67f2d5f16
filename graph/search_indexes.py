"""The full-text and vector indexes over passages, and the properties that they filter on."""

from collections.abc import Mapping
from typing import Any

from ..schema.ids import digest
from .database import Graph

TEXT_INDEX = "passage_text"
VECTOR_INDEX = "passage_vector"
CREATE_TEXT_INDEX = (
    f"CREATE FULLTEXT INDEX {TEXT_INDEX} IF NOT EXISTS FOR (p:Passage) ON EACH [p.terms, p.scope] "
    "OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}"
)
# Lucene filters on these through tokens in `scope`; the vector index, on them and the times.
SCOPE_PROPERTIES = ("project", "role", "kind", "session", "tier")
_TIME_PROPERTIES = ("at", "valid_from", "valid_to", "recorded_from", "recorded_to")


def scope_token(name: str, value: str) -> str:
    return name[0] + digest(value)


def scope_of(passage: Mapping[str, Any]) -> str:
    return " ".join(scope_token(name, passage[name]) for name in SCOPE_PROPERTIES if passage.get(name) is not None)


def claim_vector_index(graph: Graph, model: str, dimensions: int) -> str:
    """Make the index for this model unless the store has another's. Returns the model whose vectors it holds."""
    store = graph.administer(
        "MATCH (store:Store {id: 'store'}) "
        "SET store.embedding_model = coalesce(store.embedding_model, $model), "
        "    store.dimensions = coalesce(store.dimensions, $dimensions) "
        "RETURN store.embedding_model AS model, store.dimensions AS dimensions",
        model=model,
        dimensions=dimensions,
    )[0]
    if (store["model"], store["dimensions"]) != (model, dimensions):
        return f"{store['model']} ({store['dimensions']} dimensions)"
    filters = ", ".join(f"p.{name}" for name in (*SCOPE_PROPERTIES, *_TIME_PROPERTIES))
    graph.administer(
        f"CYPHER 25 CREATE VECTOR INDEX {VECTOR_INDEX} IF NOT EXISTS FOR (p:Passage) ON p.embedding WITH [{filters}] "
        f"OPTIONS {{indexConfig: {{`vector.dimensions`: {int(dimensions)}, `vector.similarity_function`: 'cosine', "
        "`vector.quantization.type`: 'scalar'}}"
    )
    graph.administer("CALL db.awaitIndex($name, 600)", name=VECTOR_INDEX)
    return model

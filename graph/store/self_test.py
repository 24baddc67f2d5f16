"""What `doctor` asks of the graph."""

from ...extractors.terms import terms
from ..outbox.append import now
from .backend import Backend
from .database import Graph, Row
from .dialect import TEXT_INDEX, VECTOR_INDEX
from .migrations.declared import declared_statements
from .migrations.runner import install_indexes
from .search_indexes import stored_indexes

_MOST_CANDIDATES, _MOST_MATCHES = 5_000, 20
# Lucene narrows it down; then the text itself must be there, whatever its case.
_CONTAINING = f"""
MATCH (p)-[:PART_OF]->(record) WHERE toLower(record.text) CONTAINS toLower($text)
WITH record, p.valid_from <= $now < p.valid_to AND p.recorded_to > $now AS current, p.lacks_vector AS lacks_vector
RETURN record.id AS id, record.project AS project, current, lacks_vector
ORDER BY project = $project DESC, current DESC LIMIT {_MOST_MATCHES}
"""


def index_states(backend: Backend) -> dict[str, str]:
    """ONLINE, POPULATING, FAILED or MISSING, for each index that there should be."""
    backend.graph.require_up()
    found = stored_indexes(backend.graph)
    wanted = [name for name, _ in declared_statements()] + [TEXT_INDEX]
    if backend.models.embedder():
        wanted.append(VECTOR_INDEX)
    return {name: found.get(name, "MISSING") for name in wanted}


def mend_indexes(backend: Backend) -> None:
    for name, state in index_states(backend).items():
        if state == "FAILED":
            backend.graph.administer("DROP CONSTRAINT $name IF EXISTS", name=name)
            backend.graph.administer("DROP INDEX $name IF EXISTS", name=name)
    install_indexes(backend.graph)
    backend.models.store_changed()


def records_containing(graph: Graph, project: str, text: str) -> list[Row]:
    """In any project, the given one's first, and current ones before the rest."""
    words = list(dict.fromkeys(terms(text)))[:30]
    if not words:
        return []
    lucene = "terms:(" + " ".join(f'"{word}"' for word in words) + ")"
    query = f"{graph.dialect.matching('$lucene', _MOST_CANDIDATES)} {_CONTAINING}"
    return graph.read(query, lucene=lucene, text=text, project=project, now=now())

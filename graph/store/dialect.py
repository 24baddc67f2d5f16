"""All that differs between the releases of Neo4j. Every other statement is valid in both Cypher 5 and Cypher 25."""

import re
from dataclasses import dataclass

from ...schema.errors import SetupError

TEXT_INDEX = "passage_text"
VECTOR_INDEX = "passage_vector"

_OLDEST = (5, 26)
# `IN` inside a vector search, and the choice of quantization, came with this release.
_FILTERS_VECTORS = (2026, 6)
# The release after it deprecates the procedure.
_SEARCHES_TEXT = (2026, 9)
_LARGEST_LIMIT = 2**31 - 1
# An index that cannot filter is asked for this many times the passages that are wanted.
_SURPLUS = 10


@dataclass(frozen=True)
class Dialect:
    """The defaults are those of the managed server."""

    filters_vectors: bool = True
    searches_text: bool = False

    @property
    def language(self) -> str:
        """Goes before each statement, since a server may default to another."""
        return "CYPHER 25" if self.filters_vectors else "CYPHER 5"

    def matching(self, lucene: str, limit: int | None = None) -> str:
        """Cypher: each passage `p` that the Lucene query finds and its `score`, the best first. `WHERE` may follow."""
        if self.searches_text:
            search = f"FULLTEXT INDEX {TEXT_INDEX} FOR {lucene} LIMIT {limit or _LARGEST_LIMIT}"
            return f"MATCH (p:Passage) SEARCH p IN ({search}) SCORE AS score"
        options = f", {{limit: {limit}}}" if limit else ""
        return f"CALL db.index.fulltext.queryNodes('{TEXT_INDEX}', {lucene}{options}) YIELD node AS p, score"

    def nearest(self, vector: str, condition: str, among: str, limit: str | int) -> str:
        """Cypher: the nearest passages `p` of those that meet the condition, and their `similarity`.

        `among` is a Lucene query that finds all of those, and few others.
        """
        if self.filters_vectors:
            search = f"VECTOR INDEX {VECTOR_INDEX} FOR {vector} WHERE {condition} LIMIT {limit}"
            return f"MATCH (p:Passage) SEARCH p IN ({search}) SCORE AS similarity"
        # If too few of the nearest in the whole store meet the condition, all that meet it are compared.
        return f"""CALL (*) {{
          WITH COLLECT {{
            CALL db.index.vector.queryNodes('{VECTOR_INDEX}', {_SURPLUS} * {limit}, {vector}) YIELD node AS p
            WHERE {condition} RETURN p
          }} AS indexed
          CALL (*) {{
            UNWIND indexed AS p RETURN p
            UNION UNWIND CASE WHEN size(indexed) < {limit} THEN [{among}] ELSE [] END AS scanned
            {self.matching("scanned")} WHERE {condition} RETURN p
          }}
          WITH p, vector.similarity.cosine(p.embedding, {vector}) AS similarity WHERE similarity IS NOT NULL
          RETURN p, similarity ORDER BY similarity DESC LIMIT {limit}
        }}"""

    def vector_index(self, dimensions: int, filters: tuple[str, ...]) -> str:
        """The statement that makes it."""
        on, options = "p.embedding", f"`vector.dimensions`: {dimensions:d}, `vector.similarity_function`: 'cosine'"
        if self.filters_vectors:
            on += f" WITH [{', '.join(f'p.{name}' for name in filters)}]"
            options += ", `vector.quantization.type`: 'scalar'"
        return (
            f"{self.language} CREATE VECTOR INDEX {VECTOR_INDEX} IF NOT EXISTS FOR (p:Passage) ON {on} "
            f"OPTIONS {{indexConfig: {{{options}}}}}"
        )

    def has_outgrown(self, indexed_properties: list[str]) -> bool:
        """Whether a vector index on these was made before the server was upgraded, and must be made again."""
        return self.filters_vectors and len(indexed_properties) == 1


def dialect_of(version: str) -> Dialect:
    # Aura runs the newest release, under a version number of its own.
    if "aura" in version.lower():
        return Dialect(filters_vectors=True, searches_text=True)
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    if numbers < _OLDEST:
        raise SetupError(
            f"This Neo4j is version {version}, and everwhen needs {_OLDEST[0]}.{_OLDEST[1]} or later. "
            "Upgrade it, or unset EVERWHEN_NEO4J_URI to use a private one"
        )
    return Dialect(numbers >= _FILTERS_VECTORS, numbers >= _SEARCHES_TEXT)

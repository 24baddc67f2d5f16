"""Numbered migrations of the graph. `Store.version` counts those that have run; a released one never changes."""

import re
from collections.abc import Callable

from ...schema.errors import SetupError, StoreTooNew
from ..database import Graph
from ..search_indexes import CREATE_TEXT_INDEX, TEXT_INDEX
from .declared import declared_statements

# `IN` inside a vector search, and the choice of quantization, came with this release.
OLDEST_NEO4J = (2026, 6)
_INDEX_WAIT_SECONDS = 600


def install_indexes(graph: Graph) -> None:
    """Create whichever declared indexes and constraints are missing."""
    present = {row["name"] for row in graph.administer("SHOW INDEXES YIELD name")}
    missing = [
        statement
        for name, statement in [*declared_statements(), (TEXT_INDEX, CREATE_TEXT_INDEX)]
        if name not in present
    ]
    if missing:
        with graph.write() as transaction:
            for statement in missing:
                transaction.run(statement)
        graph.administer("CALL db.awaitIndexes($seconds)", seconds=_INDEX_WAIT_SECONDS)


def m001_first_format(graph: Graph) -> None:
    install_indexes(graph)
    graph.administer("MERGE (clock:Clock {id: 'clock'}) ON CREATE SET clock.at = 0")


MIGRATIONS: tuple[Callable[[Graph], None], ...] = (m001_first_format,)


def check_server_version(version: str) -> None:
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    # Aura runs the newest release, under a version number of its own.
    if numbers < OLDEST_NEO4J and "aura" not in version.lower():
        needed = f"{OLDEST_NEO4J[0]}.{OLDEST_NEO4J[1]:02}"
        raise SetupError(
            f"This Neo4j is version {version}, and everwhen needs {needed} or later. "
            "Upgrade it, or unset EVERWHEN_NEO4J_URI to use a private one"
        )


def stored_version(graph: Graph) -> int:
    rows = graph.administer("MATCH (store:Store {id: 'store'}) RETURN store.version AS version")
    return int(rows[0]["version"] or 0) if rows else 0


def migrate(graph: Graph) -> None:
    components = graph.administer(
        "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions"
    )
    check_server_version(components[0]["versions"][0])
    version = stored_version(graph)
    if version > len(MIGRATIONS):
        raise StoreTooNew(
            f"The graph has format {version} and this everwhen knows {len(MIGRATIONS)}. Upgrade everwhen to open it"
        )
    for number in range(version, len(MIGRATIONS)):
        MIGRATIONS[number](graph)
        graph.administer("MERGE (store:Store {id: 'store'}) SET store.version = $version", version=number + 1)
    # An index that someone dropped in Neo4j's own tools comes back.
    install_indexes(graph)

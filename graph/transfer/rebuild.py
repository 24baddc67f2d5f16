"""Copying the graph into a fresh store. Deleted text stays in Neo4j's files, and even survives a dump, but not this."""

import contextlib
import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import neo4j

from ...schema.errors import SetupError
from ..fallback.library import FILE_NAME as FALLBACK_FILE
from ..home import Home
from ..outbox.store import Outbox
from ..outbox.trouble import LEAST_FREE_BYTES, free_bytes
from ..server.erasure import mark_clean
from ..server.installation import neo4j_folder
from ..store.database import Graph
from ..store.fallback_file import Fallback
from ..upkeep.stats import bytes_under
from .kept_backups import migration_backups
from .staging import replacement_store, running

_BATCH = 500
_SPARE_BYTES = 2 * LEAST_FREE_BYTES
_LONGEST_SECONDS = 24 * 3_600
_COUNTS = "RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS links"


def rebuild(home: Home, on_progress: Callable[[int, int], None]) -> dict[str, int]:
    """The home must be stopped. Returns how many nodes and links were copied."""
    require_room(home)
    with replacement_store(home) as staging:
        with running(home) as old, running(staging) as new:
            counts = copy_store(old, new, on_progress)
        for file in (Outbox(home.outbox_path), Fallback(home.file(FALLBACK_FILE))):
            with contextlib.closing(file):
                file.compact()
        clear_the_rest(home, staging)
    return counts


def require_room(home: Home) -> None:
    """Filling the disk would cost writes."""
    needed = bytes_under(str(neo4j_folder(home) / "data")) + _SPARE_BYTES
    if (free := free_bytes(home)) < needed:
        raise SetupError(
            f"A copy of the store needs {needed / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free. Free some space."
        )


def copy_store(old: Graph, new: Graph, on_progress: Callable[[int, int], None]) -> dict[str, int]:
    """Nothing may write to `old` meanwhile."""
    counts = old.administer(_COUNTS)[0]
    done, total = 0, counts["nodes"] + counts["links"]
    for copied in chain(_copy(old, new), _copy_indexes(old, new)):
        done += copied
        on_progress(done, total)
    if new.administer(_COUNTS)[0] != counts:
        raise SetupError("The copy is incomplete, so the store was left as it was. Try again.")
    return counts


def clear_the_rest(home: Home, staging: Home) -> None:
    """What else holds the old store's text. It goes before the swap, after which nothing counts as pending."""
    for backup in migration_backups(home):
        backup.unlink()
    for log in (neo4j_folder(home) / "logs").glob("*"):
        log.unlink()
    mark_clean(home, staging)


def _batches(graph: Graph, query: str) -> Iterator[list[Any]]:
    with graph.session(neo4j.READ_ACCESS, _BATCH) as session:
        records = iter(session.run(neo4j.Query(query, timeout=_LONGEST_SECONDS)))
        while batch := list(islice(records, _BATCH)):
            yield batch


def _copy(old: Graph, new: Graph) -> Iterator[int]:
    copies: dict[str, str] = {}
    for batch in _batches(old, "MATCH (n) RETURN elementId(n), labels(n), properties(n)"):
        rows = []
        for element, labels, properties in batch:
            # Stored as plain lists, vectors would take twice the room.
            vectors = [
                [name, properties.pop(name)]
                for name in list(properties)
                if name.startswith("embedding") and isinstance(properties[name], list)
            ]
            rows.append([element, labels, properties, vectors])
        made = new.administer(
            "UNWIND $rows AS row CREATE (n:$all(row[1])) SET n = row[2] WITH n, row "
            "CALL (n, row) { UNWIND row[3] AS vector CALL db.create.setNodeVectorProperty(n, vector[0], vector[1]) } "
            "RETURN row[0] AS old, elementId(n) AS new",
            rows=rows,
        )
        copies.update((row["old"], row["new"]) for row in made)
        yield len(batch)
    for batch in _batches(old, "MATCH (a)-[link]->(b) RETURN elementId(a), elementId(b), type(link), properties(link)"):
        new.administer(
            "UNWIND $rows AS row MATCH (a) WHERE elementId(a) = row[0] MATCH (b) WHERE elementId(b) = row[1] "
            "CREATE (a)-[link:$(row[2])]->(b) SET link = row[3]",
            rows=[[copies[source], copies[target], kind, properties] for source, target, kind, properties in batch],
        )
        yield len(batch)


def _copy_indexes(old: Graph, new: Graph) -> Iterator[int]:
    statements = old.administer("SHOW CONSTRAINTS YIELD createStatement")
    statements += old.administer(
        "SHOW INDEXES YIELD createStatement, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL"
    )
    with new.write() as transaction:
        for row in statements:
            transaction.run(row["createStatement"])
    while new.administer("SHOW INDEXES YIELD state WHERE state = 'POPULATING'"):
        time.sleep(0.5)
        yield 0

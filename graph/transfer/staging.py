"""A second private Neo4j inside a home, in which a replacement for its store is built."""

import contextlib
import shutil
import time
from collections.abc import Iterator

from ...schema.errors import GraphUnavailable, SetupError
from ...schema.settings import Neo4j
from ..home import Home, create_private_file
from ..server.installation import PASSWORD_FILE, neo4j_folder
from ..server.managed import ManagedNeo4j, end_servers
from ..server.next_store import offer_next_store
from ..settings import FILE_NAME, load
from ..store.database import Graph

_READY_SECONDS = 120


def require_private_store(home: Home, what: str) -> None:
    if load(home, Neo4j).uri:
        raise SetupError(
            f"`everwhen {what}` works on the private Neo4j, and this home uses a server of yours. "
            "Use that server's own tools, or `everwhen export` and `everwhen import`."
        )


@contextlib.contextmanager
def replacement_store(home: Home) -> Iterator[Home]:
    """An empty home to fill. If the block succeeds, its data takes the place of `home`'s, which must be stopped."""
    staging = Home(home.file("staging"))
    end_servers(staging)
    shutil.rmtree(staging.path, ignore_errors=True)
    staging.ensure()
    create_private_file(staging.file(PASSWORD_FILE), home.secret(PASSWORD_FILE))
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(home.file(FILE_NAME), staging.path)
    try:
        yield staging
        offer_next_store(neo4j_folder(home), neo4j_folder(staging) / "data")
    finally:
        end_servers(staging)
        shutil.rmtree(staging.path, ignore_errors=True)


@contextlib.contextmanager
def running(home: Home) -> Iterator[Graph]:
    """The home's Neo4j, without a daemon."""
    server = ManagedNeo4j(home)
    graph = Graph(server.address)
    server.start()
    try:
        server.wait_until_listening()
        deadline = time.monotonic() + _READY_SECONDS
        while not graph.up:
            try:
                graph.up = bool(graph.administer("MATCH (n) RETURN count(n)"))
            except GraphUnavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield graph
    finally:
        graph.disconnect()
        server.stop()

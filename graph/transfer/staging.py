"""A second private Neo4j inside a home, in which a replacement for its store is built."""

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterator

from ...schema.errors import GraphUnavailable, SetupError
from ...schema.settings import Neo4j
from ..home import Home, create_private_file
from ..server.installation import PASSWORD_FILE, neo4j_folder
from ..server.managed import STAGING, ManagedNeo4j, end_servers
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
    with staging_home(home) as staging:
        yield staging
        swap_in(home, staging)


@contextlib.contextmanager
def staging_home(home: Home) -> Iterator[Home]:
    staging = discard_staging(home)
    try:
        staging.ensure()
        create_private_file(staging.file(PASSWORD_FILE), home.secret(PASSWORD_FILE))
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(home.file(FILE_NAME), staging.path)
        yield staging
    finally:
        discard_staging(home)


def discard_staging(home: Home) -> Home:
    """Also what a process that was killed has left there, with its server."""
    staging = Home(home.file(STAGING))
    if os.path.exists(staging.path):
        end_servers(staging)
        shutil.rmtree(staging.path, ignore_errors=True)
    return staging


def swap_in(home: Home, staging: Home) -> None:
    offer_next_store(neo4j_folder(home), neo4j_folder(staging) / "data")


@contextlib.contextmanager
def running(home: Home, go_on: Callable[[], None] = lambda: None) -> Iterator[Graph]:
    """The home's Neo4j, without a daemon. `go_on` may raise to give up on its start."""
    server = ManagedNeo4j(home)
    graph = Graph(server.address)
    server.start()
    try:
        server.wait_until_listening(go_on=go_on)
        deadline = time.monotonic() + _READY_SECONDS
        while not graph.up:
            go_on()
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

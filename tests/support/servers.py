"""The Neo4j that tests share: a given one, else a container when asked for, else the managed one."""

import contextlib
import os
import secrets
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from everwhen.graph.home import Home
from everwhen.graph.server.jars import neo4j_version
from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.server.probe import answers_a_read
from everwhen.graph.store.address import Neo4jAddress

from .waiting import wait_for


@contextlib.contextmanager
def shared_neo4j(folder: Path, environment: Mapping[str, str] = os.environ) -> Iterator[Neo4jAddress]:
    if uri := environment.get("EVERWHEN_NEO4J_URI"):
        user, database = (environment.get(f"EVERWHEN_NEO4J_{key}", "neo4j") for key in ("USER", "DATABASE"))
        yield Neo4jAddress(uri, user, environment.get("EVERWHEN_NEO4J_PASSWORD", ""), database, managed=False)
        return
    in_container = environment.get("TEST_NEO4J") == "container" and _docker_runs()
    with _container() if in_container else _managed(folder) as (uri, password):
        yield Neo4jAddress(uri, "neo4j", password, "neo4j", managed=False)


@contextlib.contextmanager
def _managed(folder: Path) -> Iterator[tuple[str, str]]:
    server = ManagedNeo4j(Home(folder))
    server.start()
    try:
        server.wait_until_listening(seconds=900)
        wait_for(lambda: answers_a_read(server.address), what="Neo4j")
        yield server.address.uri, server.address.password
    finally:
        server.stop()


@contextlib.contextmanager
def _container() -> Iterator[tuple[str, str]]:
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    with Neo4jContainer(f"neo4j:{neo4j_version()}", password=password) as container:
        yield container.get_connection_url(), password


def _docker_runs() -> bool:
    import docker

    try:
        return bool(docker.from_env().ping())
    except (docker.errors.DockerException, OSError) as error:
        warnings.warn(f"Docker does not run ({error}), so the managed Neo4j is used.", stacklevel=1)
        return False

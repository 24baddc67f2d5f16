"""A home that can be thrown away, and that never writes to the user's own store."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from typing import Any

import tomlkit

from ....graph import settings
from ....graph.home import Home, replace_private_file
from ....graph.store.address import Neo4jAddress
from ....schema.errors import Conflict
from ....schema.settings import Neo4j
from ...control import lifecycle

_MARK = "scratch-home"
_IDLE_MINUTES = 20
_OWNERS_VARIABLES = ("EVERWHEN_NEO4J_", "EVERWHEN_DAEMON_", "EVERWHEN_GENERAL_")


@contextlib.contextmanager
def scratch_home(owner: Home, path: str, server: Neo4jAddress | None = None) -> Iterator[Home]:
    """Empties `path` first, and makes it this process's home until the end, when its daemon is stopped."""
    home = Home(path)
    if os.path.isdir(path) and os.listdir(path) and not os.path.exists(home.file(_MARK)):
        raise Conflict(f"{path} holds files that everwhen did not put there. Move them away, and try again.")
    lifecycle.stop(home)
    shutil.rmtree(path, ignore_errors=True)
    os.makedirs(path, mode=0o700, exist_ok=True)
    replace_private_file(home.file(_MARK), "everwhen empties this folder without asking.\n")
    replace_private_file(home.file(settings.FILE_NAME), tomlkit.dumps(_settings(owner, server)))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_OWNERS_VARIABLES)}
    with _environment(kept | {"EVERWHEN_HOME": home.path, "EVERWHEN_CACHE": owner.cache}):
        try:
            yield home
        finally:
            lifecycle.stop(home)


@contextlib.contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _settings(owner: Home, server: Neo4jAddress | None) -> dict[str, Any]:
    """Of the owner's settings, only those that say how to get Neo4j running on this machine."""
    given = settings.load(owner, Neo4j)
    neo4j: dict[str, Any] = {"java": given.java, "java_options": given.java_options, "mirror": given.mirror}
    if server:
        neo4j |= {"uri": server.uri, "user": server.user, "password": server.password, "database": server.database}
        neo4j["private_uri"] = server.uri
    return {"neo4j": neo4j, "daemon": {"idle_minutes": _IDLE_MINUTES}}

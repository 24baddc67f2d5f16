"""A daemon's runtime inside the test's process, for tests that change its code's idea of the world."""

import asyncio
import contextlib
import json
from collections.abc import Iterator
from typing import Any

from everwhen.api.client import Client, _iso
from everwhen.api.graphql.execution import execute
from everwhen.api.runtime import Runtime
from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.store.address import Neo4jAddress

from .homes import ScratchHome


class EmbeddedClient(Client):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.home)
        self.runtime = runtime

    def request(self, query: str, variables: dict[str, Any] | None = None) -> dict[str, Any]:
        return asyncio.run(execute(self.runtime, query, json.loads(json.dumps(variables, default=_iso))))


@contextlib.contextmanager
def embedded(home: ScratchHome, address: Neo4jAddress, server: ManagedNeo4j | None = None) -> Iterator[EmbeddedClient]:
    runtime = Runtime(home.home, address)
    runtime.server = server
    runtime.start()
    try:
        yield EmbeddedClient(runtime)
    finally:
        runtime.stop()

"""Waiting until the graph behind a daemon answers."""

import time

from ...graph.home import Home
from ...schema.errors import GraphUnavailable, SetupError
from ..client import Client

# A server that we do not run is either there or not; ours may have a store to recover or migrate.
_OWN_SERVER_SECONDS = 900
_OTHER_SERVER_SECONDS = 60


def wait_until_ready(home: Home, managed: bool) -> list[str]:
    """Start the daemon if need be, and return its notices once the graph is up."""
    client = Client(home, wait_for_start=False)
    deadline = time.monotonic() + (_OWN_SERVER_SECONDS if managed else _OTHER_SERVER_SECONDS)
    while True:
        status = client.execute("{ status { graphUp problem notices } }")["status"]
        if status["graphUp"]:
            return list(status["notices"])
        if status["problem"]:
            raise SetupError(status["problem"])
        if time.monotonic() > deadline:
            raise GraphUnavailable(
                "The daemon runs and queues writes, but Neo4j does not answer. See `everwhen status`."
            )
        time.sleep(0.1)

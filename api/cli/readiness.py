"""Waiting until the graph behind a daemon answers."""

import time

from ...graph.home import Home
from ...schema.errors import GraphUnavailable, SetupError
from ..client import Client

# A server that we do not run is either there or not; ours may have a store to recover or migrate.
_STARTING_SECONDS = 900
_UNREACHABLE_SECONDS = 20


def wait_until_ready(home: Home, managed: bool) -> list[str]:
    """Start the daemon if need be, and return its notices once the graph is up."""
    client = Client(home, wait_for_start=False)
    began = time.monotonic()
    while True:
        status = client.execute("{ status { graphUp starting problem notices } }")["status"]
        if status["graphUp"]:
            return list(status["notices"])
        if status["problem"]:
            raise SetupError(status["problem"])
        patience = _STARTING_SECONDS if managed or status["starting"] else _UNREACHABLE_SECONDS
        if time.monotonic() - began > patience:
            reasons = " ".join(status["notices"])
            raise GraphUnavailable(f"The daemon runs and queues writes, but Neo4j does not answer. {reasons}".strip())
        time.sleep(0.1)

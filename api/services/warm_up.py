"""Uses the second core while a private Neo4j starts, so that the first recall does not wait for its plans."""

import threading
from collections.abc import Callable

from ...graph.recall.warm_up import plan_ahead
from ..runtime import Runtime

_POLL_SECONDS = 0.05


def start(runtime: Runtime) -> Callable[[], None]:
    server, stopping = runtime.server, threading.Event()

    def once_it_listens() -> None:
        while server and not server.problem and not stopping.wait(_POLL_SECONDS):
            if server.listening:
                plan_ahead(server.address)
                return

    # A new store has no indexes to plan with yet.
    if runtime.outbox.delivered_through:
        threading.Thread(target=once_it_listens, name="warm-up", daemon=True).start()
    return stopping.set

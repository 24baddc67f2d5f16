"""For commands that need the private store to themselves."""

import contextlib
from collections.abc import Iterator

from ...graph.home import Home
from ...graph.transfer.staging import require_private_store
from ..control import lifecycle
from .common import note


@contextlib.contextmanager
def store_to_itself(command: str) -> Iterator[Home]:
    """Stops the daemon, and starts it again afterwards if it was running. Hooks go on queueing meanwhile."""
    home = Home()
    require_private_store(home, command)
    was_running = False
    try:
        with lifecycle.stopped(home) as was_running:
            yield home
    finally:
        if was_running:
            note("Starting again.")
            lifecycle.ensure_running(home)

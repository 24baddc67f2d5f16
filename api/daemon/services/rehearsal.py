"""Has Neo4j plan the statements behind `context` before a hook needs them. Cold, that outlasts a hook."""

import logging
import threading
from collections.abc import Callable

from ....graph.context.stored import Stored
from ....graph.queries.material import Reader
from ....graph.queries.view import open_view
from ....schema.errors import EverwhenError
from ...runtime import Runtime

_ROUND_SECONDS = 1
# After this many events the store has grown enough for Neo4j to plan anew.
_EVENTS_BETWEEN = 1_000

log = logging.getLogger(__name__)


def start(runtime: Runtime) -> Callable[[], None]:
    stopping = threading.Event()

    def run() -> None:
        rehearsed_at = -_EVENTS_BETWEEN
        while not stopping.wait(_ROUND_SECONDS):
            is_due = runtime.applier.applied >= rehearsed_at + _EVENTS_BETWEEN
            if is_due and runtime.graph_up and not runtime.graph.in_use and not runtime.backend.models.loading:
                rehearsed_at = runtime.applier.applied
                try:
                    _rehearse(runtime)
                except EverwhenError as error:
                    log.debug("Context was not rehearsed: %s", error)

    threading.Thread(target=run, name="rehearsal", daemon=True).start()
    return stopping.set


def _rehearse(runtime: Runtime) -> None:
    library = Stored(runtime.backend, open_view(runtime.graph, "rehearsal"))
    library.search("rehearsal", ["rehearsal"], Reader("rehearsal"), by_meaning=True)
    library.sources(["rehearsal"], {"rehearsal": 1})
    library.naming(["rehearsal"])

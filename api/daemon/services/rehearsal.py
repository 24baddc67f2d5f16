"""Has Neo4j plan the usual reads before anybody needs them. Cold, one of them takes longer than a hook waits."""

import asyncio
import logging
import time
from typing import cast

from ....graph.context.stored import Stored
from ....graph.links.stale import rehearse_staleness
from ....graph.queries.conflicts import with_later_words
from ....graph.queries.entities import two_names_of_late
from ....graph.queries.material import Reader
from ....graph.queries.view import open_view
from ....schema.errors import EverwhenError
from ....schema.rows import FactRow
from ...client import FACT_FIELDS, RECALL_FIELDS
from ...graphql.execution import execute
from ...runtime import Runtime
from .service import Shift

_CHECK_SECONDS, _ROUND_SECONDS = 1, 0.2
# Whoever has just asked is likely to ask again, and planning takes a core from them.
_LULL_SECONDS = 2
# After this many events the store has grown enough for Neo4j to plan anew.
_EVENTS_BETWEEN = 1_000
_NOTHING = "rehearsal"
_READS = (
    f"query($project: String!, $one: String!) {{ recall(project: $project, query: $one) {{ {RECALL_FIELDS} }} }}",
    f"""query($project: String!, $one: String!) {{
      facts(project: $project, subject: $one) {{ nodes {{ {FACT_FIELDS} }} }}
      entity(project: $project, name: $one) {{ facts {{ nodes {{ text }} }} }} }}""",
    """query($project: String!, $one: String!, $other: String!) {
      paths(project: $project, from: $one, to: $other, maxHops: 3, first: 1) { entities { name } } }""",
)

log = logging.getLogger(__name__)


def start(runtime: Runtime, shift: Shift) -> None:
    def await_a_lull(seconds: float) -> bool:
        """False if the shift ends first."""
        busy_at = time.monotonic()
        while not shift.over.wait(_ROUND_SECONDS):
            if not runtime.graph_up or runtime.graph.in_use or runtime.backend.models.loading:
                busy_at = time.monotonic()
            elif time.monotonic() >= busy_at + seconds:
                return True
        return False

    def rehearse() -> None:
        _context(runtime)
        # A server of the user's own stays warm. Only real records lead a read through all of its statements.
        if runtime.server and await_a_lull(_LULL_SECONDS) and (variables := two_names_of_late(runtime.graph)):
            for read in _READS:
                if await_a_lull(0):
                    asyncio.run(execute(runtime, read, variables))

    def run() -> None:
        rehearsed_at = -_EVENTS_BETWEEN
        while not shift.over.wait(_CHECK_SECONDS):
            if runtime.applier.applied >= rehearsed_at + _EVENTS_BETWEEN and await_a_lull(0):
                rehearsed_at = runtime.applier.applied
                try:
                    rehearse()
                except EverwhenError as error:
                    log.debug("A read was not rehearsed: %s", error)

    shift.spawn("rehearsal", run)


def _context(runtime: Runtime) -> None:
    view = open_view(runtime.graph, _NOTHING)
    library = Stored(runtime.backend, view)
    library.search(_NOTHING, [_NOTHING], Reader(_NOTHING), by_meaning=True)
    library.sources([_NOTHING], {_NOTHING: 1})
    library.naming([_NOTHING])
    rehearse_staleness(view)
    with_later_words(view, [cast(FactRow, {"id": _NOTHING, "version_id": _NOTHING})])
